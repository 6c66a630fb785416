/* What a shape on the Earth has besides its coordinates as they were written. */
#ifndef GEOMETRY_EARTH_ATLAS_H
#define GEOMETRY_EARTH_ATLAS_H

#include "geometry/core/shape.h"

struct atlas {
    /* Cut at the antimeridian, with only the centres of circles. NULL if the shape is so already.
     */
    struct shape *chart;
    struct box span; /* Of the chart; min.x is above max.x across the antimeridian. */
    double girth;    /* The largest radius. */
};

/* Sets shape->atlas. False if out of memory. */
bool atlas_attach(struct shape *shape);

struct box atlas_posed_span(struct solid solid);

static inline const struct atlas *atlas_of(const struct shape *shape)
{
    static const struct atlas of_origin;
    return shape->atlas ? shape->atlas : &of_origin;
}

static inline const struct shape *atlas_chart(const struct shape *shape)
{
    return atlas_of(shape)->chart ? atlas_of(shape)->chart : shape;
}

#endif
