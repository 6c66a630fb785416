/* Requests, errors and latency by method, and the metrics as Prometheus reads them. */
#ifndef METHODS_METHOD_METRICS_H
#define METHODS_METHOD_METRICS_H

#include "engine/engine.h"

/* Free it with mem_free. */
struct method_metrics *method_metrics_new(void);

/* `method` is NULL if the request named none. */
void method_metrics_record(struct method_metrics *metrics, const struct method *method,
                           enum status status, uint64_t nanoseconds);

/* Of an engine that has metrics. No label holds anything that a client sent. */
void method_metrics_expose(const struct engine *engine, struct buffer *out);

#endif
