/* The inside of the store that nodes share. docs/storage.md describes the tables. */
#ifndef STORE_POSTGRES_H
#define STORE_POSTGRES_H

#include "store/log_entry.h"
#include "store/postgres_wire.h"
#include "store/store.h"

#define POSTGRES_FORMAT 1

/* Each is held to the end of a transaction. The numbers are "hgrd", and 1 or 2. */
#define LOCK_ORDER "SELECT pg_advisory_xact_lock(1751609956, 1)"
#define LOCK_MAINTENANCE "SELECT pg_advisory_xact_lock(1751609956, 2)"

/* The rows of the set whose number is $1. */
#define OF_SET "key > int8send($1::int8) AND key < int8send($1::int8 + 1)"

#define BODY_COLUMNS 9

/* A point in the order of all writes. */
struct log_position {
    uint64_t number;
    uint64_t bytes; /* Of all entries so far. */
    uint64_t
        mark; /* Random, so that a history that was lost is not taken for the one that followed. */
};

struct postgres {
    struct store base;
    struct wire wire;
    size_t log_bytes;
    int nudges;                /* An eventfd. */
    struct log_position place; /* How far this node has read. */
    bool caught_up;            /* The last call did only that, and got to the end. */
    bool warned_of_identity;
    time_t swept_at;
    struct record_reader reader;
    struct buffer entry, record, columns[BODY_COLUMNS]; /* Scratch. */
};

static inline struct postgres *postgres_of(struct store *base)
{
    return CONTAINER_OF(base, struct postgres, base);
}

static inline bool postgres_failed(const struct postgres *store)
{
    return store_has_failed(&store->base);
}

/* Forgets the last failure, and connects if need be. */
void postgres_connect(struct postgres *store);

/* Those of struct store_kind. */
bool postgres_load(struct store *base, set_taker *take, void *context);
bool postgres_write(struct store *base, const struct list *commits);
bool postgres_sweep(struct store *base, const struct list *commits);
bool postgres_follow(struct store *base, bool patiently);

/* The end of the order, and the database's time. */
struct log_position postgres_head(struct postgres *store, double *now);

/* Turns the log up to about that many bytes into log entries. False if it does not go on from here.
 */
bool postgres_read_log(struct postgres *store, struct log_position head, uint64_t most);

/* Outside a transaction: reads a stretch of the log, or else every set. */
void postgres_catch_up(struct postgres *store);

void postgres_advance(struct postgres *store, struct log_position place);

/* Writes the next chunk of a new set's rows, and packs them into the entry. */
void postgres_add_chunk(struct postgres *store, struct commit *commit);

/* Likewise for a change of bodies. False if it changes nothing, or the commit's error is set. */
bool postgres_change_bodies(struct postgres *store, uint64_t set, const struct space *space,
                            const struct commit *commit);

#endif
