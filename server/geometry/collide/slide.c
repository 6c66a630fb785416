#include "geometry/collide/slide.h"

#include "base/list.h"
#include "base/mem.h"
#include "geometry/collide/disc.h"
#include "geometry/collide/escape.h"

#define MOST_CASTS 256
/* Each cast allows this much more rounding than the last, so that it starts from a free place. */
#define LEEWAY_STEP (1.0 / 64)
/* In half widths of the mover. The tolerance of this scale is still far too small to see. */
#define MOST_KEPT_SCALE 0x1p16
#define MOST_TANGENTS 16
/* For a step of up to this many radii, the edges that it may meet are found only once. */
#define SHORT_STEP 4
#define SAME_WAY 0x1p-50
/* A body that has only lost its skin's room goes no farther than this many skins to regain it. */
#define SKINS_OF_PUSH 4
/* In an acute corner, even an overlap by rounding takes a far longer push. */
#define ROUNDINGS_OF_PUSH 1024
/* A client may have rounded the place to float32, though not by more than this share of the body.
 */
#define FLOAT_ROUNDING 0x1p-22
#define MOST_ROUNDING 0x1p-7

static void add_stop(struct stops *stops, const struct obstacle *obstacle, struct point normal)
{
    for (size_t i = 0; i < stops->count; i++) {
        double likeness = point_dot(stops->each[i].normal, normal);
        if (likeness > (stops->each[i].obstacle.owner == obstacle->owner ? 0.99 : 1 - 1e-12))
            return;
    }
    /* The last one is always kept. Adding zero turns -0 into 0. */
    stops->count -= stops->count == MOST_STOPS;
    stops->each[stops->count++] =
        (struct slide_stop){*obstacle, point_add(normal, (struct point){0, 0})};
}

/* Whether an edge belongs to the same solid as one that the mover is being pushed out of. */
static bool adjoins(const struct obstacle_edge *edge, const struct obstacle_edge *known,
                    struct budget *budget)
{
    if (edge->of.group != known->of.group || edge->of.mask != known->of.mask)
        return false;
    if (edge->of.owner == known->of.owner ? edge->part == known->part
                                          : obstacle_holds(&known->of, edge->a, budget))
        return true;
    double tolerance = 8 * CONTACT_TOLERANCE * (edge->scale + known->scale);
    return edge_touches_edge(edge->a, edge->b, known->a, known->b) ||
           lesser(obstacle_edge_distance(known, edge->a), obstacle_edge_distance(known, edge->b)) <=
               edge->radius + tolerance ||
           lesser(obstacle_edge_distance(edge, known->a), obstacle_edge_distance(edge, known->b)) <=
               known->radius + tolerance;
}

static void swap_edges(struct obstacle_edge *a, struct obstacle_edge *b)
{
    struct obstacle_edge first = *a;
    *a = *b;
    *b = first;
}

/* A flood fill, from the edges that it overlaps to those that they touch. */
static bool crosses_no_other(const struct mover *mover, struct point shift)
{
    struct budget *budget = mover->obstacles->budget;
    struct mover bare = *mover;
    struct edge_list list = {0};
    bare.skin = 0;
    struct swath swath = mover_swath(&bare, shift);
    obstacles_list_edges(mover->obstacles, swath, &list);
    size_t known = 0;
    for (size_t i = 0; i < list.count && !budget_exhausted(budget); i++) {
        if (cast_meets_edge(&bare, (struct point){0, 0}, &list.edges[i]) ||
            obstacle_holds(&list.edges[i].of, swath.from, budget))
            swap_edges(&list.edges[i], &list.edges[known++]);
    }
    for (size_t next = 0; next < known && budget_spend(budget, 8 * (list.count - known)); next++) {
        for (size_t i = known; i < list.count; i++) {
            if (adjoins(&list.edges[i], &list.edges[next], budget))
                swap_edges(&list.edges[i], &list.edges[known++]);
        }
    }
    while (known < list.count && !budget_exhausted(budget) &&
           !cast_meets_edge(&bare, shift, &list.edges[known]))
        known++;
    mem_free(list.edges);
    return known == list.count;
}

/*
 * Pushes a mover that overlaps out to the nearest free place. False if it is stuck. If there is
 * room only without its skin, it loses that.
 */
static bool push_out(struct mover *mover, struct stops *stops)
{
    struct overlap overlap = overlap_of(mover);
    struct escape escape;
    if (!overlap.overlaps)
        return true;
    double depth = overlap.deepest.depth;
    double half_width = hull_half_width(mover->hull);
    double rounding = lesser(FLOAT_ROUNDING * (mover->scale + mover->hull->circle.radius),
                             MOST_ROUNDING * half_width);
    bool is_outside = depth <= mover->skin + greater(overlap.nearness, rounding) &&
                      overlap.edge.of.owner && !overlap.holder.owner;
    bool is_rounded = is_outside && depth > mover->skin + overlap.nearness;
    /* It takes more than half its width to get through the thinnest wall. */
    double limit = is_rounded   ? lesser(SKINS_OF_PUSH * mover->skin + ROUNDINGS_OF_PUSH * rounding,
                                         depth + half_width)
                   : is_outside ? SKINS_OF_PUSH * mover->skin + ROUNDINGS_OF_PUSH * overlap.nearness
                                : INFINITY;
    if (escape_find(mover, &overlap, limit, crosses_no_other, &escape)) {
        mover->origin = point_add(mover->origin, escape.shift);
        if (point_length(escape.shift) > ROUNDINGS_OF_PUSH * overlap.nearness)
            add_stop(stops, &escape.edge.of, escape.normal);
        return true;
    }
    if (mover->skin > 0) {
        mover->skin = 0;
        return push_out(mover, stops);
    }
    if (!is_outside && (overlap.edge.of.owner || overlap.holder.owner))
        add_stop(stops, overlap.edge.of.owner ? &overlap.edge.of : &overlap.holder,
                 (struct point){0, 0});
    mover->sunk = is_rounded ? depth : 0;
    return is_outside;
}

static bool turn(struct mover *mover, const struct hull *turned)
{
    struct mover after = *mover;
    after.hull = turned;
    if (overlap_of(&after).overlaps)
        return false;
    /* A shape that lies off its origin could swing through a wall. */
    struct point from = mover->hull->circle.centre;
    struct point swing = point_sub(turned->circle.centre, from);
    const struct mover centre = {.hull = &hull_point,
                                 .origin = point_add(mover->origin, from),
                                 .scale = mover->scale,
                                 .obstacles = mover->obstacles};
    if (point_length(swing) > hull_half_width(turned) &&
        cast_mover(&centre, swing, 1, CAST_FROM_FREE).share < INFINITY)
        return false;
    mover->hull = turned;
    return true;
}

/*
 * The move, projected on each side that the mover touches. The longest that leads anywhere is the
 * projection on all those sides at once, so a corner needs no going back and forth. A side that is
 * hidden does no harm: the way along it is either blocked or not the longest.
 */
struct tangents {
    struct edge_search search;
    const struct mover *mover;
    struct disc_scene *scene; /* NULL if there is none. */
    struct point way;
    struct point each[MOST_TANGENTS];
    size_t count, tried; /* Those that have been tried come first. */
};

static void add_tangent(struct tangents *tangents, struct point normal)
{
    struct point along = point_scale(point_left(normal), point_cross(normal, tangents->way));
    double rounding = SAME_WAY * point_magnitude(tangents->way);
    size_t shortest = tangents->tried;
    for (size_t i = 0; i < tangents->count; i++) {
        if (point_magnitude(point_sub(along, tangents->each[i])) <= rounding)
            return;
        if (i > shortest &&
            point_length(tangents->each[i]) < point_length(tangents->each[shortest]))
            shortest = i;
    }
    if (point_magnitude(along) <= rounding)
        return;
    if (tangents->count < MOST_TANGENTS)
        tangents->each[tangents->count++] = along;
    else if (shortest < MOST_TANGENTS)
        tangents->each[shortest] = along;
}

static void add_tangents(struct edge_search *search, const struct obstacle_edge *edge)
{
    struct tangents *tangents = CONTAINER_OF(search, struct tangents, search);
    struct minkowski difference;
    minkowski_of(&difference, tangents->mover, edge);
    struct penetration nearest = minkowski_depth(&difference, (struct point){0, 0});
    if (nearest.depth < -minkowski_nearness(&difference))
        return;
    for (size_t i = 0; i < difference.count; i++) {
        const struct face *face = &difference.faces[i];
        if (point_dot(face->normal, tangents->way) < 0 &&
            minkowski_on_face(&difference, face, &(double){0}))
            add_tangent(tangents, face->normal);
    }
    if (difference.radius > 0 && point_dot(nearest.normal, tangents->way) < 0)
        add_tangent(tangents, nearest.normal);
}

/* Takes the longest that has not been tried. False if there is none. */
static bool next_tangent(struct tangents *tangents, struct point *way)
{
    struct point *each = tangents->each;
    size_t longest = tangents->tried;
    if (longest == tangents->count)
        return false;
    for (size_t i = longest + 1; i < tangents->count; i++)
        longest =
            point_dot(each[i], each[i]) > point_dot(each[longest], each[longest]) ? i : longest;
    *way = each[longest];
    each[longest] = each[tangents->tried];
    each[tangents->tried++] = *way;
    return true;
}

static void find_tangents(struct tangents *tangents)
{
    struct disc_scene *scene = tangents->scene;
    tangents->count = tangents->tried = 0;
    if (scene) {
        disc_scene_follow(scene, tangents->mover);
        for (const struct rounded_box *side = scene->boxes; side < scene->boxes + scene->count;
             side++) {
            if (side->gap <= 8 * side->tolerance && point_dot(side->normal, tangents->way) < 0)
                add_tangent(tangents, side->normal);
        }
        return;
    }
    tangents->search = (struct edge_search){
        .swath = mover_swath(tangents->mover, (struct point){0, 0}), .visit = add_tangents};
    obstacles_edges(tangents->mover->obstacles, &tangents->search);
}

/*
 * On its way, a mover may have sunk by the tolerance of any edge that it passed. An edge with a
 * finer one must not then catch it.
 */
static void keep_tolerance(struct mover *mover)
{
    mover->scale = greater(mover->scale, lesser(mover->obstacles->largest_scale,
                                                MOST_KEPT_SCALE * hull_half_width(mover->hull)));
}

static void move(struct mover *mover, struct disc_scene *scene, struct point way,
                 struct stops *stops)
{
    struct tangents tangents; /* Its list is long, and needs no clearing. */
    tangents.mover = mover;
    tangents.scene = scene;
    tangents.way = way;
    tangents.count = tangents.tried = 0;
    bool is_straight = true; /* The way being tried is the move itself. */
    for (int i = 0; i < MOST_CASTS && !obstacles_failed(mover->obstacles); i++) {
        struct cast cast;
        if (!scene || !disc_cast(scene, mover, way, 1 + i * LEEWAY_STEP, &cast))
            cast = cast_mover(mover, way, 1 + i * LEEWAY_STEP, CAST_FROM_FREE);
        if (cast.share == INFINITY) {
            mover->origin = point_add(mover->origin, way);
            return;
        }
        add_stop(stops, &cast.edge.of, cast.normal);
        /* Closing a gap of mere rounding is no advance, though at a low slope it takes some way. */
        double closing =
            greater(fabs(point_dot(way, cast.normal)), fabs(point_dot(way, cast.deep_normal)));
        bool advances = cast.share * closing > cast.tolerance;
        if (advances) {
            mover->origin = point_along(mover->origin, way, cast.share);
            tangents.way = point_scale(tangents.way, 1 - cast.share);
            keep_tolerance(mover);
        }
        /* What stopped it on its way along a wall need not be in the way of the move itself. */
        if (advances && !is_straight && point_dot(cast.normal, tangents.way) >= 0) {
            is_straight = true;
            way = tangents.way;
            continue;
        }
        if (advances || is_straight)
            find_tangents(&tangents);
        is_straight = false;
        add_tangent(&tangents, cast.deep_normal);
        if (!next_tangent(&tangents, &way))
            return;
    }
}

/* False, having done nothing, if the short cut for discs does not apply. */
static bool slide_disc(const struct mover *mover, struct point way, struct slide *slide)
{
    struct disc_scene scene;
    if (!disc_scene_gather(&scene, mover, way))
        return false;
    slide->stops.count = 0;
    if (scene.count == 0) {
        slide->end = point_add(mover->origin, way);
        return true;
    }
    struct mover going = *mover;
    if (point_dot(way, way) > 0)
        move(&going, &scene, way, &slide->stops);
    slide->end = going.origin;
    return true;
}

void slide_step(const struct mover *mover, const struct hull *turned, struct point way,
                struct slide *slide)
{
    struct vicinity vicinity;
    struct swath start = mover_swath(mover, (struct point){0, 0});
    double length = point_length(way);
    bool is_short = length < SHORT_STEP * start.width;
    if (is_short && (!turned || turned == mover->hull) && slide_disc(mover, way, slide)) {
        slide->has_turned = turned != NULL;
        return;
    }
    if (is_short)
        obstacles_remember(mover->obstacles,
                           (struct circle){start.from, 1.001 * (start.width + length)}, &vicinity);
    struct mover scaled = *mover;
    do {
        struct mover going = scaled;
        slide->stops.count = 0;
        bool is_free = push_out(&going, &slide->stops);
        slide->has_turned = is_free && turned && (turned == mover->hull || turn(&going, turned));
        if (is_free && point_magnitude(way) > 0)
            move(&going, NULL, way, &slide->stops);
        slide->end = going.origin;
    } while (mover_rescale(&scaled));
    mover->obstacles->vicinity = NULL;
}
