/* Adding entries to the log, many to a statement. */
#include <sys/random.h>

#include "store/postgres.h"

#define ENTRY_OVERHEAD 256 /* What a row is taken to cost beside its entry. */

enum {
    BYTES,
    NUMBER,
    MARK,
    FOLLOWS,
    SET_NUMBER,
    ENTRY
};

static const char insert_sql[] =
    "WITH added AS (INSERT INTO log SELECT bytes, number, mark, follows, nullif(set_number, 0),"
    " coalesce(entry, " SENT_AHEAD(
        "$7") ") FROM unnest($1::int8[], $2::int8[], $3::int8[],"
              " $4::int8[], $5::int8[], $6::bytea[]) AS given (bytes, number, mark, follows, "
              "set_number, entry))"
              " UPDATE head SET number = $8, bytes = $9, mark = $10"
              " RETURNING CASE WHEN cardinality($1) > 0 THEN pg_notify('hitgrid', '') END";

void postgres_log_begin(struct postgres *store)
{
    for (size_t i = 0; i < LOG_COLUMNS; i++)
        column_begin(&store->log_columns[i], i == ENTRY ? COLUMN_BYTEA : COLUMN_INT8);
}

/* `pieces` is that of the last entry, if it was sent ahead. */
static void send_entries(struct postgres *store, struct log_position end, size_t pieces)
{
    struct values values = {0};
    for (size_t i = 0; i < LOG_COLUMNS; i++) {
        values_bytes(&values, buffer_text(&store->log_columns[i]));
        if (store->log_columns[i].failure)
            error_no_memory(&store->base.failure);
    }
    values_number(&values, pieces);
    values_number(&values, end.number);
    values_number(&values, end.bytes);
    values_number(&values, end.mark);
    wire_change(&store->wire, insert_sql, &values);
    postgres_log_begin(store);
}

void postgres_log_flush(struct postgres *store, struct log_position end)
{
    send_entries(store, end, 0);
}

void postgres_log_append(struct postgres *store, struct commit *commit, struct log_position *end)
{
    struct buffer *columns = store->log_columns;
    struct text entry = buffer_text(&store->entry);
    struct log_position next = {.number = end->number + 1,
                                .bytes = end->bytes + ENTRY_OVERHEAD + entry.size + commit->bytes};
    if (getrandom(&next.mark, sizeof next.mark, 0) != sizeof next.mark)
        error_set(&store->base.failure, STATUS_STORAGE, "the system gives no random numbers");
    if (store->entry.failure)
        error_no_memory(&store->base.failure);
    store->bytes_owed += ENTRY_OVERHEAD + entry.size;
    size_t pieces = wire_send_ahead(&store->wire, &entry);
    column_number(&columns[BYTES], next.bytes);
    column_number(&columns[NUMBER], next.number);
    column_number(&columns[MARK], next.mark);
    column_number(&columns[FOLLOWS], end->mark);
    column_number(&columns[SET_NUMBER], commit->chunks > 0 ? (uint64_t)commit->number : 0);
    column_bytes(&columns[ENTRY], entry);
    buffer_rewind(&store->entry, 0);
    commit->place = next.number;
    *end = next;
    size_t queued = (LOG_COLUMNS - 1) * columns[BYTES].size + columns[ENTRY].size;
    if (pieces > 0 || queued >= wire_piece_bytes(&store->wire))
        send_entries(store, next, pieces);
}
