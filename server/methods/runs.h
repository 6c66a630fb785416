/* Takes a query through its points, rays or shapes: one, or many in runs that each see one state.
 */
#ifndef METHODS_RUNS_H
#define METHODS_RUNS_H

#include "methods/inquiry.h"

/* Reads the set's name and the options, and readies call->runs for one question. */
bool runs_prepare(struct call *call, answer_function *answer, enum inquiry_options options);

/* Makes it `count` questions, whose answers go into an array. */
bool runs_of_many(struct call *call, size_t count, const char *what);

/* For a first step to return. `answer` starts at call->runs.done, and may set the error. */
enum step runs_begin(struct call *call);

#endif
