#include "sets/admit.h"

#include "geometry/atlas.h"

bool admit_refuse(struct point p, struct error *error)
{
    if (fabs(p.x) > 360)
        return error_set(error, STATUS_BAD_GEOMETRY,
                         "longitude %.15g is outside -360 to 360; an earth set takes degrees", p.x);
    return error_set(error, STATUS_BAD_GEOMETRY,
                     "latitude %.15g is outside -90 to 90; the order is longitude, latitude", p.y);
}

bool admit_pose(const struct space *space, const struct shape *shape, struct point position,
                double angle, struct error *error)
{
    if (space->flat)
        return true;
    if (angle != 0)
        return admit_flat(space, "an angle other than 0", error);
    bool bare = shape == shape_origin;
    if (!admit_point(space, (struct point){position.x, bare ? position.y : 0}, error))
        return error_locate(error, "position");
    return !shape ||
           (atlas_of(shape)->span.min.y + position.y >= -90 &&
            atlas_of(shape)->span.max.y + position.y <= 90) ||
           error_set(error, STATUS_BAD_GEOMETRY,
                     "a position at latitude %.15g takes the shape past a pole", position.y);
}

bool admit_flat(const struct space *space, const char *what, struct error *error)
{
    return space->flat ||
           error_set(error, STATUS_UNSUPPORTED, "%s is only for plane sets, not for earth", what);
}
