#include "geometry/collide/proximity.h"
#include "geometry/core/edge_tree.h"
#include "geometry/core/extent.h"
#include "geometry/earth/earth_measure.h"
#include "geometry/earth/earth_shape.h"
#include "geometry/earth/sphere.h"

#define METRES_A_DEGREE (EARTH_RADIUS * DEGREE)
#define DISTANCE_COST 12
#define HIGH_LATITUDE 70

/*
 * The map: each hemisphere in stereographic projection, one laid on the other. It has no seam,
 * stretches nothing, and shrinks all directions alike, by half at the most.
 */
static struct point locate(struct point p)
{
    struct vector vector = sphere_vector(p);
    return point_scale((struct point){vector.x, vector.y}, EARTH_RADIUS / (1 + fabs(vector.z)));
}

static double reach(struct point located, double distance)
{
    /* The height of the point on the unit sphere is (1 - squared) / (1 + squared). */
    double squared = point_dot(located, located) * (1 / (EARTH_RADIUS * EARTH_RADIUS));
    double shrinking =
        (1 + squared) / greater(2 - distance * (1 / EARTH_RADIUS) * (1 + squared), 1 + squared);
    return distance * shrinking * (1 + 1e-7) + 1e-6;
}

static void surround(const struct point *points, size_t count, double distance, struct circle *each)
{
    CHOSEN_KERNEL(sphere_to_map)(points, count, distance, each);
}

static struct circle cap_of(struct solid solid)
{
    struct box span = earth_shape_posed_span(solid);
    double half = span_width(span) / 2;
    struct circle cap = {{longitude_wrap(span.min.x + half), box_centre(span).y}, 0};
    if (half > 90)
        cap.radius = INFINITY;
    else if (!point_equal(span.min, span.max))
        cap.radius =
            greater(sphere_distance(cap.centre, span.min), sphere_distance(cap.centre, span.max));
    struct circle polar = cap.centre.y > 0
                              ? (struct circle){{0, 90}, (90 - span.min.y) * METRES_A_DEGREE}
                              : (struct circle){{0, -90}, (90 + span.max.y) * METRES_A_DEGREE};
    cap = polar.radius < cap.radius ? polar : cap;
    cap.radius += earth_shape_of(solid.shape)->girth;
    return cap;
}

static struct circle enclose(struct solid solid)
{
    struct circle cap = cap_of(solid);
    return space_around(&space_earth, cap.centre, lesser(cap.radius, 4 * EARTH_RADIUS));
}

static struct point between(struct point a, struct point b, double share)
{
    return sphere_toward(a, b, share * sphere_distance(a, b));
}

static struct point posed_start(struct solid solid, const struct path *path)
{
    return space_wrap(&space_earth,
                      point_add(shape_vertices(solid.shape)[path->first], solid.pose->position));
}

static bool reaches_pole(struct solid solid, double pole)
{
    struct box span = earth_shape_of(solid.shape)->span;
    return (pole > 0 ? span.max.y : span.min.y) + solid.pose->position.y == pole;
}

static bool chart_holds(struct solid solid, struct point p, struct budget *budget)
{
    const struct shape *chart = earth_shape_chart(solid.shape);
    struct point local = space_wrap(&space_earth, point_sub(p, solid.pose->position));
    if (fabs(p.y) == 90)
        return reaches_pole(solid, p.y);
    return shape_holds(chart, local, budget) ||
           (fabs(local.x) == 180 && shape_holds(chart, (struct point){-local.x, local.y}, budget));
}

/* Replaces `best` if the circle is no farther from p. */
static void approach_circle(struct circle circle, struct point p, struct nearest *best)
{
    double distance = greater(sphere_distance(circle.centre, p) - circle.radius, 0);
    if (distance <= best->distance)
        *best = (struct nearest){distance,
                                 distance > 0 ? sphere_toward(circle.centre, p, circle.radius) : p};
}

static void approach_circles(struct solid solid, struct point p, struct nearest *best,
                             struct budget *budget)
{
    const struct shape *shape = solid.shape;
    for (uint32_t i = 0; earth_shape_of(shape)->girth > 0 && i < shape->path_count &&
                         budget_spend(budget, DISTANCE_COST);
         i++) {
        const struct path *path = &shape->paths[i];
        if (path->radius > 0)
            approach_circle((struct circle){posed_start(solid, path), path->radius}, p, best);
    }
}

struct approach {
    struct run_search search;
    struct point shift, p;
    double margin; /* Taken off every gap. */
    struct nearest best;
    struct solid other;
    const struct shape *own; /* The shape whose chart is searched. */
};

static double gap_to_point(const struct run_search *search, struct box box)
{
    const struct approach *approach = CONTAINER_OF(search, struct approach, search);
    budget_spend(search->budget, DISTANCE_COST);
    box = (struct box){point_add(box.min, approach->shift), point_add(box.max, approach->shift)};
    return greater(sphere_box_gap(box, approach->p) - approach->margin, 0);
}

static void approach_run(struct run_search *search, const struct path *path,
                         const struct point *run, size_t count)
{
    struct approach *approach = CONTAINER_OF(search, struct approach, search);
    (void)path;
    sphere_run_nearest(run, count, approach->shift, approach->p, &approach->best, search->budget);
    search->limit = approach->best.distance;
}

static void approach_corridor(struct run_search *search, const struct path *path,
                              const struct point *run, size_t count)
{
    struct approach *approach = CONTAINER_OF(search, struct approach, search);
    double radius = earth_shape_radius(approach->own, path);
    struct nearest route = {approach->best.distance + radius, {INFINITY, INFINITY}};
    if (radius > 0)
        sphere_run_nearest(run, count, approach->shift, approach->p, &route, search->budget);
    if (route.point.x == INFINITY)
        return;
    approach_circle((struct circle){route.point, radius}, approach->p, &approach->best);
    search->limit = approach->best.distance > 0 ? approach->best.distance : -1;
}

/* Replaces `best` if a circle or a corridor of the solid is no farther from p. */
static void approach_round_parts(struct solid solid, struct point p, struct nearest *best,
                                 struct budget *budget)
{
    if (!solid.shape->has_corridors) {
        approach_circles(solid, p, best, budget);
        return;
    }
    struct approach approach = {{.gap = gap_to_point,
                                 .visit = approach_corridor,
                                 .limit = best->distance,
                                 .budget = budget},
                                solid.pose->position,
                                p,
                                earth_shape_of(solid.shape)->girth,
                                *best,
                                .own = solid.shape};
    shape_search(earth_shape_chart(solid.shape), &approach.search);
    *best = approach.best;
}

static void approach_edges(struct solid solid, const struct point *run, size_t count,
                           struct point p, struct nearest *best, struct budget *budget)
{
    sphere_run_nearest(run, count, solid.pose->position, p, best, budget);
}

static bool holds(struct solid solid, struct point p, struct budget *budget)
{
    struct nearest round = {0, {INFINITY, INFINITY}};
    approach_round_parts(solid, p, &round, budget);
    return round.point.x != INFINITY || chart_holds(solid, p, budget);
}

static bool nearest(struct solid solid, struct point p, double radius, struct nearest *found,
                    struct budget *budget)
{
    if (solid.shape == shape_origin) {
        struct point place = solid.pose->position;
        *found = (struct nearest){sphere_distance(place, p), space_wrap(&space_earth, place)};
        return budget_spend(budget, DISTANCE_COST) && found->distance <= radius;
    }
    struct approach approach = {
        {.gap = gap_to_point, .visit = approach_run, .limit = radius, .budget = budget},
        solid.pose->position,
        p,
        .best = {radius, {INFINITY, INFINITY}}};
    if (chart_holds(solid, p, budget)) {
        approach.best.distance = 0;
        approach.best.point = p;
    } else {
        approach_round_parts(solid, p, &approach.best, budget);
        shape_search(earth_shape_chart(solid.shape), &approach.search);
    }
    *found = approach.best;
    return found->point.x != INFINITY;
}

/*
 * False only if the solid is farther from p than this. Away from the poles and the chart's cut, it
 * measures in degrees, which is far quicker: a path is at most 1 / cos(latitude) times as long
 * there.
 */
static bool may_be_within(struct solid solid, struct point p, double metres, struct budget *budget)
{
    struct nearest found;
    struct point local = space_wrap(&space_earth, point_sub(p, solid.pose->position));
    double highest = fabs(p.y) + metres / METRES_A_DEGREE;
    double degrees =
        highest < HIGH_LATITUDE ? metres / METRES_A_DEGREE / latitude_cosine(highest) : INFINITY;
    if (fabs(local.x) + degrees >= 180 || earth_shape_of(solid.shape)->girth > 0)
        return nearest(solid, p, metres, &found, budget);
    return shape_nearest(earth_shape_chart(solid.shape), local, degrees, &found, budget);
}

/* A place on the map is one point of each hemisphere. The map shrinks most towards the poles. */
static bool may_reach(struct solid solid, struct circle located, double range,
                      struct budget *budget)
{
    double from_pole = clamp((point_length(located.centre) - located.radius) / EARTH_RADIUS, 0, 1);
    double radius = 1.001 * (2 / (1 + from_pole * from_pole) * located.radius + range) + 1;
    if (radius > EARTH_RADIUS)
        return true;
    struct point disc =
        point_scale(located.centre, 1 / greater(point_length(located.centre), EARTH_RADIUS));
    double height = (1 - point_dot(disc, disc)) / (1 + point_dot(disc, disc));
    struct point north =
        sphere_point((struct vector){disc.x * (1 + height), disc.y * (1 + height), height});
    return may_be_within(solid, north, radius, budget) ||
           may_be_within(solid, (struct point){north.x, -north.y}, radius, budget);
}

static bool charts_touch(struct solid a, struct solid b, struct budget *budget)
{
    if (b.shape == shape_origin && a.shape != shape_origin && pose_is_identity(a.pose))
        return chart_holds(a, space_wrap(&space_earth, b.pose->position), budget);
    struct pose first = {space_wrap(&space_earth, a.pose->position), .cosine = 1};
    struct pose second = {space_wrap(&space_earth, b.pose->position), .cosine = 1};
    double x = second.position.x;
    for (int lap = -2; lap <= 2; lap++) {
        second.position.x = x + 360 * lap;
        if (solids_within((struct solid){earth_shape_chart(a.shape), &first},
                          (struct solid){earth_shape_chart(b.shape), &second}, 0, budget))
            return true;
    }
    return (reaches_pole(a, 90) && reaches_pole(b, 90)) ||
           (reaches_pole(a, -90) && reaches_pole(b, -90));
}

/* Here `best.distance` is the range. */
static void try_vertices(struct run_search *search, const struct path *path,
                         const struct point *run, size_t count)
{
    const struct approach *approach = CONTAINER_OF(search, struct approach, search);
    double range = approach->best.distance + path->radius + earth_shape_radius(approach->own, path);
    bool may_reach = range > 0 || approach->other.shape->has_corridors;
    struct nearest found;
    for (size_t i = 0; may_reach && i < count && search->limit >= 0; i++) {
        struct point p = space_wrap(&space_earth, point_add(run[i], approach->shift));
        if ((i == 0 || !point_equal(run[i], run[0])) &&
            nearest(approach->other, p, range, &found, search->budget))
            search->limit = -1;
    }
}

static bool any_vertex_within(struct solid own, struct solid other, double range,
                              struct budget *budget)
{
    double margin = range + earth_shape_of(own.shape)->girth;
    if (margin == 0 && !other.shape->has_corridors)
        return false;
    struct circle cap = cap_of(other);
    struct approach approach = {
        {.gap = gap_to_point, .visit = try_vertices, .limit = 0, .budget = budget},
        own.pose->position,
        cap.centre,
        margin + cap.radius,
        .best.distance = range,
        .other = other,
        .own = own.shape};
    shape_search(own.shape->has_corridors ? earth_shape_chart(own.shape) : own.shape,
                 &approach.search);
    return approach.search.limit < 0;
}

static bool within(struct solid a, struct solid b, double range, struct budget *budget)
{
    return charts_touch(a, b, budget) || any_vertex_within(a, b, range, budget) ||
           any_vertex_within(b, a, range, budget);
}

static struct box bounds(struct solid solid, struct budget *budget)
{
    const struct shape *shape = solid.shape;
    struct extent extent;
    budget_spend(budget, (size_t)span_width(earth_shape_of(shape)->span));
    if (earth_shape_of(shape)->girth == 0)
        return earth_shape_posed_span(solid);
    extent_begin(&extent, true);
    extent_add(&extent, earth_shape_posed_span(solid));
    for (const struct path *path = shape->paths; path < shape->paths + shape->path_count; path++) {
        const struct point *run = shape_vertices(shape) + path->first;
        uint32_t count = path->radius == 0 ? 0 : path_is_point(shape, path) ? 1 : path->count;
        for (uint32_t k = 0; k < count && budget_spend(budget, EXTENT_DEGREES); k++) {
            struct point centre = space_wrap(&space_earth, point_add(run[k], solid.pose->position));
            extent_add(&extent, sphere_circle_bounds(centre, path->radius));
        }
    }
    return extent_box(&extent);
}

const struct space space_earth = {.name = "earth",
                                  .seam = {180, 90},
                                  .adopt = earth_shape_attach,
                                  .chart = earth_shape_chart,
                                  .locate = locate,
                                  .surround = surround,
                                  .reach = reach,
                                  .enclose = enclose,
                                  .cap = cap_of,
                                  .lift = sphere_vector,
                                  .chord = sphere_chord,
                                  .sag = sphere_sag,
                                  .may_reach = may_reach,
                                  .distance = sphere_distance,
                                  .between = between,
                                  .holds = holds,
                                  .nearest = nearest,
                                  .approach = approach_edges,
                                  .within = within,
                                  .bounds = bounds,
                                  .centroid = earth_centroid,
                                  .measure = earth_measure};
