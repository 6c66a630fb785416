/*
 * A navigation mesh, with its own copies of the obstacles that it was made of. So it is searched
 * and changed with no gate of any set. Many may search it, or one may change it.
 */
#ifndef SETS_NAVIGATION_H
#define SETS_NAVIGATION_H

#include "geometry/nav/path.h"
#include "sets/obstacle_sets.h"

/* An obstacle that is to come, go or both. */
struct obstacle_change {
    size_t group;
    struct body *gone, *come; /* Owned. Either may be NULL. */
};

/* Set `radius`, `mesh.most_vertices` and the two fields after it, and zero the rest. */
struct navigation {
    double radius;
    struct navmesh mesh;
    struct set *obstacles; /* An index for each group, as subset.h has them. */
    size_t group_count;

    struct obstacle_change *changes; /* Noted, and not yet made. */
    size_t change_count, change_capacity;
    size_t least_vertices; /* Of the obstacles, with those changes. */
    size_t built_vertices; /* What the mesh had when it was last built whole. */
    size_t obstacle_bytes;
    uint64_t updates;
    bool out_of_memory;
};

/*
 * Notes how the set's bodies that pass the filter differ from the group's obstacles. It looks at
 * the bodies with the ids of `changed`, or if that is NULL, at all. False if the budget ran out:
 * call navigation_forget_changes, and note them again.
 */
bool navigation_note(struct navigation *navigation, size_t group, const struct set *set,
                     const struct filter *filter, const struct body_table *changed,
                     struct budget *budget);
void navigation_forget_changes(struct navigation *navigation);

/* Whether making the changes means building the mesh whole. */
bool navigation_needs_building(const struct navigation *navigation);

/* Makes the changes. After a failure, clear it. */
bool navigation_update(struct navigation *navigation, struct budget *budget, struct error *error);

/* Leaves it with no obstacles and no mesh. */
void navigation_clear(struct navigation *navigation);

size_t navigation_bytes(const struct navigation *navigation);

/* Its obstacles, for one thread's use. It must not be moved once it is open. */
struct navigation_view {
    struct query queries[MOST_OBSTACLE_SETS];
    struct filter everything;
    struct body_list found;
    struct obstacle_sets sets;
};

void navigation_open(const struct navigation *navigation, struct budget *budget,
                     struct navigation_view *view);

#endif
