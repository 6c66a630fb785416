#include "read/feature.h"

#include "proto/shape_type.h"

struct place_text format_place(struct place place)
{
    struct place_text spelt;
    snprintf(spelt.text, sizeof spelt.text, place.line ? "%s %zu (line %zu)" : "%s %zu", place.noun,
             place.number, place.line);
    return spelt;
}

void pack_shape_head(struct buffer *out, hitgrid_shape_type type)
{
    pack_map(out, type == HITGRID_CIRCLE || type == HITGRID_CAPSULE ? 3 : 2);
    pack_string(out, "type");
    pack_string(out, shape_type_name(type));
    pack_string(out, type == HITGRID_COLLECTION ? "geometries" : "coordinates");
}

void pack_circle(struct buffer *out, hitgrid_point centre, double radius)
{
    pack_shape_head(out, HITGRID_CIRCLE);
    pack_xy(out, centre.x, centre.y);
    pack_string(out, "radius");
    pack_double(out, radius);
}

enum evidence evidence_of_code(unsigned long code)
{
    if (code < 4000 || code >= 20000 || code == 4087 || code == 4088 || code == 4647 ||
        code == 4839 || code == 4978 || (code >= 4491 && code <= 4554) || code == 5070)
        return SAYS_PLANE;
    return code < 5000 || code == 6318 || code == 6668 || code == 7844 ? SAYS_EARTH
                                                                       : SUGGESTS_EARTH;
}
