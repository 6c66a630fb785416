/*
 * A task is a chain of steps. Each step holds the gates that the step before it asked for, and
 * starts on the loop with a small budget. If that is not enough, it says so and is called again
 * on a worker, still holding its gates. A step that never says so always runs on the loop.
 */
#ifndef ENGINE_TASK_H
#define ENGINE_TASK_H

#include "engine/catalogue.h"
#include "engine/pool.h"

/* About a fifth of a millisecond. */
#define INLINE_BUDGET 30000

enum step {
    STEP_DONE,
    STEP_NEXT,      /* Let go of the gates, and go on to the step given to task_next. */
    STEP_WORKER,    /* Call this step again on a worker. On a worker: after others' turns. */
    STEP_BACKGROUND /* The same, at low priority. For long work that holds no gate. */
};

struct task;
typedef enum step step_function(struct task *task);

struct task {
    struct engine *engine;
    step_function *step;
    step_function *after;            /* If set, STEP_DONE leads here instead of ending the task. */
    void (*finished)(struct task *); /* On the loop, unless task_start returned true. */
    struct budget budget;            /* The current step's. */
    bool on_worker;
    atomic_bool cancelled; /* The task then ends after its current step. Set it on the loop. */

    /* The rest is the scheduler's. */
    struct {
        struct text name;
        bool write;
    } wanted[MAX_CLAIMS];
    size_t wanted_count;
    struct entry *entries[MAX_CLAIMS];
    struct ticket ticket;
    struct job job;
    enum step outcome;
    uint64_t turn, turn_spent;
};

/* Loop only. True if the task ran to its end at once. */
bool task_start(struct task *task, step_function *step);

/*
 * Loop only. Counts work done outside steps against an idle task's turn. False if the turn is
 * over: `finished` is then called when the next begins.
 */
bool task_charge(struct task *task, size_t units);

/* A step that does nothing. */
enum step task_end(struct task *task);

/* Gives one turn to each task that was ready. Called by the engine. */
void tasks_resume(uv_idle_t *idle);

/* Each of these names the next step. Names must stay valid until it has its gates. */
static inline enum step task_next(struct task *task, step_function *step)
{
    task->step = step;
    task->wanted_count = 0;
    return STEP_NEXT;
}

static inline enum step task_also_claim(struct task *task, struct text name, bool write)
{
    task->wanted[task->wanted_count].name = name;
    task->wanted[task->wanted_count++].write = write;
    return STEP_NEXT;
}

static inline enum step task_read(struct task *task, struct text name, step_function *step)
{
    task_next(task, step);
    return task_also_claim(task, name, false);
}

static inline enum step task_write(struct task *task, struct text name, step_function *step)
{
    task_next(task, step);
    return task_also_claim(task, name, true);
}

/* The set under the first name that the step claimed, or NULL. */
static inline struct set *task_set(const struct task *task)
{
    return task->entries[0] ? task->entries[0]->set : NULL;
}

#endif
