/*
 * One connection to PostgreSQL, on which nothing waits for longer than the timeout. Values go both
 * ways in binary. After a failure the connection is closed, and statements do nothing.
 */
#ifndef STORE_POSTGRES_WIRE_H
#define STORE_POSTGRES_WIRE_H

#include <libpq-fe.h>
#include <stdint.h>

#include "proto/buffer.h"
#include "proto/text.h"

#define MOST_VALUES 10
#define MOST_STATEMENTS 48

struct wire {
    struct buffer conninfo;
    int timeout_ms;
    struct error *failure;
    PGconn *connection;
    const char *prepared[MOST_STATEMENTS];
    bool refused; /* The server itself turned the last statement down, so it had no effect. */
    bool warned;  /* It carried it out, but with a warning. */
    uint64_t connections; /* So far. */
};

/* A statement's parameters. All zero is none. */
struct values {
    int count;
    const char *bytes[MOST_VALUES];
    int sizes[MOST_VALUES];
    uint64_t words[MOST_VALUES];
};

void values_number(struct values *values, uint64_t number);
void values_double(struct values *values, double number);
void values_bytes(struct values *values, struct text bytes); /* Borrowed. With no bytes, NULL. */

/* Builds an array of bytea or float8 as a parameter. An element with no bytes is NULL. */
void column_begin(struct buffer *column, bool of_doubles);
void column_bytes(struct buffer *column, struct text bytes);
void column_double(struct buffer *column, double number);

static inline struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer->data, buffer->size};
}

/* False, having logged why but none of the text, if libpq would misread it. */
bool wire_check_conninfo(const char *conninfo);

/* Forgets the last failure, and connects if need be. */
void wire_open(struct wire *wire);
void wire_close(struct wire *wire);

/* Statements with no parameters and no answer. */
void wire_script(struct wire *wire, const char *sql);

/* `sql` must be static. The caller clears the result. It is NULL, which has no rows, on failure. */
PGresult *wire_ask(struct wire *wire, const char *sql, const struct values *values);

/* Returns the bigint that it selects, or 0. */
uint64_t wire_number(struct wire *wire, const char *sql, const struct values *values);

/* Returns the number of rows that it changed. */
size_t wire_change(struct wire *wire, const char *sql, const struct values *values);

/* Until another connection notifies, `other` is readable, or the time is up. */
void wire_listen(struct wire *wire, int other, int milliseconds);

/* NULL counts as empty, or 0. */
struct text cell_text(const PGresult *result, int row, int column);
uint64_t cell_number(const PGresult *result, int row, int column);
double cell_double(const PGresult *result, int row, int column);

#endif
