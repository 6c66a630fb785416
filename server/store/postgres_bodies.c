/* The rows of bodies, some thousands to a statement. What is written is packed into the entry too.
 */
#include <endian.h>

#include "store/postgres.h"

#define MOST_ENTRY_BYTES ((size_t)900 << 20) /* PostgreSQL takes a gigabyte. */

/* `key = ANY` keeps each statement to its own rows, whichever way it is joined. */
static const char put_sql[] =
    "INSERT INTO bodies SELECT DISTINCT ON (key) key, x, y, angle, ttl, deadline, south, north, "
    "record"
    " FROM unnest($1::bytea[], $2::float8[], $3::float8[], $4::float8[], $5::float8[],"
    " $6::float8[], $7::float8[], $8::float8[], $9::bytea[]) WITH ORDINALITY"
    " AS given (key, x, y, angle, ttl, deadline, south, north, record, turn)"
    " ORDER BY key, turn DESC ON CONFLICT (key) DO UPDATE"
    " SET x = excluded.x, y = excluded.y, angle = excluded.angle, ttl = excluded.ttl,"
    " deadline = excluded.deadline, south = excluded.south, north = excluded.north,"
    " record = excluded.record";

static const char move_sql[] =
    "UPDATE bodies SET x = last.x, y = last.y, angle = coalesce(last.angle, bodies.angle),"
    " deadline = $5::float8 + ttl FROM (SELECT key, (array_agg(x ORDER BY turn DESC))[1] AS x,"
    " (array_agg(y ORDER BY turn DESC))[1] AS y,"
    " (array_agg(angle ORDER BY turn DESC) FILTER (WHERE angle IS NOT NULL))[1] AS angle"
    " FROM unnest($1::bytea[], $2::float8[], $3::float8[], $4::float8[]) WITH ORDINALITY"
    " AS given (key, x, y, angle, turn) GROUP BY key) AS last"
    " WHERE bodies.key = last.key AND bodies.key = ANY ($1)";

static const char reach_sql[] =
    "SELECT south, north FROM unnest($1::bytea[]) WITH ORDINALITY AS given (key, turn)"
    " LEFT JOIN bodies ON bodies.key = given.key AND bodies.key = ANY ($1) ORDER BY turn";

static const char delete_sql[] = "DELETE FROM bodies WHERE key = ANY ($1::bytea[])";

static const char expire_sql[] =
    "DELETE FROM bodies WHERE key = ANY ($1::bytea[]) AND ttl > 0 AND deadline <= $2::float8";

static void begin_columns(struct postgres *store)
{
    for (size_t i = 0; i < BODY_COLUMNS; i++)
        column_begin(&store->columns[i], i > 0 && i < BODY_COLUMNS - 1);
}

static struct values first_columns(struct postgres *store, size_t count)
{
    struct values values = {0};
    for (size_t i = 0; i < count; i++) {
        values_bytes(&values, buffer_text(&store->columns[i]));
        if (store->columns[i].failure || store->record.failure || store->entry.failure)
            error_no_memory(&store->base.failure);
    }
    if (store->entry.size > MOST_ENTRY_BYTES)
        error_set(&store->base.failure, STATUS_STORAGE,
                  "a write to the database may take at most %zu bytes", MOST_ENTRY_BYTES);
    return values;
}

/* Keys sort by set, and then as ids do. */
static void add_key(struct postgres *store, uint64_t set, const struct id *id)
{
    const uint64_t words[] = {htobe64(set), htobe64(id->number)};
    struct text rest =
        id->numeric ? (struct text){(const char *)&words[1], sizeof *words} : id->text;
    char key[sizeof *words + 1 + MAX_NAME_BYTES];
    memcpy(key, words, sizeof *words);
    key[sizeof *words] = (char)!id->numeric;
    memcpy(key + sizeof *words + 1, rest.bytes, rest.size);
    column_bytes(&store->columns[0], (struct text){key, sizeof *words + 1 + rest.size});
}

static void add_body(struct postgres *store, uint64_t set, const struct body *body, double deadline)
{
    struct id id = body_id(body);
    struct latitudes reach = latitudes_of(body_solid(body).shape);
    store->record.size = 0;
    record_pack(&store->record, body);
    const struct row row = {body->pose.position, body->angle, body->ttl, deadline,
                            buffer_text(&store->record)};
    const double numbers[] = {row.position.x, row.position.y, row.angle,  row.ttl,
                              deadline,       reach.south,    reach.north};
    add_key(store, set, &id);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        column_double(&store->columns[1 + i], numbers[i]);
    column_bytes(&store->columns[BODY_COLUMNS - 1], row.record);
    log_entry_pack_row(&store->entry, &row);
}

static bool has_room(const struct postgres *store, size_t rows)
{
    return rows < CHUNK_ROWS && store->columns[BODY_COLUMNS - 1].size < CHUNK_BYTES;
}

void postgres_add_chunk(struct postgres *store, struct commit *commit)
{
    size_t rows = 0;
    begin_columns(store);
    for (; commit->written < commit->count && has_room(store, rows); rows++) {
        const struct body *body = commit->bodies[commit->written++];
        add_body(store, (uint64_t)commit->number, body, set_deadline(commit->set, body));
    }
    struct values values = first_columns(store, BODY_COLUMNS);
    wire_change(&store->wire, put_sql, &values);
    store->base.sweep_owed += rows;
}

static void add_move(struct postgres *store, uint64_t set, const struct move *move)
{
    add_key(store, set, &move->id);
    column_double(&store->columns[1], move->position.x);
    column_double(&store->columns[2], move->position.y);
    if (move->turns)
        column_double(&store->columns[3], move->angle);
    else
        column_bytes(&store->columns[3], (struct text){0});
    log_entry_pack_move(&store->entry, move);
}

static void add_item(struct postgres *store, uint64_t set, const struct change *change,
                     size_t index)
{
    if (change->kind == CHANGE_PUT) {
        add_body(store, set, change->bodies[index], change->now + change->bodies[index]->ttl);
    } else if (change->kind == CHANGE_MOVE) {
        struct move move = moves_at(&change->moves, index);
        add_move(store, set, &move);
    } else {
        struct id id = change_id(change, index);
        add_key(store, set, &id);
        log_entry_pack_id(&store->entry, &id);
    }
}

/* Returns how many rows that changed. */
static size_t write_items(struct postgres *store, const struct change *change)
{
    enum change_kind kind = change->kind;
    struct values values = first_columns(store, kind == CHANGE_PUT    ? BODY_COLUMNS
                                                : kind == CHANGE_MOVE ? 4
                                                                      : 1);
    if (kind == CHANGE_MOVE || kind == CHANGE_EXPIRE)
        values_double(&values, change->now);
    return wire_change(&store->wire,
                       kind == CHANGE_PUT      ? put_sql
                       : kind == CHANGE_MOVE   ? move_sql
                       : kind == CHANGE_EXPIRE ? expire_sql
                                               : delete_sql,
                       &values);
}

/* It is asked about each move in turn, and so can read ahead. */
struct reaches {
    struct postgres *store;
    uint64_t set;
    const struct moves *moves;
    size_t asked;
    PGresult *rows;
};

static bool find_reach(void *context, const struct id *id, struct latitudes *reach)
{
    struct reaches *reaches = context;
    struct postgres *store = reaches->store;
    size_t index = reaches->asked++;
    int row = (int)(index % CHUNK_ROWS);
    (void)id;
    if (row == 0) {
        begin_columns(store);
        for (size_t i = index; i < reaches->moves->count && i < index + CHUNK_ROWS; i++) {
            struct move move = moves_at(reaches->moves, i);
            add_key(store, reaches->set, &move.id);
        }
        struct values values = first_columns(store, 1);
        PQclear(reaches->rows);
        reaches->rows = wire_ask(&store->wire, reach_sql, &values);
    }
    *reach =
        (struct latitudes){cell_double(reaches->rows, row, 0), cell_double(reaches->rows, row, 1)};
    return reaches->rows && !PQgetisnull(reaches->rows, row, 0);
}

bool postgres_change_bodies(struct postgres *store, uint64_t set, const struct space *space,
                            const struct commit *commit)
{
    const struct change *change = commit->change;
    size_t count = change->count + change->moves.count;
    size_t changed = 0;
    struct reaches reaches = {store, set, .moves = &change->moves};
    bool admitted = moves_validate(&change->moves, space, find_reach, &reaches, commit->error);
    PQclear(reaches.rows);
    log_entry_pack_header(&store->entry,
                          &(struct entry_header){change->kind, commit->from, .space = space,
                                                 .now = change->now, .count = count});
    for (size_t done = 0; admitted && done < count && !postgres_failed(store);) {
        begin_columns(store);
        for (size_t rows = 0; done < count && has_room(store, rows); rows++)
            add_item(store, set, change, done++);
        changed += write_items(store, change);
    }
    return changed > 0;
}
