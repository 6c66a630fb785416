/* Reading every set at the start. */
#include "base/log.h"
#include "store/record.h"
#include "store/sqlite.h"

enum {
    SET_SOUND,
    SET_NUMBER,
    SET_NAME,
    SET_SPACE,
    SET_CELL_SIZE
};

static const char list_sets[] =
    "SELECT seal = " SET_SEAL ", number, name, space, cell_size FROM sets";

enum {
    BODY_SOUND,
    BODY_X,
    BODY_Y,
    BODY_ANGLE,
    BODY_TTL,
    BODY_DEADLINE,
    BODY_RECORD
};

#define LIST_BODIES(table)                                                                         \
    "SELECT body.seal = " BODY_SEAL " AND records.seal = seal(bytes), x, y, angle, ttl, deadline," \
    " bytes FROM " table " AS body LEFT JOIN records ON number = record WHERE set_number = ?1"

static const char list_bodies[] = LIST_BODIES("bodies");

/* The same as they were before a long move that was cut short. The next write undoes it on disk. */
static const char list_unmoved_bodies[] = LIST_BODIES("unmoved") " UNION ALL " LIST_BODIES(
    "bodies") " AND NOT EXISTS (SELECT 1 FROM unmoved WHERE set_number = ?1 AND id = body.id)";

/* Rows that no set's listing would meet. */
static const char count_strays[] = "SELECT (SELECT count(*) FROM bodies) + (SELECT count(*) FROM "
                                   "records) - 2 * (SELECT count(*) FROM "
                                   "sets JOIN bodies ON set_number = number)";

struct loader {
    struct sqlite *store;
    sqlite3_stmt *sets, *bodies;
    struct record_reader reader;
    struct error error;
};

static struct text column_text(sqlite3_stmt *row, int column)
{
    const char *bytes = sqlite3_column_blob(row, column);
    return (struct text){bytes ? bytes : "", (size_t)sqlite3_column_bytes(row, column)};
}

static bool load_body(struct loader *loader, struct set *set)
{
    sqlite3_stmt *row = loader->bodies;
    if (!sqlite3_column_int(row, BODY_SOUND))
        return error_set(&loader->error, STATUS_STORAGE, "its checksum is wrong");
    const struct row read = {
        {sqlite3_column_double(row, BODY_X), sqlite3_column_double(row, BODY_Y)},
        sqlite3_column_double(row, BODY_ANGLE),
        sqlite3_column_double(row, BODY_TTL),
        sqlite3_column_double(row, BODY_DEADLINE),
        column_text(row, BODY_RECORD)};
    return record_restore(&loader->reader, &read, set, &loader->error);
}

static bool has_ended(struct loader *loader, int stepped)
{
    return stepped == SQLITE_DONE ||
           sqlite_explain(loader->store->db, "reading it failed", &loader->error);
}

static bool load_bodies(struct loader *loader, struct set *set)
{
    sqlite3_reset(loader->bodies);
    sqlite3_bind_int64(loader->bodies, 1, sqlite3_column_int64(loader->sets, SET_NUMBER));
    int stepped;
    while ((stepped = sqlite3_step(loader->bodies)) == SQLITE_ROW) {
        if (!load_body(loader, set))
            return error_locate(&loader->error, "row %zu", set->table.count + 1);
    }
    return has_ended(loader, stepped);
}

static bool load_set(struct loader *loader, set_taker *take, void *context)
{
    sqlite3_stmt *row = loader->sets;
    if (!sqlite3_column_int(row, SET_SOUND))
        return error_set(&loader->error, STATUS_STORAGE, "the checksum of a set's row is wrong");
    struct text name = column_text(row, SET_NAME);
    if (name.size == 0)
        return true;
    struct set *set = set_new(record_space(column_text(row, SET_SPACE)), KEEP_DISK,
                              sqlite3_column_double(row, SET_CELL_SIZE));
    if (!set)
        return error_no_memory(&loader->error);
    if (load_bodies(loader, set) && (take(context, name, set) || error_no_memory(&loader->error)))
        return true;
    set_free(set);
    return error_locate(&loader->error, "set %s", text_quote(name).text);
}

static bool load_sets(struct loader *loader, set_taker *take, void *context)
{
    int stepped;
    bool loaded = true;
    while (loaded && (stepped = sqlite3_step(loader->sets)) == SQLITE_ROW)
        loaded = load_set(loader, take, context);
    if (loaded && has_ended(loader, stepped))
        return true;
    if (loader->error.status != STATUS_NO_MEMORY)
        return sqlite_refuse(loader->store, loader->error.message);
    log_error("there is not enough memory for the stored sets");
    return false;
}

/* If the query's one answer is another, that or else `damage` says what is wrong. */
static bool answers(struct sqlite *store, const char *sql, const char *sound, const char *damage)
{
    sqlite3_stmt *query = NULL;
    bool asked = sqlite3_prepare_v2(store->db, sql, -1, &query, NULL) == SQLITE_OK &&
                 sqlite3_step(query) == SQLITE_ROW;
    const char *answer = asked ? (const char *)sqlite3_column_text(query, 0) : NULL;
    bool right = answer && strcmp(answer, sound) == 0;
    if (!right)
        sqlite_refuse(store, answer && damage ? damage : answer);
    sqlite3_finalize(query);
    return right;
}

bool sqlite_load(struct store *base, set_taker *take, void *context)
{
    struct sqlite *store = sqlite_of(base);
    struct loader loader = {.store = store};
    const char *listing = store->may_be_mid_move ? list_unmoved_bodies : list_bodies;
    sqlite3_exec(store->db, "PRAGMA cache_size = -16384 /* KiB */", NULL, NULL, NULL);
    if (!answers(store, "PRAGMA integrity_check(1)", "ok", NULL) ||
        !answers(store, count_strays, "0", "its tables do not have the same bodies") ||
        !record_reader_init(&loader.reader))
        return false;
    bool prepared = sqlite3_prepare_v2(store->db, list_sets, -1, &loader.sets, NULL) == SQLITE_OK &&
                    sqlite3_prepare_v2(store->db, listing, -1, &loader.bodies, NULL) == SQLITE_OK;
    bool loaded = prepared ? load_sets(&loader, take, context) : sqlite_refuse(store, NULL);
    sqlite3_finalize(loader.sets);
    sqlite3_finalize(loader.bodies);
    record_reader_free(&loader.reader);
    return loaded && sqlite_ready(store);
}
