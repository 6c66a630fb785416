/*
 * A change as one node tells it to the others. An entry of the shared log is a header and then
 * its items. docs/storage.md has the format.
 */
#ifndef STORE_LOG_ENTRY_H
#define STORE_LOG_ENTRY_H

#include "base/list.h"
#include "sets/change.h"
#include "store/record.h"

struct log_entry {
    struct link link;
    struct change change;
    void *items;  /* Its ids or moves. */
    char bytes[]; /* What the change borrows. */
};

struct entry_header {
    enum change_kind kind; /* A new set of any origin is CHANGE_REPLACE. */
    struct text name, new_name;
    const struct space *space;
    double cell_size, now;
    size_t count; /* Of items; for a new set, of the chunks that hold its bodies. */
};

void log_entry_pack_header(struct buffer *out, const struct entry_header *header);
void log_entry_pack_row(struct buffer *out, const struct row *row);
void log_entry_pack_move(struct buffer *out, const struct move *move);
void log_entry_pack_id(struct buffer *out, const struct id *id);

/* NULL on error. A new set is still empty: `chunks` says how many it needs. */
struct log_entry *log_entry_read(struct record_reader *reader, struct text entry, size_t *chunks,
                                 struct error *error);

/* A chunk is rows. */
bool log_entry_read_chunk(struct record_reader *reader, struct text chunk, struct set *set,
                          struct error *error);

/* Takes the set. With none, the name is dropped. Exits if memory runs out. */
struct log_entry *log_entry_of_set(struct text name, struct set *set);

/* NULL is ignored. */
void log_entry_free(struct log_entry *logged);

#endif
