#include "methods/table.h"

#define METHOD(word, ...)                                                                          \
    {                                                                                              \
        .begin = method_##word, .name = {#word, sizeof #word - 1}, __VA_ARGS__                     \
    }

/* Searched in order, so the busiest come first. */
const struct method methods[] = {
    METHOD(contains, "set, point, opts?", 2, 2, .has_options = true),
    METHOD(closest, "set, point, radius?, opts?", 2, 3, .has_options = true),
    METHOD(contains_many, "set, points, opts?", 2, 2, .has_options = true, .streamed = PARAM(1)),
    METHOD(closest_many, "set, points, radius?, opts?", 2, 3, .has_options = true,
           .streamed = PARAM(1)),
    METHOD(move, "set, moves", 2, 2, .writes = true),
    METHOD(within, "set, point, radius?, opts?", 2, 3, .has_options = true),
    METHOD(raycast, "set, from, to, opts?", 3, 3, .has_options = true),
    METHOD(overlaps, "set, shape, opts?", 2, 2, .has_options = true, .reads_shapes = true),
    METHOD(within_many, "set, points, radius?, opts?", 2, 3, .has_options = true,
           .streamed = PARAM(1)),
    METHOD(raycast_many, "set, from_points, to_points, opts?", 3, 3, .has_options = true,
           .streamed = PARAM(1) | PARAM(2)),
    METHOD(overlaps_many, "set, shapes, opts?", 2, 2, .has_options = true, .reads_shapes = true),
    METHOD(blast, "set, point, radius?, opts?", 2, 3, .has_options = true),
    METHOD(collisions, "set, opts?", 1, 1, .has_options = true),
    METHOD(measure, "set, id", 2, 2),
    METHOD(centroid, "set, id", 2, 2),
    METHOD(batch, "calls", 1, 1, .streamed = PARAM(0)),
    METHOD(put, "set, bodies", 2, 2, .reads_shapes = true, .writes = true),
    METHOD(delete, "set, ids", 2, 2, .writes = true),
    METHOD(get, "set, id", 2, 2),
    METHOD(scan, "set, opts?", 1, 1, .has_options = true),
    METHOD(ping, "", 0, 0, .open = true),
    METHOD(hello, "", 0, 0, .open = true),
    METHOD(stats, "", 0, 0),
    METHOD(create, "set, opts?", 1, 1, .has_options = true, .writes = true),
    METHOD(drop, "set", 1, 1, .writes = true),
    METHOD(rename, "from, to, opts?", 2, 2, .has_options = true, .writes = true),
    METHOD(sets, "", 0, 0),
    METHOD(watch, "zones, movers, opts?", 2, 2, .has_options = true),
    METHOD(unwatch, "watch_id", 1, 1),
    METHOD(voronoi, "from, to, opts?", 2, 2, .has_options = true, .reads_shapes = true,
           .writes = true),
    METHOD(relax, "from, to, opts?", 2, 2, .has_options = true, .reads_shapes = true,
           .writes = true),
    METHOD(fracture, "set, id, opts", 2, 2, .has_options = true),
    METHOD(info, "set", 1, 1),
    METHOD(auth, "token", 1, 1, .open = true),
    METHOD(sync, "", 0, 0),
    METHOD(backup, "name", 1, 1, .writes = true),
};

const size_t method_count = sizeof methods / sizeof *methods;

const struct method *method_named(struct text name)
{
    for (size_t i = 0; i < method_count; i++) {
        if (text_equal(methods[i].name, name))
            return &methods[i];
    }
    return NULL;
}
