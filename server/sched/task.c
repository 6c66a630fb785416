#include "sched/task.h"

#include "base/thread.h"

/* What one task may do on the loop before all other connections get to go. */
#define TURN_BUDGET (3 * (uint64_t)INLINE_BUDGET)
#define STEP_COST 16

static bool advance(struct task *task, enum step outcome);
static void run_ready(uv_idle_t *idle);

static void wake_ready(struct scheduler *scheduler)
{
    if (scheduler->ready.first)
        uv_idle_start(&scheduler->idle, run_ready);
}

void task_wake(struct task *task)
{
    assert(on_loop_thread());
    task->turn_spent = 0;
    list_append(&task->scheduler->ready, &task->ticket.link);
    wake_ready(task->scheduler);
}

static bool has_turn(struct task *task)
{
    struct scheduler *scheduler = task->scheduler;
    if (task->turn != scheduler->turn) {
        task->turn = scheduler->turn;
        task->turn_spent = 0;
    }
    if (task->turn_spent < TURN_BUDGET)
        return true;
    if (task->pausing)
        task->pausing(task);
    task_wake(task);
    return false;
}

static bool take_gates(struct task *task)
{
    struct scheduler *scheduler = task->scheduler;
    for (size_t i = 0; i < task->wanted_count; i++)
        task->wanted[i].gate = scheduler->hooks->claim(
            scheduler, &task->ticket, task->wanted[i].name, task->wanted[i].access);
    return ticket_take(&task->ticket);
}

static void release_gates(struct task *task)
{
    struct scheduler *scheduler = task->scheduler;
    const struct claim *claims = task->ticket.claims;
    size_t count = task->ticket.count;
    for (size_t i = 0; i < count; i++) {
        if (claims[i].write)
            scheduler->hooks->written(scheduler, claims[i].gate);
    }
    ticket_release(&task->ticket, &scheduler->ready);
    wake_ready(scheduler);
    for (size_t i = 0; i < count; i++)
        scheduler->hooks->released(scheduler, claims[i].gate);
}

static bool is_cancelled(const struct task *task)
{
    return atomic_load_explicit(&task->cancelled, memory_order_relaxed) && !task->committed;
}

static enum step run_inline(struct task *task)
{
    task->on_worker = false;
    task->budget = budget_of(INLINE_BUDGET);
    enum step outcome = task->step(task);
    task->turn_spent += STEP_COST + task->budget.spent;
    return outcome;
}

static void run_on_worker(struct job *job)
{
    struct task *task = CONTAINER_OF(job, struct task, job);
    task->on_worker = true;
    task->budget = task->committed ? budget_of(UINT64_MAX) : budget_until(&task->cancelled);
    task->outcome = is_cancelled(task) ? STEP_DONE : task->step(task);
}

static void back_from_worker(struct job *job)
{
    struct task *task = CONTAINER_OF(job, struct task, job);
    if (advance(task, task->outcome))
        task->finished(task);
}

static void offload(struct task *task, struct pool *pool)
{
    if (task->pausing)
        task->pausing(task);
    task->job = (struct job){.run = run_on_worker, .done = back_from_worker};
    task->scheduler->worker_steps++;
    pool_submit(pool, &task->job);
}

/* Acts on what a step returned, and on the steps after it. True if the task has ended. */
static bool advance(struct task *task, enum step outcome)
{
    assert(on_loop_thread());
    for (;; outcome = run_inline(task)) {
        if (outcome == STEP_WAIT)
            return false;
        bool cancelled = is_cancelled(task);
        if (!cancelled && outcome == STEP_HOLD)
            continue;
        if (!cancelled && (outcome == STEP_WORKER || outcome == STEP_BACKGROUND)) {
            offload(task, outcome == STEP_WORKER ? task->scheduler->workers
                                                 : task->scheduler->background);
            return false;
        }
        if (task->ticket.count > 0)
            release_gates(task);
        if (cancelled || (outcome == STEP_DONE && !task->after))
            return true;
        if (outcome == STEP_DONE)
            task_next(task, task->after);
        if (!has_turn(task) || !take_gates(task))
            return false;
    }
}

bool task_start(struct task *task, step_function *step)
{
    task->after = NULL;
    return advance(task, task_next(task, step));
}

void task_continue(struct task *task)
{
    if (advance(task, STEP_NEXT))
        task->finished(task);
}

void task_free(struct task *task)
{
    ticket_free(&task->ticket);
    mem_free(task->wanted);
}

enum step task_end(struct task *task)
{
    (void)task;
    return STEP_DONE;
}

bool task_charge(struct task *task, size_t units)
{
    bool allowed = task_start(task, task_end);
    task->turn_spent += units;
    return allowed;
}

static void run_ready(uv_idle_t *idle)
{
    struct scheduler *scheduler = CONTAINER_OF(idle, struct scheduler, idle);
    struct list ready = scheduler->ready;
    scheduler->ready = (struct list){0};
    uv_idle_stop(idle);
    for (struct link *link; (link = list_pop(&ready));) {
        struct task *task = CONTAINER_OF(link, struct task, ticket.link);
        bool admitted = task->ticket.count > 0 && !is_cancelled(task);
        if (advance(task, admitted ? run_inline(task) : STEP_NEXT))
            task->finished(task);
    }
}
