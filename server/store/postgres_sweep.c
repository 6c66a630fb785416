/* Deleting the rows of sets that are gone, and the old end of the log. Any node does it for all. */
#include "store/postgres.h"

#define MOST_ROWS (16 * (size_t)CHUNK_ROWS)

/* Once it is no longer spared, its writer cannot go on with it. */
static const char claim_sql[] =
    "UPDATE sets SET spared_until = '-infinity' WHERE number = (SELECT number FROM sets"
    " WHERE name IS NULL AND spared_until < now() LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING number";

static const char bodies_sql[] = "DELETE FROM bodies WHERE key = ANY (ARRAY("
                                 "SELECT key FROM bodies WHERE " OF_SET " ORDER BY key LIMIT $2))";

/* An entry stays until so many bytes have followed it. At most 256 MiB go at a time. */
static const char log_sql[] =
    "WITH gone AS (DELETE FROM log WHERE bytes <= least((SELECT bytes FROM head) - $1::int8,"
    " (SELECT min(bytes) FROM log) + 268435456) RETURNING set_number) DELETE FROM chunks"
    " WHERE set_number = ANY (ARRAY(SELECT set_number FROM gone WHERE set_number IS NOT NULL))";

/* A set that never got a name has no entry for its chunks to go with. */
static const char set_sql[] =
    "WITH gone AS (DELETE FROM sets WHERE number = $1) DELETE FROM chunks WHERE set_number = $1"
    " AND NOT EXISTS (SELECT FROM log WHERE set_number = $1)";

/* Returns how many rows went, up to `most`. */
static size_t sweep_set(struct wire *wire, uint64_t number, size_t most)
{
    struct values values = {0};
    values_number(&values, number);
    values_number(&values, most);
    size_t rows = wire_change(wire, bodies_sql, &values);
    if (rows == most)
        return rows;
    values.count = 1;
    wire_change(wire, set_sql, &values);
    return rows + CHUNK_ROWS / 16; /* For the round trips. */
}

bool postgres_sweep(struct store *base, const struct list *commits)
{
    struct postgres *store = postgres_of(base);
    struct wire *wire = &store->wire;
    struct values values = {0};
    /* More than was written meanwhile, so that sweeping keeps up with any number of loads. */
    size_t most = base->sweep_owed < MOST_ROWS ? CHUNK_ROWS + base->sweep_owed : MOST_ROWS;
    uint64_t number = 0;
    (void)commits;
    base->sweep_owed = 0;
    store->swept_at = time(NULL);
    if (!wire->connection)
        return false;
    wire_script(wire, "BEGIN; SET LOCAL synchronous_commit = off;" LOCK_MAINTENANCE);
    for (size_t rows = 0; rows < most && (number = wire_number(wire, claim_sql, &values));)
        rows += sweep_set(wire, number, most - rows);
    values_number(&values, store->log_bytes);
    wire_change(wire, log_sql, &values);
    wire_script(wire, "COMMIT");
    return number != 0 && !postgres_failed(store);
}
