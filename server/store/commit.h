/* What a change means for the store. */
#ifndef STORE_COMMIT_H
#define STORE_COMMIT_H

#include <time.h>

#include "base/list.h"
#include "sets/change.h"

enum commit_kind {
    COMMIT_BODIES,  /* The change's own, in the set `from`. */
    COMMIT_PUBLISH, /* Writes all of `set`, and then gives it the name `to`. */
    COMMIT_RENAME,
    COMMIT_DROP, /* Of both names. */
    COMMIT_SYNC  /* Changes nothing, but has its turn in a shared store's order. */
};

/* What it points to must not change until it has ended. */
struct commit {
    struct link link;
    enum commit_kind kind;
    struct change *change; /* A shared store sets its `now`, so that one clock serves all nodes. */
    struct text from, to;  /* Empty where only a set in this node's memory is meant. */
    const struct set *set;
    struct error *error;

    /* A set is written over several transactions, in the order of its ids. */
    const struct body **bodies;
    size_t count, written, chunks;
    uint64_t bytes;
    uint64_t connection; /* Which wrote them. */
    time_t renewed_at;
    bool held;      /* It stops short of naming the set. */
    bool vital;     /* If it is refused, its transaction fails. */
    int64_t number; /* The set's in the store; 0 before the first of them. */

    bool ended;
    uint64_t place; /* In a shared store's order, if it changed anything or is a sync. */
};

/*
 * For a change that passed its check. `from` and `to` are the sets that have its names now, or
 * NULL. False if the change does not concern the store. One that is `shared` may have sets that
 * this node has not heard of, or have lost some, and so checks the change itself.
 */
bool commit_plan(struct commit *commit, struct change *change, const struct set *from,
                 const struct set *to, bool shared, struct error *error);

/* The work of commit_prepare, in budget units. */
size_t commit_cost(const struct commit *commit);

/* Any thread. False, with the error set, if out of memory. */
bool commit_prepare(struct commit *commit);

/* Ends them all with this error. */
void commits_fail(const struct list *commits, const struct error *error);

void commit_free(struct commit *commit);

#endif
