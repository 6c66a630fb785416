#include "geometry/collide/disc.h"

#include "geometry/core/edge_tree.h"

/* At this many tolerances, a disc that meets a corner steeply surely goes into it. */
#define LEAST_DISC 1e6
/* Normals that differ by less may be those of a side and of a corner that is hidden in it. */
#define NEARLY_SAME_NORMAL 1e-2
#define BOX_COST 2

struct gathering {
    struct run_search runs;
    struct swath swath;
    struct disc_scene *scene;
    const struct mover *mover;
    struct point half_way;
    const struct obstacle *obstacle;
    struct point local; /* The swath's centre, in the obstacle's coordinates. */
    double reach;
    struct box window;
};

static inline struct point into_box(const struct rounded_box *rounded, struct point p)
{
    return (struct point){point_dot(rounded->axis, p), point_cross(rounded->axis, p)};
}

static inline struct point out_of_box(const struct rounded_box *rounded, struct point p)
{
    return point_along(point_scale(rounded->axis, p.x), point_left(rounded->axis), p.y);
}

/* To a point from the box's nearest. */
static inline struct point offset_from(struct box box, struct point p)
{
    return point_sub(p, box_clamp(box, p));
}

static inline void measure(struct rounded_box *rounded, struct point local)
{
    struct point offset = offset_from(rounded->box, local);
    double distance = greater(point_length(offset), 1e-300);
    rounded->gap = distance - rounded->radius;
    rounded->normal = out_of_box(rounded, (struct point){offset.x / distance, offset.y / distance});
}

static void give_up(struct gathering *gathering)
{
    gathering->runs.limit = gathering->swath.length = -1;
}

static inline struct point from_centre(const struct mover *mover, struct point p)
{
    return point_sub(point_sub(p, mover->origin), mover->hull->circle.centre);
}

/* The box counts from the disc's centre. `scale` is that of the numbers it was computed from. */
__attribute__((always_inline)) static inline void
add_box(struct gathering *gathering, struct point axis, struct box box, double radius, double scale)
{
    const struct mover *mover = gathering->mover;
    struct disc_scene *scene = gathering->scene;
    struct rounded_box *rounded = &scene->boxes[scene->count];
    double own = mover->hull->radius + mover->skin;
    rounded->axis = axis;
    rounded->box = box;
    rounded->radius = own + radius;
    rounded->tolerance = mover_tolerance(mover, scale);
    rounded->of = *gathering->obstacle;
    measure(rounded, (struct point){0, 0});
    struct point offset = offset_from(box, into_box(rounded, gathering->half_way));
    double reach = gathering->swath.width + SEARCH_SLACK * scale + radius;
    scene->count += point_dot(offset, offset) <= reach * reach;
    if ((rounded->gap < -rounded->tolerance / 4) | (own < LEAST_DISC * rounded->tolerance) |
        (scene->count == MOST_ROUNDED_BOXES))
        give_up(gathering);
}

static void add_edge(struct gathering *gathering, const struct path *path, const struct point *ends)
{
    const struct pose *pose = gathering->obstacle->solid.pose;
    struct point a = pose_to_world(pose, ends[0]);
    struct point b = pose_to_world(pose, ends[1]);
    struct point axis =
        point_distance(a, b) > 0 ? point_unit(point_sub(b, a)) : (struct point){1, 0};
    a = from_centre(gathering->mover, a);
    b = from_centre(gathering->mover, b);
    double aside = point_cross(axis, a);
    add_box(gathering, axis, (struct box){{point_dot(axis, a), aside}, {point_dot(axis, b), aside}},
            path->radius, edge_scale(pose, path, ends));
}

static void gather_run(struct run_search *runs, const struct path *path, const struct point *run,
                       size_t count)
{
    struct gathering *gathering = CONTAINER_OF(runs, struct gathering, runs);
    double reach = gathering->reach + path->radius;
    uint64_t near = 0;
    for (size_t i = 1; i < count; i++) {
        struct point offset = offset_from(box_of(run[i - 1], run[i]), gathering->local);
        near |= (uint64_t)(point_dot(offset, offset) <= reach * reach) << i;
    }
    for (; near && runs->limit >= 0; near &= near - 1)
        add_edge(gathering, path, run + __builtin_ctzll(near) - 1);
}

__attribute__((noinline)) static void gather_edges(struct gathering *gathering, double scale)
{
    const struct solid solid = gathering->obstacle->solid;
    struct point centre =
        point_add(gathering->mover->origin, gathering->mover->hull->circle.centre);
    gathering->local = pose_to_local(solid.pose, gathering->swath.from);
    gathering->reach = gathering->swath.width + SEARCH_SLACK * scale;
    gathering->runs.visit = gather_run;
    gathering->window = box_around(gathering->local, gathering->reach);
    gathering->runs.window = &gathering->window;
    gathering->runs.gap = NULL;
    if (obstacle_holds(gathering->obstacle, centre, gathering->runs.budget))
        give_up(gathering);
    else
        shape_search(solid.shape, &gathering->runs);
}

static void gather_obstacle(void *context, const struct obstacle *obstacle)
{
    struct gathering *gathering = context;
    const struct shape *shape = obstacle->solid.shape;
    const struct pose *pose = obstacle->solid.pose;
    const struct point *vertices = shape_vertices(shape);
    gathering->obstacle = obstacle;
    if (!(shape->is_box | shape->is_round) | pose_is_turned(pose)) {
        gather_edges(gathering, point_magnitude(shape->circle.centre) + shape->circle.radius +
                                    point_magnitude(pose->position));
        return;
    }
    const struct point ends[] = {vertices[0], vertices[2 * (size_t)shape->is_box]};
    add_box(gathering, (struct point){1, 0},
            box_of(from_centre(gathering->mover, point_add(ends[0], pose->position)),
                   from_centre(gathering->mover, point_add(ends[1], pose->position))),
            shape->paths->radius, edge_scale(pose, shape->paths, ends));
}

bool disc_scene_gather(struct disc_scene *scene, const struct mover *mover, struct point way)
{
    if (mover->hull->count > 1 || mover->hull->radius + mover->skin == 0)
        return false;
    const struct swath start = mover_swath(mover, (struct point){0, 0});
    struct circle reach =
        disc_reach((struct circle){start.from, start.width}, way, point_length(way));
    struct gathering gathering; /* The rest is filled in as it is needed. */
    gathering.runs.limit = 0;
    gathering.runs.budget = mover->obstacles->budget;
    gathering.swath = swath_widened(swath_around(reach.centre, reach.radius));
    gathering.scene = scene;
    gathering.mover = mover;
    gathering.half_way = point_scale(way, 0.5);
    scene->origin = mover->origin;
    scene->shift = (struct point){0, 0};
    scene->count = 0;
    mover->obstacles->search(mover->obstacles, &gathering.swath, gather_obstacle, &gathering);
    return gathering.swath.length == 0;
}

void disc_scene_follow(struct disc_scene *scene, const struct mover *mover)
{
    struct point shift = point_sub(mover->origin, scene->origin);
    if (point_equal(shift, scene->shift))
        return;
    scene->shift = shift;
    for (size_t i = 0; i < scene->count; i++)
        measure(&scene->boxes[i], into_box(&scene->boxes[i], shift));
}

/* Whether the line of the way through 0 passes the whole box by, to one side. */
static inline bool passes_by(struct box box, struct point way, double width)
{
    struct box terms = box_of((struct point){way.x * box.min.y, way.y * box.min.x},
                              (struct point){way.x * box.max.y, way.y * box.max.x});
    return greater(terms.min.x - terms.max.y, terms.min.y - terms.max.x) > width;
}

/* Where that line goes into the box when it is grown by a radius. It must do so. */
static struct line_entry box_entry_of(struct box box, double radius, struct point way,
                                      double length)
{
    struct point ahead = box_clamp(box, (struct point){0, 0});
    struct point shares = {(fabs(ahead.x) - radius) / greater(fabs(way.x), 1e-200),
                           (fabs(ahead.y) - radius) / greater(fabs(way.y), 1e-200)};
    double share = greater(greater(shares.x, shares.y), 0);
    struct point corner = box_clamp(box, point_scale(way, share));
    struct point offset = point_sub(point_scale(way, share), corner);
    if (offset.x == 0 || offset.y == 0)
        return (struct line_entry){share > 0 ? share : -1, point_unit(offset)};
    return rounded_entry(&(struct face){.start = corner}, 1, radius, (struct point){0, 0}, way,
                         point_scale(way, 1 / length));
}

/*
 * Where the disc first touches a rounded box. The share is infinite if it would not go deeper than
 * `inset`, and below 0 if in doubt.
 */
static inline struct line_entry touch_of(const struct rounded_box *rounded, struct point from,
                                         struct point way, double length, double inset)
{
    if (-point_dot(rounded->normal, way) > GRAZING * length &&
        rounded->gap <= rounded->tolerance / 16)
        return (struct line_entry){0, rounded->normal};
    from = into_box(rounded, from);
    way = into_box(rounded, way);
    struct box box = {point_sub(rounded->box.min, from), point_sub(rounded->box.max, from)};
    if (passes_by(box, way, (rounded->radius - inset) * length))
        return (struct line_entry){INFINITY, {0, 0}};
    struct line_entry touch = box_entry_of(box, rounded->radius, way, length);
    if (touch.share <= LOOKAHEAD && point_dot(touch.normal, way) > -GRAZING * length)
        touch.share = -1;
    return (struct line_entry){touch.share, out_of_box(rounded, touch.normal)};
}

bool disc_cast(struct disc_scene *scene, const struct mover *mover, struct point way, double leeway,
               struct cast *cast)
{
    double length = point_length(way);
    disc_scene_follow(scene, mover);
    budget_spend(mover->obstacles->budget, BOX_COST * (1 + scene->count));
    cast->share = INFINITY;
    for (const struct rounded_box *rounded = scene->boxes; rounded < scene->boxes + scene->count;
         rounded++) {
        /* The gap is convex along the way, so it shrinks no faster than at first. */
        double inset = leeway * rounded->tolerance;
        double tie = rounded->tolerance / 16;
        double rate = lesser(point_dot(way, rounded->normal), 0);
        if ((rounded->gap + LOOKAHEAD * rate > -inset) |
            (rounded->gap + lesser(cast->share, 1) * rate > tie))
            continue;
        struct line_entry touch = touch_of(rounded, scene->shift, way, length, inset);
        if (touch.share < 0)
            return false;
        if ((touch.share - lesser(cast->share, 1)) * length > tie)
            continue;
        if ((cast->share - touch.share) * length <= tie) {
            double unlikeness = point_magnitude(point_sub(touch.normal, cast->normal));
            if (unlikeness > SAME_NORMAL && unlikeness < NEARLY_SAME_NORMAL)
                return false;
            cast->share = touch.share = lesser(cast->share, touch.share);
            if (!mover->obstacles->before(&rounded->of, &cast->edge.of))
                continue;
        }
        cast->share = lesser(touch.share, 1);
        cast->normal = cast->deep_normal = touch.normal;
        cast->edge.of = rounded->of;
        cast->tolerance = rounded->tolerance;
    }
    return true;
}
