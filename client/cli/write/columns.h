/* Properties as the columns of a table, and cells as a spreadsheet may safely open them. */
#ifndef WRITE_COLUMNS_H
#define WRITE_COLUMNS_H

#include "cli.h"

#define MOST_PROPERTY_COLUMNS 2000

/* The keys, in the order met. All zero is empty. */
struct columns {
    struct text keys[MOST_PROPERTY_COLUMNS];
    size_t count;
    uint16_t slots[4096]; /* A hash table of 1 + the index. */
};

/* Adds the keys of an encoded map. Says why if it fails. */
enum exit_status columns_note(struct columns *columns, struct text props);

/*
 * Sets values[i] to the encoded property for column i, or to empty. False if `props` has a key with
 * no column.
 */
bool columns_spread(const struct columns *columns, struct text props, struct text *values);

void columns_free(struct columns *columns);

/* Appends text, after an apostrophe if a spreadsheet would run it. */
void cell_add_text(struct buffer *cell, struct text text);

/* Likewise any encoded value; arrays and maps as JSON. `mark` is the decimal point. */
void cell_add_value(struct buffer *cell, struct text value, char mark);

/* Moves the cell into the row: quoted if need be, and after a delimiter unless it is the first. */
void cell_finish(struct buffer *row, struct buffer *cell, char delimiter, bool first);

#endif
