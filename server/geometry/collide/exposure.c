#include "geometry/collide/exposure.h"

#include <stdlib.h>

#include "base/mem.h"
#include "geometry/collide/proximity.h"
#include "geometry/core/edge_tree.h"
#include "geometry/core/space.h"

/* Where cover touches the target, their order can change inside a sector. */
#define FINE_RAYS 512
/* Cover that goes into a disc by this share of its radius spans far less than one of those. */
#define ONLY_TOUCHING 1e-8

/* The blast's view of one target. Angles are from the direction of its nearest point. */
struct view {
    struct run_search search;
    struct blast *blast;
    struct solid target;
    struct pose frame; /* Turns an angle's direction into the world's. */
    double reach;
    double least, most;      /* Only angles in between are kept. */
    const struct pose *pose; /* Of the shape whose angles are being taken. */
    bool of_target;
    const struct field_of_view *field; /* If set, the first open sector in it ends the search. */
};

static void add_angle(struct view *view, double angle)
{
    struct blast *blast = view->blast;
    angle += angle > M_PI ? -2 * M_PI : angle < -M_PI ? 2 * M_PI : 0;
    if (angle < view->least || angle > view->most)
        return;
    if (mem_reserve(&blast->angles, &blast->angle_capacity, blast->angle_count + 1, sizeof angle))
        blast->angles[blast->angle_count++] = angle;
    else
        blast->out_of_memory = true;
}

static void add_spread(struct view *view, struct point p, double half_angle)
{
    double angle = atan2(p.y, p.x);
    add_angle(view, angle - half_angle);
    if (half_angle > 0)
        add_angle(view, angle + half_angle);
}

/* Where the line through an edge leaves the blast's reach. */
static void add_rim_of_line(struct view *view, struct point through, struct point along)
{
    double aside = point_cross(along, through);
    if (fabs(aside) < view->reach) {
        double half = sqrt((view->reach - aside) * (view->reach + aside));
        struct point foot = {-along.y * aside, along.x * aside};
        add_spread(view, point_add(foot, point_scale(along, half)), 0);
        add_spread(view, point_sub(foot, point_scale(along, half)), 0);
    }
}

static void add_end(struct view *view, struct point centre, double radius)
{
    double distance = point_length(centre);
    add_spread(view, centre, radius > 0 ? asin(lesser(radius / distance, 1)) : 0);
    /* Where its circle leaves the reach: the law of cosines, in a form for small angles. */
    double beyond = view->reach - distance;
    if (view->of_target && fabs(beyond) < radius) {
        double squared = (radius - beyond) * (radius + beyond) / (4 * distance * view->reach);
        add_spread(view, centre, 2 * asin(lesser(sqrt(squared), 1)));
    }
}

static void take_angles(struct run_search *search, const struct path *path, const struct point *run,
                        size_t count)
{
    struct view *view = CONTAINER_OF(search, struct view, search);
    struct point last = {0, 0};
    budget_spend(search->budget, 16 * count);
    for (size_t i = 0; i < count; i++) {
        struct point p = pose_to_local(&view->frame, pose_to_world(view->pose, run[i]));
        add_end(view, p, path->radius);
        if (view->of_target && i > 0 && !point_equal(p, last) &&
            greater(point_length(p), point_length(last)) + path->radius > view->reach) {
            struct point along = point_unit(point_sub(p, last));
            struct point side = point_scale((struct point){-along.y, along.x}, path->radius);
            add_rim_of_line(view, point_add(p, side), along);
            if (path->radius > 0)
                add_rim_of_line(view, point_sub(p, side), along);
        }
        last = p;
    }
}

static double gap_to_blast(const struct run_search *search, struct box box)
{
    const struct view *view = CONTAINER_OF(search, struct view, search);
    return box_distance(box, pose_to_local(view->pose, view->blast->centre));
}

static void look_at(struct view *view, struct solid solid, bool of_target)
{
    view->search = (struct run_search){.gap = gap_to_blast,
                                       .visit = take_angles,
                                       .limit = view->reach,
                                       .budget = view->blast->budget};
    view->pose = solid.pose;
    view->of_target = of_target;
    shape_search(solid.shape, &view->search);
}

static int compare_angles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool sort_angles(struct blast *blast)
{
    if (blast->out_of_memory || !budget_spend(blast->budget, 16 * blast->angle_count))
        return false;
    qsort(blast->angles, blast->angle_count, sizeof *blast->angles, compare_angles);
    return true;
}

static struct point direction_at(const struct view *view, double angle)
{
    return pose_turn(&view->frame, (struct point){cos(angle), sin(angle)});
}

static bool meets_target(const struct view *view, struct point direction, double *distance)
{
    struct ray ray = ray_along(view->blast->centre, direction, 0, view->reach);
    struct impact impact;
    bool met = budget_spend(view->blast->budget, 16) &&
               ray_hits(&ray, view->target, INFINITY, &impact, view->blast->budget);
    *distance = met ? impact.distance : 0;
    return met;
}

/* Returns the total angle over which rays meet the target, and narrows the view to it. */
static double find_extent(struct view *view)
{
    struct blast *blast = view->blast;
    double total = 0;
    add_spread(view, (struct point){1, 0}, M_PI);
    look_at(view, view->target, true);
    if (!sort_angles(blast))
        return 0;
    for (size_t i = 1; i < blast->angle_count; i++) {
        double low = blast->angles[i - 1];
        double high = blast->angles[i];
        double distance;
        if (high > low && meets_target(view, direction_at(view, (low + high) / 2), &distance)) {
            view->least = total == 0 ? low : view->least;
            view->most = high;
            total += high - low;
        }
    }
    return total;
}

static bool is_in_field(const struct view *view, struct point way)
{
    const struct field_of_view *field = view->field;

    return field->half_width >= M_PI || point_magnitude(way) == 0 ||
           field_depth(*field, way) > ROUNDING_SLACK * point_magnitude(way) ||
           fabs(atan2(point_cross(field->facing, way), point_dot(field->facing, way))) <=
               field->half_width + ROUNDING_SLACK;
}

/* How far the cover that comes nearest goes into the target. */
enum contact {
    CONTACT_NONE,
    CONTACT_POINTS, /* It only touches a disc, so just a ray through such a point could mislead. */
    CONTACT_ANY
};

static enum contact contact_of(const struct view *view, struct solid cover)
{
    struct budget *budget = view->blast->budget;
    struct circle disc = solid_circle(view->target);
    if (!solids_within(view->target, cover, 0, budget))
        return CONTACT_NONE;
    return view->target.shape->is_round && disc.radius > 0 &&
                   !space_plane.nearest(cover, disc.centre, disc.radius * (1 - ONLY_TOUCHING),
                                        &(struct nearest){0}, budget)
               ? CONTACT_POINTS
               : CONTACT_ANY;
}

/* Whether a few rays across a sector all find the same. */
static bool is_uniform(const struct view *view, double low, double width)
{
    static const double shares[] = {0.2, 0.5, 0.9};
    size_t shielded = 0;
    for (size_t i = 0; i < 3; i++) {
        struct point direction = direction_at(view, low + shares[i] * width);
        double distance;
        if (!meets_target(view, direction, &distance))
            return false;
        shielded += blast_is_shielded(view->blast, direction, distance);
    }
    return shielded % 3 == 0;
}

/* How many a sector needs. `extent` is the angle that the whole target takes. */
static size_t rays_across(const struct view *view, enum contact contact, double low, double width,
                          double extent)
{
    if (contact == CONTACT_NONE)
        return 1;
    size_t rays = 1 + (size_t)lesser(width / (extent / FINE_RAYS), FINE_RAYS);
    return contact == CONTACT_POINTS && rays > 4 && is_uniform(view, low, width) ? 1 : rays;
}

static double open_share(const struct view *view, enum contact contact, double extent)
{
    struct blast *blast = view->blast;
    double met = 0;
    double open = 0;
    for (size_t i = 1; i < blast->angle_count && !budget_exhausted(blast->budget); i++) {
        double low = blast->angles[i - 1];
        double width = blast->angles[i] - low;
        double distance;
        if (width == 0 || low < view->least || low >= view->most ||
            !meets_target(view, direction_at(view, low + width / 2), &distance))
            continue;
        if (view->field &&
            (width < LEAST_SEEN_ANGLE || !is_in_field(view, direction_at(view, low + width / 2))))
            continue;
        size_t rays = rays_across(view, contact, low, width, extent);
        width /= (double)rays;
        for (size_t k = 0; k < rays; k++) {
            struct point direction = direction_at(view, low + width * ((double)k + 0.5));
            if (rays > 1 && !meets_target(view, direction, &distance))
                continue;
            met += width;
            open += blast_is_shielded(blast, direction, distance) ? 0 : width;
            if (view->field && open > 0)
                return 1;
        }
    }
    return met > 0 ? open / met : -1;
}

static struct view view_of(struct blast *blast, struct solid target, struct nearest nearest)
{
    struct point ahead = point_unit(point_sub(nearest.point, blast->centre));
    struct circle circle = solid_circle(target);
    double far_side = 1.01 * (point_distance(circle.centre, blast->centre) + circle.radius);
    return (struct view){.blast = blast,
                         .target = target,
                         .frame = {blast->centre, ahead.x, ahead.y},
                         .reach = lesser(blast->radius, far_side),
                         .least = -M_PI,
                         .most = M_PI};
}

/* The share of the target that is exposed; below 0 if it has no width. */
static double sweep_view(struct view *view)
{
    struct blast *blast = view->blast;
    double extent = find_extent(view);
    enum contact contact = CONTACT_NONE;
    if (extent == 0)
        return -1;
    for (size_t i = 0; i < blast->shield_count; i++) {
        look_at(view, blast->shields[i].solid, false);
        enum contact own =
            contact == CONTACT_ANY ? contact : contact_of(view, blast->shields[i].solid);
        contact = own > contact ? own : contact;
    }
    return sort_angles(blast) ? open_share(view, contact, extent) : 0;
}

static double expose(struct blast *blast, struct solid target, struct nearest nearest)
{
    struct view view = view_of(blast, target, nearest);
    double share = sweep_view(&view);
    return share >= 0 ? share : !blast_is_shielded(blast, direction_at(&view, 0), nearest.distance);
}

static bool sees_point(const struct view *view, struct point p)
{
    struct point way = point_sub(p, view->blast->centre);
    double distance = point_length(way);
    return distance <= view->blast->radius && is_in_field(view, way) &&
           !blast_is_shielded(view->blast, point_unit(way), distance);
}

/* Sectors miss what has no width: the target's points, and the edges of the field. */
static bool sees_what_is_thin(struct view *view)
{
    const struct shape *shape = view->target.shape;
    double distance;
    for (int side = -1; side <= 1 && view->field->half_width < M_PI; side += 2) {
        const struct pose edge = pose_of(view->frame.position, side * view->field->half_width);
        struct point direction = pose_turn(&edge, view->field->facing);
        add_spread(
            view,
            pose_to_local(&(struct pose){{0, 0}, view->frame.cosine, view->frame.sine}, direction),
            0);
        if (meets_target(view, direction, &distance) &&
            !blast_is_shielded(view->blast, direction, distance))
            return true;
    }
    for (uint32_t i = 0;
         i < shape->path_count && !shape->only_polygons && budget_spend(view->blast->budget, 4);
         i++) {
        const struct point *run = shape_vertices(shape) + shape->paths[i].first;
        if (shape->paths[i].radius == 0 && shape->paths[i].count == 2 &&
            point_equal(run[0], run[1]) &&
            sees_point(view, pose_to_world(view->target.pose, run[0])))
            return true;
    }
    return false;
}

static bool sees_through_gap(const struct view *view)
{
    for (size_t i = 0; i < view->blast->shade->count; i++) {
        struct point direction = shade_gap_direction(view->blast->shade, i);
        double distance;
        if (is_in_field(view, direction) && meets_target(view, direction, &distance) &&
            !blast_is_shielded(view->blast, direction, distance))
            return true;
    }
    return false;
}

bool blast_sees(struct blast *blast, struct solid target, struct field_of_view field)
{
    struct nearest nearest;
    bool seen = !shade_hides_all(blast->shade) &&
                space_plane.nearest(target, blast->centre, blast->radius, &nearest, blast->budget);
    if (seen && nearest.distance > 0) {

        struct view view = view_of(blast, target, nearest);
        view.field = &field;
        seen = sees_through_gap(&view) || sees_point(&view, nearest.point) ||
               sees_what_is_thin(&view) || sweep_view(&view) > 0;
    }
    blast->shield_count = blast->angle_count = 0;
    return seen;
}

double blast_exposure(struct blast *blast, struct solid target, struct nearest nearest)
{
    bool open = blast->shield_count == 0 || point_equal(nearest.point, blast->centre);
    double exposure = open ? 1 : shade_hides_all(blast->shade) ? 0 : expose(blast, target, nearest);
    blast->shield_count = blast->angle_count = 0;
    return exposure;
}

void blast_free(struct blast *blast)
{
    mem_free(blast->shields);
    mem_free(blast->angles);
    *blast = (struct blast){0};
}
