#include "geometry/collide/cast.h"

#include "base/list.h"

/* The sides that bound the open wedge from which a mover came: one to its left, one to its right.
 */
struct wedge {
    struct edge_search search;
    const struct mover *mover;
    struct point direction;
    struct {
        double ahead; /* How much the side leads the mover's way: from -1 to 1, or 2 for no side. */
        struct point normal;
        struct obstacle_edge edge;
    } sides[2];
};

static void narrow_wedge(struct wedge *wedge, struct point outward, struct point normal,
                         const struct obstacle_edge *edge)
{
    bool is_left = point_cross(wedge->direction, outward) > 0;
    double ahead = point_dot(wedge->direction, outward);
    if (ahead < wedge->sides[is_left].ahead) {
        wedge->sides[is_left].ahead = ahead;
        wedge->sides[is_left].normal = normal;
        wedge->sides[is_left].edge = *edge;
    }
}

static void add_sides(struct edge_search *search, const struct obstacle_edge *edge)
{
    struct wedge *wedge = CONTAINER_OF(search, struct wedge, search);
    struct minkowski difference;
    minkowski_of(&difference, wedge->mover, edge);
    double near = minkowski_nearness(&difference);
    for (const struct face *face = difference.faces; face < difference.faces + difference.count;
         face++) {
        double along;
        if (point_dot(face->normal, wedge->direction) > -CONTACT_TOLERANCE ||
            !minkowski_on_face(&difference, face, &along))
            continue;
        if (along < face->length - near)
            narrow_wedge(wedge, point_left(face->normal), face->normal, edge);
        if (along > near)
            narrow_wedge(wedge, point_scale(point_left(face->normal), -1), face->normal, edge);
    }
}

/*
 * For a mover that has come along `direction` and now touches. Of the straight sides that meet
 * there, the outline is the two next to where it came from. Unless the normal is already that of
 * the one which faces it more squarely, both the normal and the edge become that side's.
 */
static void correct_to_outline(const struct mover *mover, struct point direction,
                               struct point *normal, struct obstacle_edge *edge)
{
    struct wedge wedge = {
        .search = {.swath = mover_swath(mover, (struct point){0, 0}), .visit = add_sides},
        .mover = mover,
        .direction = direction,
        .sides = {{.ahead = 2}, {.ahead = 2}}};
    wedge.search.swath.width += 4 * LEAST_RADIUS * CONTACT_TOLERANCE * mover->scale;
    obstacles_edges(mover->obstacles, &wedge.search);
    double squarest = lesser(fabs(wedge.sides[0].ahead), fabs(wedge.sides[1].ahead));
    int chosen = -1;
    for (int i = 0; i < 2 && squarest < 2; i++) {
        if (fabs(wedge.sides[i].ahead) > squarest + SAME_NORMAL)
            continue;
        if (point_magnitude(point_sub(wedge.sides[i].normal, *normal)) < SAME_NORMAL)
            return;
        chosen = i;
    }
    if (chosen >= 0) {
        /* Adding zero turns -0 into 0. */
        *normal = point_add(wedge.sides[chosen].normal, (struct point){0, 0});
        *edge = wedge.sides[chosen].edge;
    }
}

struct caster {
    struct edge_search search;
    const struct mover *mover;
    struct point way;
    double length, leeway;
    enum cast_start start;
    struct cast best;
    bool may_be_hidden; /* It is at a corner, where the normal may be of a side that is covered. */
};

static bool is_at_corner(const struct minkowski *difference, struct point shift)
{
    bool at_corner = false;
    for (size_t i = 0; i < difference->count && minkowski_is_sharp(difference); i++)
        at_corner |= point_magnitude(point_sub(shift, difference->faces[i].start)) <=
                     4 * minkowski_nearness(difference);
    return at_corner;
}

static void offer(struct caster *caster, const struct minkowski *difference,
                  const struct obstacle_edge *edge, struct line_entry touch,
                  struct point deep_normal)
{
    struct cast *best = &caster->best;
    double lead = (best->share - touch.share) * caster->length;
    double tie = difference->tolerance / 16;
    if (touch.share > 1 + tie / caster->length || lead < -tie)
        return;
    touch.share = lesser(lesser(touch.share, best->share), 1);
    if (lead <= tie && !caster->mover->obstacles->before(&edge->of, &best->edge.of)) {
        best->share = touch.share;
        return;
    }
    *best = (struct cast){.share = touch.share,
                          .normal = touch.normal,
                          .edge = *edge,
                          .deep_normal = deep_normal,
                          .tolerance = difference->tolerance,
                          .padding = difference->padding};
    bool grazes = point_dot(touch.normal, caster->search.swath.direction) > -GRAZING;
    caster->may_be_hidden = touch.share == 0 || grazes ||
                            is_at_corner(difference, point_scale(caster->way, touch.share));
    caster->search.swath.length = touch.share * caster->length;
}

static void cast_at_edge(struct edge_search *search, const struct obstacle_edge *edge)
{
    struct caster *caster = CONTAINER_OF(search, struct caster, search);
    struct minkowski difference;
    minkowski_of(&difference, caster->mover, edge);
    double inset = caster->leeway * difference.tolerance + caster->mover->sunk;
    struct point direction = search->swath.direction;
    struct line_entry deep = caster->length > 0
                                 ? minkowski_entry(&difference, inset, caster->way, direction)
                                 : (struct line_entry){-1, {0, 0}};
    if (deep.share == INFINITY || (deep.share - LOOKAHEAD) * caster->length > 64 * inset)
        return;
    struct line_entry touch = deep;
    if (deep.share >= 0)
        touch = minkowski_entry(&difference, 0, caster->way, direction);
    if (touch.share > 0) {
        offer(caster, &difference, edge, touch.share <= deep.share ? touch : deep, deep.normal);
        return;
    }
    struct penetration now = minkowski_depth(&difference, (struct point){0, 0});
    if (deep.share >= 0) {
        offer(caster, &difference, edge, (struct line_entry){0, deep.normal}, deep.normal);
    } else if (now.depth >= inset && caster->start == CAST_CHECK_START) {
        caster->best.starts_inside = true;
        search->swath.length = -1;
    } else if (now.depth >= inset && point_dot(now.normal, caster->way) < 0) {
        offer(caster, &difference, edge, (struct line_entry){0, now.normal}, now.normal);
    }
}

struct cast cast_mover(const struct mover *mover, struct point way, double leeway,
                       enum cast_start start)
{
    struct caster caster = {.search = {.swath = mover_swath(mover, way),
                                       .visit = cast_at_edge,
                                       .wants_holder = start == CAST_CHECK_START},
                            .mover = mover,
                            .way = way,
                            .leeway = leeway,
                            .start = start,
                            .best.share = INFINITY};
    caster.length = caster.search.swath.length;
    obstacles_edges(mover->obstacles, &caster.search);
    struct cast *best = &caster.best;
    best->starts_inside |= caster.search.holder.owner != NULL;
    if (caster.may_be_hidden && !best->starts_inside) {
        struct mover there = *mover;
        there.origin = point_along(mover->origin, way, best->share);
        correct_to_outline(&there, caster.search.swath.direction, &best->normal, &best->edge);
    }
    return *best;
}

bool cast_meets_edge(const struct mover *mover, struct point way, const struct obstacle_edge *edge)
{
    struct minkowski difference;
    minkowski_of(&difference, mover, edge);
    double inset = 8 * difference.tolerance;
    struct penetration now = minkowski_depth(&difference, (struct point){0, 0});
    if (now.depth > minkowski_nearness(&difference))
        return true;
    /* Only its padding overlaps. If it lies on the very edge, either side will do. */
    if (now.depth > inset)
        return now.depth < difference.radius - difference.tolerance / 8 &&
               point_dot(now.normal, way) < -difference.tolerance;
    if (point_magnitude(way) == 0)
        return false;
    double share = minkowski_entry(&difference, inset, way, point_unit(way)).share;
    return share >= 0 && share <= 1;
}

struct point outline_normal_at(struct obstacles *obstacles, struct point from, struct point at,
                               struct point direction, struct point normal)
{
    const struct mover mover = {
        .hull = &hull_point, .origin = at, .scale = point_magnitude(from), .obstacles = obstacles};
    correct_to_outline(&mover, direction, &normal, &(struct obstacle_edge){0});
    return normal;
}
