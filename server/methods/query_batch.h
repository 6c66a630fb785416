/* Takes a query through its points, rays or shapes: one, or many in runs that each see one state.
 */
#ifndef METHODS_QUERY_BATCH_H
#define METHODS_QUERY_BATCH_H

#include "methods/query_options.h"

/* Reads the set's name and the options, and readies call->runs for one question. */
bool query_batch_prepare(struct call *call, answer_function *answer, enum shared_options options);

/* Makes it `count` questions, whose answers go into an array. */
bool query_batch_many(struct call *call, size_t count, const char *what);

/* For a first step to return. `answer` starts at call->runs.done, and may set the error. */
enum step query_batch_begin(struct call *call);

#endif
