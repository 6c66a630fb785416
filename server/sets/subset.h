/*
 * A subset is an index of some of a set's bodies, so that a query need not look at the others.
 * It has either those that pass a filter, or those with the lowest ids, which are what a query with
 * a limit returns. Subsets are caches: one is built when queries have wasted as much work as that
 * takes. From then on every change to the set keeps it up to date.
 */
#ifndef SETS_SUBSET_H
#define SETS_SUBSET_H

#include "sets/filter.h"
#include "sets/set.h"

/* Every put pays for the filters of the subsets, so only small filters get one. */
#define SUBSET_KEY_BYTES 1024
#define SUBSET_CONDITIONS 8

/* What a subset has. */
struct subset_kind {
    struct text key; /* Of a filter, from filter_pack_key; */
    unsigned level; /* or if this is not 0, about one body in 4^level: those with the lowest ids. */
};

/*
 * These two keep an index in a `struct set` that is otherwise empty. It retains the bodies of
 * another set, and can be queried like one, except for collisions. Putting a body that is there
 * brings it up to date. They exit if memory runs out.
 */
void subset_index_put(struct set *index, struct body *body);
void subset_index_remove(struct set *index, const struct id *id);

/* What an index takes for each body, at the most. */
#define SUBSET_BODY_BYTES 96

/* The index of a subset that is complete, or NULL. */
const struct set *subset_find(const struct set *set, struct subset_kind kind);

/* Above this level a subset would be too small to be of use. 0 if the set is too small for any. */
unsigned subset_top_level(const struct set *set);

/* One query's attempt to build a subset. Set `filter` or `level`, and zero the rest. */
struct subset_builder {
    struct kept_filter *filter;
    unsigned level;
    unsigned waits; /* For others to finish theirs. */
    bool begun;
};

/*
 * Builds some more of a subset. If the set has its fill of them, that which was used least recently
 * makes way. False once there is no more to do: it is complete, would have too many of the bodies
 * to help, does not fit in memory, or has been dropped meanwhile.
 */
bool subset_build(struct set *set, struct subset_builder *builder, struct budget *budget,
                  uint64_t most_work);

static inline struct subset_kind subset_kind_of(const struct subset_builder *builder)
{
    return (struct subset_kind){builder->filter ? builder->filter->key : (struct text){0},
                                builder->level};
}

/* For set.c: after an item has got its body; before it loses it; after that has moved. */
void subsets_add(struct set *set, uint32_t item);
void subsets_remove(struct set *set, uint32_t item);
void subsets_update(struct set *set, uint32_t item);

/* Replaces the set's subsets with copies, and leaves the old ones to a snapshot. */
void subsets_copy(struct set *set);

/* How many conditions a body that is put must be tested against. */
size_t subsets_test_count(const struct set *set);

size_t subsets_bytes(const struct set *set);
void subsets_free(struct set *set);

#endif
