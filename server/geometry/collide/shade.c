#include "geometry/collide/shade.h"
#include "geometry/core/edge_tree.h"

/* The first gap is wider by this angle, so that what only touches its sides is not lost. */
#define MARGIN (100 * LEAST_SEEN_ANGLE)
/* Cover that goes into the target's circle by this share of its radius only touches it. */
#define TOUCHING 1e-9
#define NEARLY_RIGHT_ANGLE 1.57

static void close_slopes(struct shade *shade, double low, double high)
{
    for (size_t i = shade->count; i-- > 0;) {
        struct opening *gap = &shade->gaps[i];
        bool keeps_low = low > gap->low + LEAST_SEEN_ANGLE;
        bool keeps_high = high < gap->high - LEAST_SEEN_ANGLE;
        if (low >= gap->high || high <= gap->low)
            continue;
        if (keeps_low && keeps_high) {
            if (shade->count == MOST_GAPS)
                continue;
            shade->gaps[shade->count++] = (struct opening){high, gap->high};
        }
        if (keeps_low)
            gap->high = low;
        else if (keeps_high)
            gap->low = high;
        else
            *gap = shade->gaps[--shade->count];
    }
}

static void close_angles(struct shade *shade, double low, double high)
{
    low = greater(low + MARGIN, -NEARLY_RIGHT_ANGLE);
    high = lesser(high - MARGIN, NEARLY_RIGHT_ANGLE);
    /* An angle is nearer to 0 than its slope, so this passes over none that matters. */
    double widest = shade->radius / (shade->distance - shade->radius) + 2 * MARGIN;
    if (low < high && low < widest && high > -widest)
        close_slopes(shade, tan(low), tan(high));
}

void shade_aim(struct shade *shade, struct point eye, double reach, struct field_of_view field,
               struct circle target)
{
    struct point way = point_sub(target.centre, eye);
    double distance = shade->distance = point_length(way);
    double radius = shade->radius = target.radius;
    shade->is_aimed = distance > 1.01 * radius && radius > MARGIN * distance &&
                      TOUCHING * radius > 0x1p-50 * point_magnitude(eye);
    shade->count = shade->is_aimed;
    if (!shade->is_aimed)
        return;
    way = point_scale(way, 1 / distance);
    shade->frame = (struct pose){eye, way.x, way.y};
    double tangent = sqrt((distance - radius) * (distance + radius));
    double slope = radius / tangent;
    if (tangent > reach && reach > 0) {
        /* Where the circle leaves the reach: the law of cosines, in a form for small angles. */
        double beyond = distance - reach;
        double squared =
            clamp((radius - beyond) * (radius + beyond) / (4 * distance * reach), 0, 0.49);
        slope = 2 * sqrt(squared * (1 - squared)) / (1 - 2 * squared);
    }
    shade->widest = slope + MARGIN;
    shade->gaps[0] = (struct opening){-shade->widest, shade->widest};

    /* Mostly the circle is well inside the field. */
    if (field.half_width < M_PI && field_depth(field, way) < radius / distance + 4 * MARGIN) {
        double facing = atan2(point_cross(way, field.facing), point_dot(way, field.facing));
        close_angles(shade, facing + field.half_width, facing + 2 * M_PI - field.half_width);
        close_angles(shade, facing + field.half_width - 2 * M_PI, facing - field.half_width);
    }
}

static struct point at_depth(struct point a, struct point b, double x)
{
    return (struct point){x, a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x))};
}

/*
 * The ends are in the frame. What stays out of the circle is in front of it up to the chord between
 * its tangents; what does not, only up to its nearest point.
 */
static void cast_edge(struct shade *shade, struct point a, struct point b)
{
    double radius = shade->radius;
    double near = TOUCHING * radius;
    double far = shade->distance - radius * radius / shade->distance - near;
    double front = shade->distance - radius - near;
    struct point nearer = a.x <= b.x ? a : b;
    struct point farther = a.x <= b.x ? b : a;
    if (farther.x > front && nearer.x < far) {
        struct nearest nearest = {.distance = INFINITY};
        edges_nearest((struct point[]){a, b}, 2, 0, (struct point){shade->distance, 0}, &nearest);
        far = nearest.distance < radius - near ? front : far;
    }
    if (farther.x <= near || nearer.x >= far)
        return;
    a = nearer.x < near ? at_depth(nearer, farther, near) : nearer;
    b = farther.x > far ? at_depth(nearer, farther, far) : farther;
    close_slopes(shade, lesser(a.y / a.x, b.y / b.x), greater(a.y / a.x, b.y / b.x));
}

/* A circle has the shadow of the chord between its tangents. */
static void cast_circle(struct shade *shade, struct point centre, double radius)
{
    double squared = point_dot(centre, centre);
    double share = 1 - radius * radius / squared;
    if (share > 0) {
        struct point middle = point_scale(centre, share);
        struct point half = point_scale(point_left(centre), radius * sqrt(share / squared));
        cast_edge(shade, point_sub(middle, half), point_add(middle, half));
    }
}

static inline unsigned outcode(const struct shade *shade, struct point p)
{
    return (unsigned)(p.y > shade->widest * p.x) | (unsigned)(p.y < -shade->widest * p.x) << 1 |
           (unsigned)(p.x > shade->distance) << 2;
}

/* One that is wholly between the eye and the target has a single shadow. The points are in the
 * frame. */
static void cast_path(struct shade *shade, const struct point *run, size_t count, double radius)
{
    double near = TOUCHING * shade->radius;
    struct box seen = box_empty(); /* Depths and slopes. */
    for (size_t i = 0; i < count; i++)
        seen = box_including(seen, (struct point){run[i].x, run[i].y / greater(run[i].x, near)});
    if (radius == 0 && seen.min.x > near && seen.max.x < shade->distance - shade->radius - near) {
        close_slopes(shade, seen.min.y, seen.max.y);
        return;
    }
    for (size_t i = 0; i < count && shade->count > 0; i++) {
        if (i > 0 && point_equal(run[i], run[i - 1]))
            continue;
        /* Most edges lie to one side of all the directions to the target. */
        if (i > 0 && !(outcode(shade, run[i - 1]) & outcode(shade, run[i])))
            cast_edge(shade, run[i - 1], run[i]);
        if (radius > 0)
            cast_circle(shade, run[i], radius);
    }
}

struct shadow_search {
    struct run_search runs;
    struct shade *shade;
    const struct pose *pose;
    struct pose frame; /* The shade's, in the cover's coordinates. */
};

/* How far towards the target the box begins; infinite if it is behind the eye, or to one side. */
static double gap_to_eye(const struct run_search *runs, struct box box)
{
    const struct shadow_search *search = CONTAINER_OF(runs, struct shadow_search, runs);
    struct point centre = pose_to_local(&search->frame, box_centre(box));
    struct point half = point_scale(point_sub(box.max, box.min), 0.5);
    struct point slant = {fabs(search->frame.cosine), fabs(search->frame.sine)};
    double depth = point_dot(half, slant);
    double width = half.x * slant.y + half.y * slant.x + search->shade->radius;
    return greater(fabs(centre.y) - width, -centre.x - depth) > 0 ? INFINITY : centre.x - depth;
}

static void cast_run(struct run_search *runs, const struct path *path, const struct point *run,
                     size_t count)
{
    struct shadow_search *search = CONTAINER_OF(runs, struct shadow_search, runs);
    struct shade *shade = search->shade;
    struct point seen[EDGE_TREE_THRESHOLD];
    for (size_t i = 0; i < count; i++)
        seen[i] = pose_to_local(&shade->frame, pose_to_world(search->pose, run[i]));
    cast_path(shade, seen, count, path->radius);
    runs->limit = shade->count > 0 ? runs->limit : -1;
}

void shade_cast(struct shade *shade, struct solid cover, struct budget *budget)
{
    if (shade->count == 0)
        return;
    const struct pose turn = {{0, 0}, cover.pose->cosine, cover.pose->sine};
    struct point ahead =
        pose_to_local(&turn, (struct point){shade->frame.cosine, shade->frame.sine});
    struct shadow_search search = {
        .runs = {.gap = gap_to_eye, .visit = cast_run, .limit = shade->distance, .budget = budget},
        .shade = shade,
        .pose = cover.pose,
        .frame = {pose_to_local(cover.pose, shade->frame.position), ahead.x, ahead.y}};
    const struct box window = box_including(
        box_around(point_along(search.frame.position, ahead, shade->distance), shade->radius),
        search.frame.position);
    search.runs.window = &window;
    shape_search(cover.shape, &search.runs);
}

void shade_cast_box(struct shade *shade, struct solid cover)
{
    const struct point eye = shade->frame.position;
    const struct pose turn = {{0, 0}, shade->frame.cosine, shade->frame.sine};
    struct box box = solid_box(cover);
    box = (struct box){point_sub(box.min, eye), point_sub(box.max, eye)};
    struct point nearest = box_clamp(box, (struct point){0, 0});
    double near = TOUCHING * shade->radius;
    /* The corners on its outline are those farthest to each side of its nearest point. */
    struct point side = point_scale(point_left(nearest), 1e100);
    struct point a = pose_to_local(&turn, box_clamp(box, point_sub(nearest, side)));
    struct point b = pose_to_local(&turn, box_clamp(box, point_add(nearest, side)));
    if (point_magnitude(nearest) <= near)
        return;
    if (lesser(a.x, b.x) > near && greater(a.x, b.x) < shade->distance - shade->radius - near)
        close_slopes(shade, a.y / a.x, b.y / b.x);
    else if (!(outcode(shade, a) & outcode(shade, b)))
        cast_edge(shade, a, b);
}
