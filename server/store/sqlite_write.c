/* Transactions: commits, and sweeping up after the sets that are gone. */
#include <sys/stat.h>
#include <unistd.h>

#include "store/record.h"
#include "store/sqlite.h"

#define USUAL_LOG_BYTES ((uint64_t)4 << 20) /* At which SQLite empties it by itself. */
#define ROOMY_BYTES ((int64_t)1 << 20)
#define MOST_SWEEP_FAILURES 4
#define KEPT_SCRATCH ((size_t)1 << 20)

/* ?1 is always a set's number, and ?2 a body's id. */
#define THE_BODY "bodies WHERE set_number = ?1 AND id = ?2"
#define IF_DUE " AND (?3 IS NULL OR deadline <= ?3)"
#define SOME_BODIES "bodies WHERE set_number = ?1 ORDER BY id LIMIT ?2"

static const char *const sql[SQL_COUNT] = {
    [SQL_BEGIN] = "BEGIN IMMEDIATE",
    [SQL_COMMIT] = "COMMIT",
    [SQL_COUNT_TRANSACTION] =
        "UPDATE progress SET transactions = transactions + 1 RETURNING transactions",
    [SQL_PAGES] = "PRAGMA page_count",
    [SQL_FREE_PAGES] = "PRAGMA freelist_count",
    [SQL_FIND_SET] = "SELECT number FROM sets WHERE name = ?1",
    [SQL_ADD_SET] = "INSERT INTO sets (space, cell_size) VALUES (?1, ?2)",
    [SQL_NAME_SET] =
        "UPDATE sets SET name = ?2, seal = seal(number, space, cell_size, ?2) WHERE number = ?1",
    [SQL_ADD_RECORD] = "INSERT INTO records (seal, bytes) VALUES (seal(?1), ?1)",
    [SQL_DELETE_RECORD] =
        "DELETE FROM records WHERE number = (SELECT record FROM " THE_BODY IF_DUE ")",
    [SQL_PUT_BODY] = "REPLACE INTO bodies VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10,"
                     " seal(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10))",
    [SQL_MOVE_BODY] =
        "UPDATE bodies SET x = ?3, y = ?4, angle = ifnull(?5, angle), deadline = ?6 + ttl,"
        " seal = seal(?1, ?2, ?3, ?4, ifnull(?5, angle), ttl, ?6 + ttl, south, north, record)"
        " WHERE set_number = ?1 AND id = ?2",
    [SQL_DELETE_BODY] = "DELETE FROM " THE_BODY IF_DUE,
    [SQL_FIND_REACH] = "SELECT south, north FROM " THE_BODY,
    [SQL_FIND_GARBAGE] =
        "SELECT number FROM sets WHERE name IS NULL AND number > ?1 ORDER BY number",
    [SQL_SWEEP_RECORDS] =
        "DELETE FROM records WHERE number IN (SELECT record FROM " SOME_BODIES ")",
    [SQL_SWEEP_BODIES] =
        "DELETE FROM bodies WHERE set_number = ?1 AND id IN (SELECT id FROM " SOME_BODIES ")",
    [SQL_SWEEP_SET] = "DELETE FROM sets WHERE number = ?1",
};

bool sqlite_prepare_writes(struct sqlite *store)
{
    for (size_t i = 0; i < SQL_COUNT; i++) {
        if (sqlite3_prepare_v2(store->db, sql[i], -1, &store->statements[i], NULL) != SQLITE_OK)
            return false;
    }
    return true;
}

static bool has_failed(const struct sqlite *store)
{
    return store_has_failed(&store->base);
}

/* True if there is a row to read. The statement must then be finished. */
static bool step(struct sqlite *store, sqlite3_stmt *statement)
{
    int stepped = has_failed(store) ? SQLITE_DONE : sqlite3_step(statement);
    if (stepped != SQLITE_ROW && stepped != SQLITE_DONE)
        sqlite_explain(store->db, "cannot write to the data folder", &store->base.failure);
    return stepped == SQLITE_ROW;
}

static void finish(sqlite3_stmt *statement)
{
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}

/* Returns the number that it selects, or 0. */
static int64_t run(struct sqlite *store, sqlite3_stmt *statement)
{
    int64_t number = step(store, statement) ? sqlite3_column_int64(statement, 0) : 0;
    finish(statement);
    return number;
}

static sqlite3_stmt *for_set(struct sqlite *store, enum statement which, int64_t number)
{
    sqlite3_bind_int64(store->statements[which], 1, number);
    return store->statements[which];
}

static void bind_text(sqlite3_stmt *statement, int place, struct text text)
{
    sqlite3_bind_text(statement, place, text.bytes, (int)text.size, SQLITE_STATIC);
}

static sqlite3_stmt *for_body(struct sqlite *store, enum statement which, int64_t set,
                              const struct id *id)
{
    sqlite3_stmt *statement = for_set(store, which, set);
    if (id->numeric)
        sqlite3_bind_int64(statement, 2, (int64_t)id->number);
    else
        bind_text(statement, 2, id->text);
    return statement;
}

/* 0 if there is none. */
static int64_t find_set(struct sqlite *store, struct text name)
{
    bind_text(store->statements[SQL_FIND_SET], 1, name);
    return run(store, store->statements[SQL_FIND_SET]);
}

/* With no name, it is left to be swept. */
static void name_set(struct sqlite *store, int64_t number, const struct text *name)
{
    sqlite3_stmt *statement = for_set(store, SQL_NAME_SET, number);
    if (name)
        bind_text(statement, 2, *name);
    run(store, statement);
}

static void add_body(struct sqlite *store, int64_t set, const struct body *body, double deadline)
{
    buffer_rewind(&store->record, 0);
    record_pack(&store->record, body);
    sqlite3_stmt *statement = store->statements[SQL_ADD_RECORD];
    if (store->record.failure)
        error_no_memory(&store->base.failure);
    else if (sqlite3_bind_blob64(statement, 1, store->record.data, store->record.size,
                                 SQLITE_STATIC) != SQLITE_OK)
        sqlite_explain(store->db, "cannot store a body", &store->base.failure);
    run(store, statement);

    struct id id = body_id(body);
    struct latitudes reach = latitudes_of(body_solid(body).shape);
    statement = for_body(store, SQL_PUT_BODY, set, &id);
    sqlite3_bind_double(statement, 3, body->pose.position.x);
    sqlite3_bind_double(statement, 4, body->pose.position.y);
    sqlite3_bind_double(statement, 5, body->angle);
    if (body->ttl > 0) {
        sqlite3_bind_double(statement, 6, body->ttl);
        sqlite3_bind_double(statement, 7, deadline);
    }
    if (reach.south != 0 || reach.north != 0) {
        sqlite3_bind_double(statement, 8, reach.south);
        sqlite3_bind_double(statement, 9, reach.north);
    }
    sqlite3_bind_int64(statement, 10, sqlite3_last_insert_rowid(store->db));
    run(store, statement);
}

/* If `due_by` is given, only if the body's time is up by then. */
static void delete_body(struct sqlite *store, int64_t set, struct id id, const double *due_by)
{
    const enum statement steps[] = {SQL_DELETE_RECORD, SQL_DELETE_BODY};
    for (size_t i = 0; i < 2; i++) {
        sqlite3_stmt *statement = for_body(store, steps[i], set, &id);
        if (due_by)
            sqlite3_bind_double(statement, 3, *due_by);
        run(store, statement);
    }
}

struct stored_set {
    struct sqlite *store;
    int64_t number;
};

static bool find_reach(void *context, const struct id *id, struct latitudes *reach)
{
    const struct stored_set *set = context;
    sqlite3_stmt *query = for_body(set->store, SQL_FIND_REACH, set->number, id);
    bool found = step(set->store, query);
    if (found)
        *reach =
            (struct latitudes){sqlite3_column_double(query, 0), sqlite3_column_double(query, 1)};
    finish(query);
    return found;
}

/* They are checked here, as a put that is committed but not yet applied may have changed a shape.
 */
static void move_bodies(struct sqlite *store, int64_t set, const struct commit *commit)
{
    const struct moves *moves = &commit->change->moves;
    if (!moves_validate(moves, commit->set->space, find_reach, &(struct stored_set){store, set},
                        commit->error))
        return;
    for (size_t i = 0; i < moves->count && !has_failed(store); i++) {
        struct move move = moves_at(moves, i);
        sqlite3_stmt *statement = for_body(store, SQL_MOVE_BODY, set, &move.id);
        sqlite3_bind_double(statement, 3, move.position.x);
        sqlite3_bind_double(statement, 4, move.position.y);
        if (move.turns)
            sqlite3_bind_double(statement, 5, move.angle);
        sqlite3_bind_double(statement, 6, commit->change->now);
        run(store, statement);
    }
}

/* Of a set that the server holds as stored. 0, with the failure set, if it is not. */
static int64_t need_set(struct sqlite *store, struct text name)
{
    int64_t number = find_set(store, name);
    if (number == 0 && !has_failed(store))
        error_set(&store->base.failure, STATUS_STORAGE,
                  "another program took set %s out of the database", text_quote(name).text);
    return number;
}

static void change_bodies(struct sqlite *store, const struct commit *commit)
{
    const struct change *change = commit->change;
    int64_t set = need_set(store, commit->from);
    if (change->kind == CHANGE_MOVE)
        move_bodies(store, set, commit);
    for (size_t i = 0; i < change->count && !has_failed(store); i++) {
        const struct body *body = change->bodies[i];
        struct id id = change_id(change, i);
        if (body && change->kind == CHANGE_PUT) {
            run(store, for_body(store, SQL_DELETE_RECORD, set, &id));
            add_body(store, set, body, change->now + body->ttl);
        } else {
            delete_body(store, set, id, change->kind == CHANGE_EXPIRE ? &change->now : NULL);
        }
    }
}

/* Writes the next chunk under a number that has no name yet. True if that was the last. */
static bool stage(struct sqlite *store, struct commit *commit)
{
    const struct set *set = commit->set;
    if (commit->number == 0) {
        sqlite3_stmt *statement = store->statements[SQL_ADD_SET];
        bind_text(statement, 1, text_of(set->space->name));
        sqlite3_bind_double(statement, 2, set->cell_hint);
        run(store, statement);
        commit->number = sqlite3_last_insert_rowid(store->db);
        name_set(store, commit->number, NULL);
    }
    size_t rows = 0;
    for (size_t bytes = 0;
         commit->written < commit->count && rows < CHUNK_ROWS && bytes < CHUNK_BYTES; rows++) {
        const struct body *body = commit->bodies[commit->written++];
        add_body(store, commit->number, body, set_deadline(set, body));
        bytes += store->record.size;
    }
    store->base.sweep_owed += rows + 1;
    return commit->written == commit->count;
}

static void write_commit(struct sqlite *store, struct commit *commit)
{
    commit->ended = commit->kind != COMMIT_PUBLISH || (stage(store, commit) && !commit->held);
    if (commit->kind == COMMIT_BODIES)
        change_bodies(store, commit);
    if (commit->kind == COMMIT_BODIES || !commit->ended)
        return;
    name_set(store, find_set(store, commit->to), NULL);
    if (commit->kind == COMMIT_DROP)
        name_set(store, find_set(store, commit->from), NULL);
    else
        name_set(store,
                 commit->kind == COMMIT_PUBLISH ? commit->number : need_set(store, commit->from),
                 &commit->to);
}

static void begin(struct sqlite *store)
{
    int moved = 0;
    store->base.failure.status = STATUS_OK;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved || access(folder_path(&store->folder, LOG_FILE).text, F_OK) != 0)
        error_set(&store->base.failure, STATUS_STORAGE,
                  "%s was moved or deleted while the server ran", moved ? DATABASE_FILE : LOG_FILE);
    run(store, store->statements[SQL_BEGIN]);
    store->pages = run(store, store->statements[SQL_PAGES]);
}

/*
 * New pages go to the log, and later into the file. Without room for that the log could never be
 * emptied, and then not even a delete would go through.
 */
static void check_room(struct sqlite *store)
{
    struct stat file;
    int64_t pages = run(store, store->statements[SQL_PAGES]);
    if (pages <= store->pages || stat(folder_path(&store->folder, DATABASE_FILE).text, &file) != 0)
        return;
    int64_t bytes = (2 * pages - store->pages) * PAGE_BYTES - file.st_size;
    if (!folder_has_room(&store->folder, bytes > 0 ? (uint64_t)bytes : 0))
        error_set(&store->base.failure, STATUS_STORAGE,
                  "cannot write to the data folder: the disk is full, but for the room that "
                  "deletes need");
}

/*
 * If only its sync failed, a transaction lies whole in the log, where a restart would find it.
 * So a harmless one is written over it. The checkpoint then gives the log's room back.
 */
static void take_back(struct sqlite *store)
{
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    sqlite3_busy_timeout(store->db, 0);
    sqlite3_exec(store->db, "UPDATE progress SET transactions = transactions + 2", NULL, NULL,
                 NULL);
    sqlite3_wal_checkpoint_v2(store->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(store->db, BUSY_MS);
}

static bool end(struct sqlite *store)
{
    check_room(store);
    run(store, store->statements[SQL_COMMIT]);
    if (has_failed(store))
        take_back(store);
    else if (!folder_has_room(&store->folder, USUAL_LOG_BYTES))
        sqlite3_wal_checkpoint_v2(store->db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    if (store->record.capacity > KEPT_SCRATCH)
        buffer_free(&store->record);
    return !has_failed(store);
}

bool sqlite_has_room(struct store *base)
{
    struct sqlite *store = sqlite_of(base);
    return folder_has_room(&store->folder, ROOMY_BYTES) ||
           run(store, store->statements[SQL_FREE_PAGES]) * PAGE_BYTES >= ROOMY_BYTES;
}

bool sqlite_write(struct store *base, const struct list *commits)
{
    struct sqlite *store = sqlite_of(base);
    begin(store);
    int64_t count = run(store, store->statements[SQL_COUNT_TRANSACTION]);
    for (struct link *link = commits->first; link && !has_failed(store); link = link->next)
        write_commit(store, CONTAINER_OF(link, struct commit, link));
    if (end(store)) {
        sqlite_note_count(store, count);
        return true;
    }
    commits_fail(commits, &base->failure);
    return false;
}

static bool is_staged(const struct list *commits, int64_t number)
{
    const struct link *link = commits->first;
    while (link && CONTAINER_OF(link, struct commit, link)->number != number)
        link = link->next;
    return link != NULL;
}

/* Returns how many rows went, up to `most`. */
static int64_t sweep_set(struct sqlite *store, int64_t number, int64_t most)
{
    for (enum statement which = SQL_SWEEP_RECORDS; which <= SQL_SWEEP_BODIES; which++) {
        sqlite3_bind_int64(for_set(store, which, number), 2, most);
        run(store, store->statements[which]);
    }
    int64_t rows = sqlite3_changes(store->db);
    if (rows == most)
        return rows;
    run(store, for_set(store, SQL_SWEEP_SET, number));
    return rows + 1;
}

bool sqlite_sweep(struct store *base, const struct list *commits)
{
    struct sqlite *store = sqlite_of(base);
    /* More than was written meanwhile, so that sweeping keeps up with any number of loads. */
    int64_t left = CHUNK_ROWS + (int64_t)store->base.sweep_owed;
    /* On a full disk, fewer at a time may still fit the log. */
    left >>= 3 * store->sweep_failures;
    int64_t number = 0;
    begin(store);
    while (left > 0 && (number = run(store, for_set(store, SQL_FIND_GARBAGE, number))) != 0)
        left -= is_staged(commits, number) ? 0 : sweep_set(store, number, left);
    store->base.sweep_owed = 0;
    if (end(store)) {
        store->sweep_failures *= number != 0;
        return number != 0;
    }
    store->sweep_failures = (store->sweep_failures + 1) % MOST_SWEEP_FAILURES;
    return store->sweep_failures > 0;
}
