/* The server's counters and gauges, for `stats` and the metrics alike. Loop only. */
#ifndef METHODS_FIGURES_H
#define METHODS_FIGURES_H

#include "engine/engine.h"

enum figure_kind {
    FIGURE_GAUGE,
    FIGURE_COUNTER,
    FIGURE_TALLIED /* The metrics have it by method instead. */
};

struct figure {
    const char *name;
    enum figure_kind kind;
    uint64_t value;
    const char *help;
};

struct figures {
    size_t count;
    struct figure each[40];
};

struct figures figures_of(const struct engine *engine);

#endif
