/* Every method that the server has. */
#ifndef METHODS_TABLE_H
#define METHODS_TABLE_H

#include "methods/call.h"

#define PARAM(index) (1U << (index))

struct method {
    struct text name;
    const char *signature;
    unsigned char least;          /* Parameters that must be given. */
    unsigned char before_options; /* Parameters before `opts`. */
    bool has_options;
    bool open;         /* It works before auth. */
    bool writes;       /* It needs a token that may write. */
    bool reads_shapes; /* It needs call->space. */
    unsigned streamed; /* Parameters that its first step does not read through, as PARAM bits. */
    method_function *begin;
};

extern const struct method methods[];
extern const size_t method_count;

/* NULL if there is none. */
const struct method *method_named(struct text name);

method_function method_ping, method_hello, method_stats, method_sync, method_auth, method_backup;
method_function method_create, method_drop, method_rename, method_sets, method_info;
method_function method_put, method_move, method_delete, method_get, method_scan;
method_function method_centroid, method_measure;
method_function method_contains, method_contains_many, method_closest, method_closest_many;
method_function method_within, method_within_many, method_raycast, method_raycast_many;
method_function method_overlaps, method_overlaps_many, method_blast, method_collisions;
method_function method_voronoi, method_relax, method_fracture;
method_function method_watch, method_unwatch, method_batch;

#endif
