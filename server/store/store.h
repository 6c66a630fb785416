/* The sets that are kept on disk. Every call may block. One thread at a time, but as noted. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "proto/buffer.h"
#include "store/commit.h"

/* What one transaction writes of a whole set, so that other writes wait only briefly. */
#define CHUNK_ROWS 4096
#define CHUNK_BYTES ((size_t)4 << 20)

struct store;

/* Takes the set. False if out of memory. */
typedef bool set_taker(void *context, struct text name, struct set *set);

struct store_kind {
    const char *title;

    /* Once, before any write. False, having logged what to do and changed nothing, if it cannot. */
    bool (*load)(struct store *store, set_taker *take, void *context);

    /*
     * Takes the commits through one durable transaction, in order. Each then has `ended`, with its
     * error set if it was refused, or is to be given again. False if the store failed.
     */
    bool (*write)(struct store *store, const struct list *commits);

    /* After a write that went through: whether a larger one would have, too. May be NULL. */
    bool (*has_room)(struct store *store);

    /* Deletes some rows of sets that are gone, but not these commits'. True if there may be more.
     */
    bool (*sweep)(struct store *store, const struct list *commits);

    /* Any thread. Appends the path that a backup of that name has, and a NUL. Both may be NULL. */
    void (*backup_path)(const struct store *store, struct text name, struct buffer *path);

    /* Beside the other calls, but one backup at a time. Gives up once `stop` is set. */
    bool (*backup)(const struct store *store, const char *path, const atomic_bool *stop,
                   struct error *error);

    /*
     * Only in a store that other nodes share. Reads their log entries, after waiting a moment for
     * some if `patiently`. Nudging, from any thread, ends that wait. False if the store failed.
     */
    bool (*follow)(struct store *store, bool patiently);
    void (*nudge)(struct store *store);

    void (*close)(struct store *store);
};

struct store {
    const struct store_kind *kind;
    struct error failure; /* The first in this call. Later statements then do nothing. */
    size_t sweep_owed;    /* Rows of whole sets written since the last sweep. */

    /* The rest is for a shared store. The caller takes the log entries after each write or follow.
     */
    struct list log; /* Other nodes' changes, in order. They precede the commits that ended. */
    bool reloaded;   /* The entries replace every set; those that it does not name are gone. */
    bool sweep_due;  /* It is time to sweep. */
    uint64_t read,
        end; /* Places in the order of all writes: of the log entries, and of the last known. */
};

static inline bool store_is_shared(const struct store *store)
{
    return store->kind->follow != NULL;
}

static inline bool store_has_failed(const struct store *store)
{
    return store->failure.status != STATUS_OK;
}

/* NULL is ignored. */
static inline void store_close(struct store *store)
{
    if (store)
        store->kind->close(store);
}

/* Makes the folder if need be, and locks it. NULL, having logged what to do, if it cannot. */
struct store *store_open_sqlite(const char *folder);

bool store_sqlite_exists(const char *folder);

struct postgres_options {
    const char *conninfo, *file; /* One of them. */
    size_t timeout_seconds, log_bytes;
};

/* Makes the schema if need be. Likewise NULL. */
struct store *store_open_postgres(const struct postgres_options *options);

#endif
