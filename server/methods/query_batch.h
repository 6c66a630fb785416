/* Takes a query through its points, rays or shapes: one, or many in runs that each see one state.
 */
#ifndef METHODS_QUERY_BATCH_H
#define METHODS_QUERY_BATCH_H

#include "methods/query_options.h"

/* Answers up to `most` queries, and returns how many: fewer if the budget or memory runs out. */
typedef size_t answer_function(struct call *call, const struct query *query, size_t most);

struct query_batch {
    answer_function *answer;
    bool many;
    size_t count, done, end;
    struct shape **shapes;
};

static inline struct query_batch *batch_of(const struct call *call)
{
    return CALL_STATE(call, struct query_batch);
}

/* Reads the set's name and the options, and readies the batch for one question. */
bool query_batch_prepare(struct call *call, answer_function *answer, enum shared_options options);

/* Makes it `count` questions, whose answers go into an array. */
bool query_batch_many(struct call *call, size_t count, const char *what);

/* For a first step to return. `answer` starts at the batch.done, and may set the error. */
enum step query_batch_begin(struct call *call);

#endif
