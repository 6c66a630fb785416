/* One method call in progress: what it was given, where its result goes, and its own state. */
#ifndef METHODS_CALL_H
#define METHODS_CALL_H

#include "engine/engine.h"
#include "geometry/voronoi/fracture.h"
#include "proto/pack.h"
#include "sets/collisions.h"
#include "sets/coverage.h"

/* Messages or parameters with more values than this are read on a worker. */
#define INLINE_VALUES 4096

struct call;

/* The options that queries share. */
struct query_options {
    struct filter filter;
    size_t limit;
    double radius;
    bool props;
};

/* Answers from one to `most` questions, or fewer if the budget or memory runs out; see runs.h. */
typedef size_t answer_function(struct call *call, const struct query *query, size_t most);

struct query_batch {
    answer_function *answer;
    bool many;
    size_t count, done, end;
    struct shape **shapes;
};

struct blast_state {
    struct blast blast;
    struct filter cover_filter;
    const struct text *cover;
    size_t cover_count, done;
};

struct collision_state {
    struct collisions collisions;
    size_t header, done, pairs;
    bool size_checked;
};

struct watch_state {
    struct watcher *watcher;
    struct text names[2];
    uint64_t id;
};

struct coverage_state {
    struct coverage *job;
    struct text target;
};

struct fracture_state {
    struct fracture job;
    struct id id;
    struct body *body; /* Retained. */
    struct pose pose;
    size_t shards;
};

struct backup_state {
    struct job job;
    struct text name;
};

struct scan_state {
    uint64_t serial; /* 0 on the first page. */
    size_t item, limit, corners;
    bool world;
};

struct batch_state {
    msgpack_object_array calls;
    size_t done;
    /* The batch's own. */
    size_t result_start;
    const struct method *method;
    uint64_t began;
};

struct call {
    struct writer writer; /* Holds the task, and the error of a call that failed. */
    const struct method *method;
    const msgpack_object *params; /* An array. */
    msgpack_zone *zone;           /* Lasts as long as the request. */
    size_t request_values;
    struct buffer out;
    size_t result_start; /* Where the error's place is in `out`. */
    uint64_t began;      /* In nanoseconds, if there is metrics. */
    enum grant grant;    /* The connection's, like the next. */
    struct buffer token;

    struct text set_name;
    const struct space *space; /* For a method that reads shapes: its set's, when it began. */
    bool synced;
    struct query_options options;
    void (*clean_up)(struct call *call); /* If set, on the loop, however the method ends. */
    union {
        struct query_batch queries;
        struct blast_state blast;
        struct collision_state collision;
        struct watch_state watch;
        struct coverage_state coverage;
        struct fracture_state fracture;
        struct scan_state scan;
        struct backup_state backup;
        struct id id;
        size_t name_count;
    };
    struct batch_state batch;
    struct body_list found;
    struct buffer scratch;
};

/*
 * A method's first step. It holds no gate and may be on any thread. The method ends when a step
 * returns STEP_DONE, having packed one value into call->out or set the error.
 */
typedef enum step method_function(struct call *call);

static inline struct call *call_of(struct task *task)
{
    return CONTAINER_OF(task, struct call, writer.task);
}

static inline struct task *call_task(struct call *call)
{
    return &call->writer.task;
}

static inline struct error *call_error(struct call *call)
{
    return &call->writer.error;
}

static inline size_t call_limit(const struct call *call, enum limit limit)
{
    return call->writer.task.engine->limits.of[limit];
}

/* NULL if there are not that many. */
static inline const msgpack_object *call_param(const struct call *call, size_t index)
{
    return index < call->params->via.array.size ? &call->params->via.array.ptr[index] : NULL;
}

const msgpack_object *call_options(const struct call *call);

/* Where to send work that grows with the request. */
enum step call_offload(const struct call *call);

/* For a step to return: finds the method, checks the number of parameters, and starts it. */
enum step call_invoke(struct call *call, const msgpack_object *method,
                      const msgpack_object *params);

/* These frame a result as the pair `error, result`. Closing is for the loop; false on error. */
void call_open_result(struct call *call);
bool call_close_result(struct call *call);

/* Loop only. Frees what a method left. Closing its result does this too. */
void call_clean_up(struct call *call);

/* Packs a code and a message. */
void call_pack_error(struct buffer *out, const struct error *error);

/* False, with the error set, if the reply has passed its limit or memory ran out. */
bool call_reply_fits(struct call *call);

/* Loop only, where whole sets change, so it needs no gate: the set that a parameter names, or NULL.
 */
const struct set *call_peek(struct call *call, size_t param);

/* Reads the first parameter into call->set_name. */
bool call_read_set_name(struct call *call);

/* In a step that has claimed call->set_name. NULL, with the error set, if there is no such set. */
const struct set *call_set(struct call *call);

/* Likewise, for a body of it. */
const struct body *call_body(struct call *call, const struct id *id);

/* Submits the prepared change to call->set_name, and replies with its result. */
enum step call_write(struct call *call);

#define LONGEST_WRITE_RESULT 40

/* Likewise, but `reply` packs the result, in up to `bytes`. */
enum step call_write_then(struct call *call, step_function *reply, size_t bytes);

#endif
