#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/ring.h"
#include "sched/buffer_budget.h"
#include "sched/gate.h"
#include "sched/pool.h"
#include "sched/scheduler.h"
#include "tests/support/check.h"

static struct ticket tickets[5];

static int free_tickets(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(tickets); i++)
        ticket_free(&tickets[i]);
    return 0;
}

static bool take(struct ticket *ticket, struct gate *gate, bool write)
{
    ticket_claim(ticket, gate, write);
    return ticket_take(ticket);
}

/* Releases the ticket, and checks who gets in, up to a NULL. */
static void assert_admits(struct ticket *ticket, struct ticket *const *expected)
{
    struct list admitted = {0};
    ticket_release(ticket, &admitted);
    for (; *expected; expected++)
        assert_ptr_equal(list_pop(&admitted), &(*expected)->link);
    assert_null(admitted.first);
}

#define ASSERT_ADMITS(releasing, ...)                                                              \
    assert_admits(releasing, (struct ticket *[]){__VA_ARGS__, NULL})

TEST(readers_share_a_gate_but_do_not_overtake_a_writer)
{
    struct gate gate = {0};
    assert_true(take(&tickets[0], &gate, false));
    assert_true(take(&tickets[1], &gate, false));
    assert_false(take(&tickets[2], &gate, true));
    assert_false(take(&tickets[3], &gate, false));
    assert_false(take(&tickets[4], &gate, false));
    ASSERT_ADMITS(&tickets[0], NULL);
    ASSERT_ADMITS(&tickets[1], &tickets[2]);
    ASSERT_ADMITS(&tickets[2], &tickets[3], &tickets[4]);
    ASSERT_ADMITS(&tickets[3], NULL);
    ASSERT_ADMITS(&tickets[4], NULL);
    assert_true(gate_is_idle(&gate));
}

TEST(tickets_for_two_gates_in_opposite_orders_do_not_deadlock)
{
    struct gate a = {0};
    struct gate b = {0};
    assert_true(take(&tickets[0], &a, false));
    ticket_claim(&tickets[1], &a, true);
    assert_false(take(&tickets[1], &b, true));
    assert_false(b.writer);
    ticket_claim(&tickets[2], &b, true);
    assert_false(take(&tickets[2], &a, true));
    ASSERT_ADMITS(&tickets[0], &tickets[1]);
    ASSERT_ADMITS(&tickets[1], &tickets[2]);
    ASSERT_ADMITS(&tickets[2], NULL);
    assert_true(gate_is_idle(&a) && gate_is_idle(&b));
}

TEST(a_ticket_that_waits_elsewhere_holds_up_writers_but_no_readers)
{
    struct gate a = {0};
    struct gate b = {0};
    assert_true(take(&tickets[0], &a, true));
    ticket_claim(&tickets[1], &a, false);
    assert_false(take(&tickets[1], &b, false));
    assert_true(take(&tickets[2], &b, false));
    assert_false(take(&tickets[3], &b, true));
    assert_false(take(&tickets[4], &b, false));
    ASSERT_ADMITS(&tickets[2], NULL);
    ASSERT_ADMITS(&tickets[0], &tickets[1]);
    ASSERT_ADMITS(&tickets[1], &tickets[3]);
    ASSERT_ADMITS(&tickets[3], &tickets[4]);
}

TEST(two_claims_on_one_gate_do_not_block_each_other)
{
    struct gate gate = {0};
    ticket_claim(&tickets[0], &gate, false);
    assert_true(take(&tickets[0], &gate, true));
    assert_true(gate.writer);
}

struct relay {
    struct job job;
    struct pool *pool;
    unsigned runs, laps;
};

static void run_lap(struct job *job)
{
    CONTAINER_OF(job, struct relay, job)->runs++;
}

static void next_lap(struct job *job)
{
    struct relay *relay = CONTAINER_OF(job, struct relay, job);
    if (relay->runs < relay->laps)
        pool_submit(relay->pool, job);
}

/* A lost wake-up would leave the loop waiting for good. */
static void run_relays(size_t count, unsigned laps)
{
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    struct pool *pool = present(pool_start(&loop, 3, false));
    struct relay *relays = present(calloc(count, sizeof *relays));
    for (size_t i = 0; i < count; i++) {
        relays[i] = (struct relay){{.run = run_lap, .done = next_lap}, pool, 0, laps};
        pool_submit(pool, &relays[i].job);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(relays[i].runs, laps);
    pool_stop(pool);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    free(relays);
    assert_int_equal(mem_in_use(), 0);
}

TEST(no_wake_up_is_lost)
{
    run_relays(2, 10000);
}

TEST(more_jobs_than_the_ring_holds_all_run)
{
    run_relays(10 * (size_t)RING_CAPACITY, 3);
}

static void take_gate(struct job *job)
{
    (void)job;
    take(&tickets[0], &(struct gate){0}, false);
}

TEST(a_worker_that_touches_a_gate_trips_an_assertion)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        uv_loop_t loop;
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGABRT, SIG_DFL);
        uv_loop_init(&loop);
        pool_submit(pool_start(&loop, 1, false),
                    &(struct job){.run = take_gate, .done = take_gate});
        uv_run(&loop, UV_RUN_DEFAULT);
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

TEST(a_cancelled_task_is_refused_room_and_not_charged_for_it)
{
    struct scheduler scheduler = {0};
    struct buffer_budget budget = {.limit = 1000, .scheduler = &scheduler};
    struct task task = {0};
    struct buffer_meter meter;
    buffer_meter_init(&meter, &budget, &task, NULL);
    assert_true(task.meter->take(task.meter, 100));
    task.cancelled = true;
    assert_false(task.meter->take(task.meter, 100));
    assert_int_equal(budget.bytes, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(readers_share_a_gate_but_do_not_overtake_a_writer, free_tickets),
        cmocka_unit_test_teardown(tickets_for_two_gates_in_opposite_orders_do_not_deadlock,
                                  free_tickets),
        cmocka_unit_test_teardown(a_ticket_that_waits_elsewhere_holds_up_writers_but_no_readers,
                                  free_tickets),
        cmocka_unit_test_teardown(two_claims_on_one_gate_do_not_block_each_other, free_tickets),
        cmocka_unit_test(a_worker_that_touches_a_gate_trips_an_assertion),
        cmocka_unit_test(a_cancelled_task_is_refused_room_and_not_charged_for_it),
        cmocka_unit_test(no_wake_up_is_lost),
        cmocka_unit_test(more_jobs_than_the_ring_holds_all_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
