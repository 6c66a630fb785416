/* The inside of the store in a data folder. docs/storage.md describes the format. */
#ifndef STORE_SQLITE_H
#define STORE_SQLITE_H

#include <sqlite3.h>

#include "store/folder.h"
#include "store/store.h"

#define PAGE_BYTES 4096
#define BUSY_MS 2000 /* How long to wait for another program's lock. */

/* What each row's `seal` is the checksum of. */
#define SET_SEAL "seal(number, space, cell_size, name)"
#define BODY_SEAL "seal(set_number, id, x, y, angle, ttl, deadline, south, north, record)"

enum statement {
    SQL_BEGIN,
    SQL_COMMIT,
    SQL_COUNT_TRANSACTION,
    SQL_PAGES,
    SQL_FREE_PAGES,
    SQL_FIND_SET,
    SQL_ADD_SET,
    SQL_NAME_SET,
    SQL_ADD_RECORD,
    SQL_DELETE_RECORD,
    SQL_PUT_BODY,
    SQL_MOVE_BODY,
    SQL_DELETE_BODY,
    SQL_FIND_REACH,
    SQL_FIND_GARBAGE,
    SQL_SWEEP_RECORDS,
    SQL_SWEEP_BODIES,
    SQL_SWEEP_SET,
    SQL_COUNT
};

struct sqlite {
    struct store base;
    struct folder folder;
    sqlite3 *db;
    sqlite3_stmt *statements[SQL_COUNT];
    struct buffer record;
    int64_t pages; /* When this transaction began. */
    int count_file;
    bool restored; /* The file is new, or a backup. */
    unsigned sweep_failures;
};

static inline struct sqlite *sqlite_of(const struct store *base)
{
    return CONTAINER_OF(base, struct sqlite, base);
}

/* Those of struct store_kind. */
bool sqlite_load(struct store *base, set_taker *take, void *context);
bool sqlite_write(struct store *base, const struct list *commits);
bool sqlite_has_room(struct store *base);
bool sqlite_sweep(struct store *base, const struct list *commits);
void sqlite_backup_path(const struct store *base, struct text name, struct buffer *path);
bool sqlite_backup(const struct store *base, const char *path, const atomic_bool *stop,
                   struct error *error);

/* Sets a `storage` error from the connection's last failure, after `what`. Returns false. */
bool sqlite_explain(sqlite3 *db, const char *what, struct error *error);

/* Logs why the database cannot be used, and what to do. With no `damage`, it asks SQLite. */
bool sqlite_refuse(struct sqlite *store, const char *damage);

/* Once all has been read: readies the database for writes. False, having logged why. */
bool sqlite_ready(struct sqlite *store);

/* Notes outside the database how many transactions it has, so that a start can tell if some are
 * gone. */
void sqlite_note_count(const struct sqlite *store, int64_t count);

bool sqlite_prepare_writes(struct sqlite *store);

#endif
