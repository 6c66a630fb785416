#include "store/fence_tables.h"

#include <endian.h>
#include <zlib.h>

#include "codec/body_wire.h"
#include "codec/id_wire.h"
#include "codec/watch_wire.h"
#include "proto/cursor.h"

/* A row holds events or pairs up to about this size. */
#define PART_BYTES ((size_t)64 << 10)
#define SEAL_BYTES sizeof(uint32_t)
#define MOST_READS_OF_PAIRS 3

const char fence_tables_schema[] =
    "CREATE TABLE fences (number int8 PRIMARY KEY, name bytea UNIQUE, definition bytea NOT NULL);"
    "CREATE TABLE events (fence int8, last_seq int8, first_seq int8 NOT NULL,"
    " stored float8 NOT NULL, packed bytea NOT NULL, PRIMARY KEY (fence, last_seq));"
    "CREATE TABLE pairs (fence int8, part int8, seq int8 NOT NULL, packed bytea NOT NULL,"
    " PRIMARY KEY (fence, part));";

static const struct sql list_fences = {
    "SELECT number, name,"
    " (SELECT first_seq FROM events WHERE fence = number ORDER BY last_seq LIMIT 1),"
    " (SELECT stored FROM events WHERE fence = number ORDER BY last_seq LIMIT 1),"
    " (SELECT last_seq FROM events WHERE fence = number ORDER BY last_seq DESC LIMIT 1),"
    " (SELECT seq FROM pairs WHERE fence = number ORDER BY part LIMIT 1),"
    " (SELECT part FROM pairs WHERE fence = number ORDER BY part DESC LIMIT 1)"
    " FROM fences WHERE name IS NOT NULL",
    "", "ibifiii"};
static const struct sql read_definition = {"SELECT definition FROM fences WHERE number = $1", "i",
                                           "b"};
static const struct sql add_fence = {"INSERT INTO fences VALUES ($1, $2, $3)", "ibb", ""};
static const struct sql unname_fence = {"UPDATE fences SET name = NULL WHERE number = $1", "i", ""};
static const struct sql add_events = {"INSERT INTO events VALUES ($1, $2, $3, $4, $5)", "iiifb",
                                      ""};
static const struct sql read_events = {
    "SELECT packed FROM events WHERE fence = $1 AND last_seq > $2 ORDER BY last_seq LIMIT 32", "ii",
    "b"};
static const struct sql add_pairs = {"INSERT INTO pairs VALUES ($1, $2, $3, $4)", "iiib", ""};
static const struct sql read_pairs = {
    "SELECT seq, packed FROM pairs WHERE fence = $1 ORDER BY part", "i", "ib"};
static const struct sql delete_pairs = {"DELETE FROM pairs WHERE fence = $1", "i", ""};

static void run(struct store *store, const struct sql *sql, const union sql_value *params)
{
    store->kind->query(store, sql, params, NULL, NULL);
}

static uint32_t seal_of(struct text bytes)
{
    return htole32((uint32_t)crc32(0, (const Bytef *)bytes.bytes, (uInt)bytes.size));
}

/* Runs an INSERT whose last parameter is these bytes, after their checksum. */
static void insert_sealed(struct store *store, const struct sql *sql, union sql_value *params,
                          struct text bytes)
{
    struct buffer sealed = {0};
    buffer_append(&sealed, &(uint32_t){seal_of(bytes)}, SEAL_BYTES);
    buffer_append(&sealed, bytes.bytes, bytes.size);
    if (sealed.failure)
        error_no_memory(&store->failure);
    params[strlen(sql->parameters) - 1].bytes = (struct text){sealed.data, sealed.size};
    run(store, sql, params);
    buffer_free(&sealed);
}

static bool damaged(struct store *store)
{
    return !store_has_failed(store) &&
           error_set(&store->failure, STATUS_STORAGE,
                     "the rows of a fence in %s are damaged; restore a backup, or unfence it",
                     store->kind->title);
}

/* What follows the checksum; nothing, if the store has failed or this makes it fail. */
static struct cursor unseal(struct store *store, struct text sealed)
{
    bool is_whole = sealed.size >= SEAL_BYTES;
    struct text bytes =
        is_whole ? (struct text){sealed.bytes + SEAL_BYTES, sealed.size - SEAL_BYTES} : sealed;
    if (!is_whole || memcmp(sealed.bytes, &(uint32_t){seal_of(bytes)}, SEAL_BYTES) != 0)
        damaged(store);
    return (struct cursor){bytes.bytes, bytes.bytes + (store_has_failed(store) ? 0 : bytes.size)};
}

struct lister {
    void (*visit)(void *context, const struct fence_row *row);
    void *context;
};

static void list_row(struct store *store, void *context, const union sql_value *values)
{
    const struct lister *lister = context;
    struct fence_row row = {.number = values[0].integer,
                            .name = values[1].bytes,
                            .first = (uint64_t)values[2].integer,
                            .oldest = values[3].real,
                            .last = (uint64_t)values[4].integer,
                            .checkpoint = (uint64_t)values[5].integer,
                            .checkpoint_parts = (uint64_t)values[6].integer};
    (void)store;
    row.last = row.last > row.checkpoint ? row.last : row.checkpoint;
    row.first = row.first > 0 ? row.first : row.last + 1;
    lister->visit(lister->context, &row);
}

void fence_tables_list(struct store *store,
                       void (*visit)(void *context, const struct fence_row *row), void *context)
{
    store->kind->query(store, &list_fences, NULL, list_row, &(struct lister){visit, context});
}

static void append_unsealed(struct store *store, void *out, const union sql_value *values)
{
    struct cursor bytes = unseal(store, values[0].bytes);
    buffer_append(out, bytes.at, (size_t)(bytes.end - bytes.at));
    if (((struct buffer *)out)->failure)
        error_no_memory(&store->failure);
}

void fence_tables_read_definition(struct store *store, int64_t number, struct buffer *out)
{
    store->kind->query(store, &read_definition, &(union sql_value){number}, append_unsealed, out);
}

void fence_tables_add(struct store *store, struct text name, int64_t number, struct text definition)
{
    insert_sealed(store, &add_fence, (union sql_value[3]){{number}, {.bytes = name}}, definition);
    store->fences.was_written = true;
}

void fence_tables_remove(struct store *store, int64_t number)
{
    run(store, &unname_fence, &(union sql_value){number});
    store->fences.was_written = true;
}

/* Takes whole values off the front, up to about PART_BYTES. */
static struct text take_part(struct cursor *cursor, int64_t *count)
{
    const char *start = cursor->at;
    for (*count = 0; (size_t)(cursor->at - start) < PART_BYTES && cursor->at < cursor->end;
         ++*count)
        cursor_skip(cursor, 1);
    return (struct text){start, (size_t)(cursor->at - start)};
}

void fence_tables_send(struct store *store, struct fence *fence)
{
    if (fence->unsent_count == 0)
        return;
    struct cursor rest = {fence->unsent.data, fence->unsent.data + fence->unsent.size};
    fence->oldest = fence->first > fence->last ? store->fences.now : fence->oldest;
    while (rest.at < rest.end && !store_has_failed(store)) {
        int64_t count;
        int64_t last = (int64_t)fence->last;
        struct text part = take_part(&rest, &count);
        insert_sealed(store, &add_events,
                      (union sql_value[5]){
                          {fence->number}, {last + count}, {last + 1}, {.real = store->fences.now}},
                      part);
        fence->last += (uint64_t)count;
    }
    buffer_free(&fence->unsent);
    fence->unsent_count = 0;
    store->fences.was_written = store->fences.has_news = true;
}

void fence_tables_send_all(struct store *store)
{
    for (struct link *link = store->fences.all.first; link; link = link->next)
        fence_tables_send(store, CONTAINER_OF(link, struct fence, link));
}

struct event_reader {
    uint64_t after;
    bool goes_on;
    event_visitor *visit;
    void *context;
};

static void read_part(struct store *store, void *context, const union sql_value *values)
{
    struct event_reader *reader = context;
    for (struct cursor rest = unseal(store, values[0].bytes);
         rest.at < rest.end && reader->goes_on;) {
        struct cursor event = rest;
        const char *start = rest.at;
        msgpack_object head;
        uint64_t seq = 0;
        reader->goes_on = (cursor_skip(&rest, 1) && cursor_next(&event, &head) &&
                           cursor_next(&event, &head) && value_whole(&head, &seq)) ||
                          damaged(store);
        if (reader->goes_on && seq > reader->after) {
            reader->goes_on = reader->visit(reader->context, seq,
                                            (struct text){start, (size_t)(rest.at - start)});
            reader->after = seq;
        }
    }
}

void fence_tables_read_events(struct store *store, const struct fence *fence, uint64_t after,
                              event_visitor *visit, void *context)
{
    struct event_reader reader = {after, true, visit, context};
    do {
        after = reader.after;
        store->kind->query(store, &read_events,
                           (union sql_value[]){{fence->number}, {(int64_t)after}}, read_part,
                           &reader);
    } while (reader.goes_on && reader.after > after && reader.after < fence->last);
}

/* Reads a zone, a mover and a time, and gives the pair the state that an event of the kind leaves.
 */
static bool replay(struct fence *fence, struct cursor *cursor, enum event_kind kind, bool is_pair)
{
    struct id ids[2];
    struct error error;
    msgpack_object head;
    double time;
    bool read = cursor_next(cursor, &head) && id_read(&head, &ids[ZONES], &error) &&
                cursor_next(cursor, &head) && id_read(&head, &ids[MOVERS], &error) &&
                cursor_next(cursor, &head) && value_number(&head, &time) &&
                watch_replay(&fence->watch, kind, ids, time);
    return read && (!is_pair ||
                    (cursor_next(cursor, &head) &&
                     (!head.via.boolean || watch_replay(&fence->watch, EVENT_DWELL, ids, time))));
}

static bool replay_event(void *context, uint64_t seq, struct text event)
{
    struct fence *fence = context;
    struct cursor cursor = {event.bytes, event.bytes + event.size};
    msgpack_object head;
    struct text name = {0};
    enum event_kind kind = 0;
    if (seq != fence->paired_up_to + 1 || !cursor_next(&cursor, &head) ||
        !cursor_skip(&cursor, 1) || !cursor_next(&cursor, &head) || !value_text(&head, &name))
        return false;
    while (kind < EVENT_KINDS && !text_is(name, event_kind_names[kind]))
        kind++;
    fence->paired_up_to += kind < EVENT_KINDS && replay(fence, &cursor, kind, false);
    return fence->paired_up_to == seq;
}

static void replay_pairs(struct store *store, void *context, const union sql_value *values)
{
    struct fence *fence = context;
    msgpack_object head;
    fence->paired_up_to = (uint64_t)values[0].integer;
    for (struct cursor rest = unseal(store, values[1].bytes); cursor_next(&rest, &head);) {
        if (!replay(fence, &rest, EVENT_ENTER, true) && !damaged(store))
            return;
    }
}

/* Another node may sweep between two statements. The checkpoint is then read again. */
void fence_tables_read_pairs(struct store *store, struct fence *fence)
{
    if (fence->has_pairs && fence->paired_up_to >= fence->last)
        return;
    fence_tables_send(store, fence);
    for (int i = 0; i < MOST_READS_OF_PAIRS && !store_has_failed(store); i++) {
        if (!fence->has_pairs) {
            fence->paired_up_to = 0;
            store->kind->query(store, &read_pairs, &(union sql_value){fence->number}, replay_pairs,
                               fence);
        }
        fence->has_pairs = true;
        fence_tables_read_events(store, fence, fence->paired_up_to, replay_event, fence);
        if (fence->paired_up_to >= fence->last && !store_has_failed(store))
            return;
        fence_forget_pairs(fence);
    }
    damaged(store);
}

void fence_pack_pair(struct buffer *out, const struct event *event, bool with_dwell)
{
    pack_array(out, 3 + with_dwell);
    body_pack_id(out, event->bodies[ZONES]);
    body_pack_id(out, event->bodies[MOVERS]);
    pack_double(out, event->pair->since);
    if (with_dwell)
        pack_bool(out, event->pair->has_dwelt);
}

void fence_tables_delete_pairs(struct store *store, int64_t number)
{
    run(store, &delete_pairs, &(union sql_value){number});
}

void fence_tables_write_checkpoint(struct store *store, struct fence *fence)
{
    struct buffer pairs = {0};
    fence_tables_read_pairs(store, fence);
    bool listed = !store_has_failed(store) && watch_list_pairs(&fence->watch);
    for (size_t i = 0; listed && i < fence->watch.event_count; i++)
        fence_pack_pair(&pairs, &fence->watch.events[i], true);
    watch_commit(&fence->watch);
    if (!store_has_failed(store) && (!listed || pairs.failure))
        error_no_memory(&store->failure);
    fence_tables_delete_pairs(store, fence->number);
    struct cursor rest = {pairs.size > 0 ? pairs.data : "", NULL};
    rest.end = rest.at + pairs.size;
    /* With no pair there is still one part, for its seq. */
    for (int64_t part = 1; (part == 1 || rest.at < rest.end) && !store_has_failed(store); part++)
        insert_sealed(store, &add_pairs,
                      (union sql_value[4]){{fence->number}, {part}, {(int64_t)fence->paired_up_to}},
                      take_part(&rest, &(int64_t){0}));
    fence->checkpoint = fence->paired_up_to;
    buffer_free(&pairs);
}

/* For a copy: how each table's rows are read, and written again. */
static const struct {
    struct sql read;
    const struct sql *add;
} tables[] = {
    {{"SELECT * FROM fences WHERE name IS NOT NULL", "", "ibb"}, &add_fence},
    {{"SELECT events.* FROM events JOIN fences ON number = fence WHERE name IS NOT NULL", "",
      "iiifb"},
     &add_events},
    {{"SELECT pairs.* FROM pairs JOIN fences ON number = fence WHERE name IS NOT NULL", "", "iiib"},
     &add_pairs}};

/* Each row is its table's index, and then each value's bytes as msgpack text. */
static void export_row(struct store *store, void *table, const union sql_value *values)
{
    struct fence_copy *copy = store->fences.copy;
    size_t index = *(const size_t *)table;
    pack_uint(&copy->rows, index);
    for (size_t i = 0; tables[index].read.columns[i]; i++)
        pack_text(&copy->rows, tables[index].read.columns[i] == 'b'
                                   ? values[i].bytes
                                   : (struct text){(const char *)&values[i], sizeof(int64_t)});
    if (index == 0) {
        pack_text(&copy->names, values[1].bytes);
        copy->count++;
    }
    if (copy->rows.failure || copy->names.failure)
        error_no_memory(&store->failure);
}

void fence_tables_load(struct store *store)
{
    store->fences.is_stale = true;
    fences_refresh(store);
    for (size_t i = 0;
         store->fences.copy && store->fences.count > 0 && i < sizeof tables / sizeof *tables; i++)
        store->kind->query(store, &tables[i].read, NULL, export_row, &i);
}

void fence_tables_import(struct store *store, const struct fence_copy *copy)
{
    struct cursor rest = {copy->rows.data, copy->rows.data + copy->rows.size};
    msgpack_object head;
    while (cursor_next(&rest, &head) && !store_has_failed(store)) {
        const struct sql *add = tables[head.via.u64].add;
        union sql_value values[MOST_SQL_VALUES];
        for (size_t i = 0; add->parameters[i] && cursor_next(&rest, &head); i++) {
            value_text(&head, &values[i].bytes);
            if (add->parameters[i] != 'b')
                memcpy(&values[i].integer, head.via.str.ptr, sizeof(int64_t));
        }
        run(store, add, values);
    }
    store->fences.was_written = store->fences.is_stale = true;
}
