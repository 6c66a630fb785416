/* The tables of fences. Their SQL is the same in both stores. docs/storage.md describes them. */
#ifndef STORE_FENCE_TABLES_H
#define STORE_FENCE_TABLES_H

#include "store/store.h"

extern const char fence_tables_schema[];

/* What the tables say of one fence, apart from its definition. */
struct fence_row {
    int64_t number;
    struct text name;
    uint64_t first, last, checkpoint, checkpoint_parts;
    double oldest;
};

void fence_tables_list(struct store *store,
                       void (*visit)(void *context, const struct fence_row *row), void *context);

/* Appends the definition. */
void fence_tables_read_definition(struct store *store, int64_t number, struct buffer *out);

void fence_tables_add(struct store *store, struct text name, int64_t number,
                      struct text definition);

/* Takes its name away, and leaves its rows to be swept. */
void fence_tables_remove(struct store *store, int64_t number);

/* Writes the fence's unsent events. */
void fence_tables_send(struct store *store, struct fence *fence);

/* Writes those of all fences. Every transaction must end with this. */
void fence_tables_send_all(struct store *store);

/* Is given one encoded event, `[seq, kind, zone, mover, time, x, y]`. False stops the visits. */
typedef bool event_visitor(void *context, uint64_t seq, struct text event);

/* Visits the events after this one, in order. */
void fence_tables_read_events(struct store *store, const struct fence *fence, uint64_t after,
                              event_visitor *visit, void *context);

/* Brings the fence's pairs up to its last event. */
void fence_tables_read_pairs(struct store *store, struct fence *fence);

/* Writes an event of watch_list_pairs as `[zone, mover, since]`, and perhaps whether it has dwelt.
 */
void fence_pack_pair(struct buffer *out, const struct event *event, bool with_dwell);

void fence_tables_delete_pairs(struct store *store, int64_t number);

/* Stores the pairs as they are, so that the events up to now may go. */
void fence_tables_write_checkpoint(struct store *store, struct fence *fence);

/* The rows of all fences, on their way to another store. All zero is empty. */
struct fence_copy {
    struct buffer rows;
    struct buffer names; /* Each as msgpack text. */
    size_t count;
};

/* For a store's `load`, along with the sets: reads the list, and fills fences.copy if it is set. */
void fence_tables_load(struct store *store);
void fence_tables_import(struct store *store, const struct fence_copy *copy);

#endif
