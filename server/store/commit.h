/* What a change means for the store. */
#ifndef STORE_COMMIT_H
#define STORE_COMMIT_H

#include "base/list.h"
#include "sets/change.h"

enum commit_kind {
    COMMIT_BODIES,  /* The change's own, in the set `from`. */
    COMMIT_PUBLISH, /* Writes all of `set`, and then gives it the name `to`. */
    COMMIT_RENAME,
    COMMIT_DROP /* Of both names. */
};

/* What it points to must not change until it has ended. */
struct commit {
    struct link link;
    enum commit_kind kind;
    const struct change *change;
    struct text from, to;
    const struct set *set;
    struct error *error;

    /* A set is written over several transactions, in the order of its ids. */
    const struct body **bodies;
    size_t count, written;
    int64_t number; /* The set's in the store; 0 before the first of them. */

    bool ended;
};

/*
 * For a change that passed its check. `from` and `to` are the sets that have its names now, or
 * NULL. False if the change does not concern the store.
 */
bool commit_plan(struct commit *commit, const struct change *change, const struct set *from,
                 const struct set *to, struct error *error);

/* The work of commit_prepare, in budget units. */
size_t commit_cost(const struct commit *commit);

/* Any thread. False, with the error set, if out of memory. */
bool commit_prepare(struct commit *commit);

void commit_free(struct commit *commit);

#endif
