/* Requests, errors and latency by method, and the metrics as Prometheus reads them. Loop only. */
#ifndef METHODS_TALLY_H
#define METHODS_TALLY_H

#include "methods/table.h"

/* Free it with mem_free. */
struct tally *tally_new(void);

/* `method` is NULL if the request named none. */
void tally_add(struct tally *tally, const struct method *method, enum status status,
               uint64_t nanoseconds);

/* Of an engine that has a tally. No label holds anything that a client sent. */
void tally_expose(const struct engine *engine, struct buffer *out);

#endif
