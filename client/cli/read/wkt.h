/* Well-known text, with PostGIS's SRID prefix. */
#ifndef READ_WKT_H
#define READ_WKT_H

#include "read/feature.h"

struct wkt_result {
    unsigned long srid; /* 0 if it has none. */
    char problem[160];
};

/* Appends the shape. False, with a problem, if it cannot; `out` may then hold a part of it. */
bool wkt_read(struct text text, struct buffer *out, struct wkt_result *result);

#endif
