#include "geometry/core/extent.h"

void extent_begin(struct extent *extent, bool round)
{
    extent->round = round;
    extent->box = box_empty();
    for (int i = 0; round && i < EXTENT_DEGREES; i++) {
        extent->degrees[i].west = INFINITY;
        extent->degrees[i].east = -INFINITY;
    }
}

static void take_longitudes(struct extent *extent, double west, double east)
{
    for (int i = (int)lesser(floor(west), 179); i <= (int)lesser(floor(east), 179); i++) {
        extent->degrees[i + 180].west = lesser(extent->degrees[i + 180].west, greater(west, i));
        extent->degrees[i + 180].east = greater(extent->degrees[i + 180].east, lesser(east, i + 1));
    }
}

void extent_add(struct extent *extent, struct box box)
{
    if (extent->round && box.min.x > box.max.x) {
        extent_add(extent, (struct box){box.min, {180, box.max.y}});
        box.min.x = -180;
    }
    extent->box = box_union(extent->box, box);
    if (extent->round && box.min.x <= box.max.x)
        take_longitudes(extent, box.min.x, box.max.x);
}

struct box extent_box(const struct extent *extent)
{
    struct box box = extent->box;
    double widest = 360 - (box.max.x - box.min.x);
    double reached = box.min.x;
    for (int i = 0; extent->round && i < EXTENT_DEGREES; i++) {
        if (extent->degrees[i].west == INFINITY)
            continue;
        if (extent->degrees[i].west - reached > widest) {
            widest = extent->degrees[i].west - reached;
            box.min.x = extent->degrees[i].west;
            box.max.x = reached;
        }
        reached = extent->degrees[i].east;
    }
    /* What only touches the antimeridian does not cross it. */
    if (box.min.x > box.max.x && box.min.x == 180)
        box.min.x = -180;
    if (box.min.x > box.max.x && box.max.x == -180)
        box.max.x = 180;
    return box;
}
