/* The cover of a blast: which bodies count, and whether they stop a ray. */
#include "base/mem.h"
#include "geometry/collide/exposure.h"
#include "geometry/core/centroid.h"

/* These three are shares of the largest coordinate. */
#define SURFACE_DEPTH 1e-9
#define SURFACE_LEAD 2e-13
#define SAME_DISTANCE 2e-14

#define COMPASS_POINTS 16

static double largest_coordinate(struct circle circle, struct point p)
{
    double of_circle = greater(fabs(circle.centre.x), fabs(circle.centre.y)) + circle.radius;
    return greater(of_circle, greater(fabs(p.x), fabs(p.y)));
}

/* Whether the shape holds points all round p. If so p is inside it, even on a seam of two parts. */
static bool holds_all_round(const struct shape *shape, struct point p, double distance,
                            struct budget *budget)
{
    for (int i = 0; i < COMPASS_POINTS; i++) {
        const struct pose step = pose_of(p, 2 * M_PI * i / COMPASS_POINTS);
        if (!shape_holds(shape, pose_to_world(&step, (struct point){distance, 0}), budget))
            return false;
    }
    return true;
}

static bool is_twin(struct solid a, struct solid b)
{
    const struct shape *shape = a.shape;
    bool same = point_equal(a.pose->position, b.pose->position) && a.pose->sine == b.pose->sine &&
                a.pose->cosine == b.pose->cosine && !shape->edge_tree &&
                shape->path_count == b.shape->path_count &&
                shape->vertex_count == b.shape->vertex_count;
    for (uint32_t i = 0; same && i < shape->path_count; i++)
        same = shape->paths[i].count == b.shape->paths[i].count &&
               shape->paths[i].radius == b.shape->paths[i].radius;
    for (uint32_t i = 0; same && i < shape->vertex_count; i++)
        same = point_equal(shape_vertices(shape)[i], shape_vertices(b.shape)[i]);
    return same;
}

/* A line has no inward side, so it stops every ray that starts on it. */
static bool is_line(const struct shape *shape)
{
    return shape_mass_properties(shape).area == 0 &&
           !point_equal(shape_vertices(shape)[0], shape_vertices(shape)[1]);
}

void blast_add_cover(struct blast *blast, struct solid cover, struct solid target)
{
    /* Bodies stacked on a spawn point would each cost every ray of the others, and stop none. */
    if (is_twin(cover, target))
        return;
    struct shield shield = {cover, solid_circle(cover), blast->centre, 0};
    struct point local = pose_to_local(cover.pose, blast->centre);
    if (shape_may_hold(cover.shape, local) && !is_line(cover.shape) &&
        shape_holds(cover.shape, local, blast->budget)) {
        double scale = largest_coordinate(shield.circle, blast->centre);
        struct nearest surface;
        if (!shape_surface(cover.shape, local, SURFACE_DEPTH * scale, &surface, blast->budget) ||
            shape_mass_properties(cover.shape).area == 0 ||
            holds_all_round(cover.shape, local, 1.1 * SURFACE_DEPTH * scale, blast->budget))
            return;
        shield.origin = pose_to_world(cover.pose, surface.point);
        shield.lead = SURFACE_LEAD * scale;
    } else {
        shade_cast(blast->shade, cover, blast->budget);
    }
    if (mem_reserve(&blast->shields, &blast->shield_capacity, blast->shield_count + 1,
                    sizeof shield))
        blast->shields[blast->shield_count++] = shield;
    else
        blast->out_of_memory = true;
}

bool blast_is_shielded(struct blast *blast, struct point direction, double distance)
{
    budget_spend(blast->budget, blast->shield_count);
    for (size_t i = 0; i < blast->shield_count; i++) {
        struct shield shield = blast->shields[i];
        double slack = SAME_DISTANCE * largest_coordinate(shield.circle, blast->centre);
        struct point offset = point_sub(shield.circle.centre, shield.origin);
        double aside = fabs(point_cross(direction, offset));
        double radius = shield.circle.radius + slack;
        if (aside > radius || distance - slack <= shield.lead ||
            point_dot(direction, offset) - sqrt((radius - aside) * (radius + aside)) > distance)
            continue;
        struct ray ray = ray_along(shield.origin, direction, shield.lead, distance - slack);
        struct impact impact;
        if (ray_hits(&ray, shield.solid, INFINITY, &impact, blast->budget)) {
            /* It is likely to stop the next ray too. */
            blast->shields[i] = blast->shields[0];
            blast->shields[0] = shield;
            return true;
        }
    }
    return false;
}
