/*
 * Which pairs of a zone and a mover are in, kept as state and by id, so that enters and exits
 * alternate whatever happens to the sets. It knows no names and no threads.
 */
#ifndef SETS_WATCH_H
#define SETS_WATCH_H

#include "base/list.h"
#include "sets/query.h"

enum side {
    ZONES,
    MOVERS
};

/* The bodies of one side that are in some pair. */
struct members {
    struct body_table table; /* Retained, for their ids. */
    struct member *each;     /* By the body table's item. */
    size_t capacity;
};

/* A zone and a mover that come into range of each other, or leave it. */
struct event {
    struct pair *ending; /* NULL for an enter. */
    const struct body *bodies[2];
};

/* Set the first four, and zero the rest. */
struct watch {
    double range, margin;
    struct filter filter; /* On the zones. */
    size_t most_pairs;

    struct members sides[2];
    size_t pair_count;
    uint64_t stamp;
    struct event *events;
    size_t event_count, event_capacity, enter_count;
    struct body_list near;
};

/* What a write did. A set that is not there is NULL. */
struct watch_update {
    const struct set *sets[2];
    bool changed[2];
    const struct id *ids; /* Distinct. NULL if whole sets were replaced. */
    size_t id_count;
};

enum watch_result {
    WATCH_FOUND,
    WATCH_UNFINISHED, /* The budget ran out. It may be asked again. */
    WATCH_OVERFLOWED, /* Too many pairs. */
    WATCH_OUT_OF_MEMORY
};

/* Works out watch->events, sorted, without changing which pairs are in. */
enum watch_result watch_find_events(struct watch *watch, const struct watch_update *update,
                                    struct budget *budget);

/* Sets the error for one of the last two results. */
void watch_explain(const struct watch *watch, enum watch_result result, struct error *error);

/* Makes the events so, while the sets are still as they were. Exits if memory runs out. */
void watch_commit(struct watch *watch);

void watch_free(struct watch *watch);

#endif
