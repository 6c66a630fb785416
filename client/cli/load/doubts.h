/* Whether a file that was taken for longitude and latitude really is. All zero is no doubt. */
#ifndef LOAD_DOUBTS_H
#define LOAD_DOUBTS_H

#include "load/reshape.h"
#include "read/feature.h"

/* A first verdict comes after this many features, so that a wrong file is not read to its end. */
#define FIRST_VERDICT 1000

struct doubts {
    size_t seen, outside;
    bool only_as_written, never_degrees, warned_of_jump;
    struct stray {
        struct place place;
        hitgrid_point point;
    } strays[FIRST_VERDICT]; /* The first of those that are outside. */
};

/* These fail, naming the cause and the option, if the file cannot be loaded on a guess. */
enum exit_status doubts_note(struct doubts *doubts, struct place place,
                             const struct survey *survey);
enum exit_status doubts_judge(const struct doubts *doubts);

#endif
