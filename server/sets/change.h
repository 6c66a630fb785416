/*
 * Every write, whatever its method, is a change. Preparing one may fail, and touches no set.
 * Applying one that passed change_check cannot fail.
 */
#ifndef SETS_CHANGE_H
#define SETS_CHANGE_H

#include "proto/limits.h"
#include "sets/set.h"

enum change_kind {
    CHANGE_CREATE,
    CHANGE_DROP,
    CHANGE_RENAME,
    CHANGE_PUT,
    CHANGE_DELETE
};

struct change {
    enum change_kind kind;
    struct text name, new_name; /* Borrowed, like `ids`. */
    enum keep keep;
    bool exist_ok;
    const struct id *ids;
    size_t count;         /* Of ids or bodies. */
    struct body **bodies; /* Owned: those to put; once applied, those that were displaced. */
    struct set *set;      /* Owned: the new set; once applied, the one that was displaced. */
    size_t result;        /* Once applied: a count, or 0 or 1 for false or true. */
};

/* On error these leave only what change_free frees. */
bool change_prepare_create(struct change *change, double cell_hint, struct error *error);
bool change_prepare_put(struct change *change, const msgpack_object *bodies,
                        const struct limits *limits, struct error *error);
bool change_prepare_delete(struct change *change, const struct id *ids, size_t count,
                           struct error *error);

/* `set` is what has the change's name now, or NULL. */
bool change_check(const struct change *change, const struct set *set, struct error *error);

/* The work of applying, and of freeing, in budget units. */
size_t change_cost(const struct change *change, const struct set *set);
size_t change_weight(const struct change *change);

/* `named` is where the set of that name is kept; `renamed` likewise, for a rename only. */
void change_apply(struct change *change, struct set **named, struct set **renamed);

void change_free(struct change *change);

bool error_no_such_set(struct error *error, struct text name);

#endif
