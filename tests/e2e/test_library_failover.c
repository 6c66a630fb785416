/* A handle with a list of servers. These two share nothing, so an answer shows which gave it. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "fixture.h"

static struct daemon spare;

static int set_up_pair(void **state)
{
    char both[2 * sizeof server.address + 2];
    if (set_up(state) || !daemon_start(&spare, getenv("HITGRIDD")))
        return 1;
    snprintf(both, sizeof both, "%s, %s", server.address, spare.address);
    return hitgrid_connect(client, spare.address) || hitgrid_create(client, "s", NULL, NULL) ||
           hitgrid_connect(client, both);
}

static int tear_down_pair(void **state)
{
    return tear_down(state) | (spare.pid && !daemon_stop(&spare));
}

static void freeze(const struct daemon *daemon)
{
    kill(daemon->pid, SIGSTOP);
    waitpid(daemon->pid, NULL, WUNTRACED);
}

static void destroy(struct daemon *daemon)
{
    kill(daemon->pid, SIGKILL);
    waitpid(daemon->pid, NULL, 0);
    scratch_remove(&daemon->data);
    daemon->pid = 0;
}

static size_t bodies(void)
{
    OK(hitgrid_info(client, "s", next()));
    return (size_t)((const hitgrid_set_info *)present(hitgrid_reply_info(reply)))->count;
}

static void a_read_goes_to_the_next_server_until_there_is_none(void **state)
{
    (void)state;
    assert_int_equal(bodies(), 2);
    destroy(&server);
    assert_int_equal(bodies(), 0);
    destroy(&spare);
    assert_true(hitgrid_is_transport_error(hitgrid_ping(client, NULL)));
    assert_int_equal(hitgrid_ping(client, NULL), HITGRID_UNREACHABLE);
    assert_non_null(strstr(hitgrid_message(client), spare.address));
}

static void a_read_that_times_out_goes_to_the_next_server(void **state)
{
    (void)state;
    hitgrid_set_timeout(client, 2000);
    freeze(&server);
    assert_int_equal(bodies(), 0);
    destroy(&server);
}

static void reads_in_flight_are_sent_again_in_order(void **state)
{
    (void)state;
    OK(hitgrid_drop(client, "other", NULL));
    hitgrid_set_blocking(client, false);
    freeze(&server);
    uint32_t request = hitgrid_last_request(client);
    for (int i = 0; i < 100; i++) {
        OK(hitgrid_contains(client, "s", hitgrid_xy(1, 1), NULL, NULL));
        OK(hitgrid_batch_begin(client));
        OK(hitgrid_sets(client, NULL));
        OK(hitgrid_batch_end(client, NULL));
    }
    OK(hitgrid_flush(client));
    destroy(&server);
    for (int i = 0; i < 200; i++) {
        OK(hitgrid_collect(client, -1, next()));
        OK(hitgrid_reply_status(reply));
        assert_int_equal(hitgrid_reply_request(reply), ++request);
        assert_null(hitgrid_reply_hit(reply, 0, 0));
    }
}

static void a_write_in_flight_is_never_repeated(void **state)
{
    (void)state;
    hitgrid_set_blocking(client, false);
    freeze(&server);
    OK(hitgrid_ping(client, NULL));
    OK(hitgrid_batch_begin(client));
    OK(hitgrid_sets(client, NULL));
    OK(hitgrid_drop(client, "s", NULL));
    OK(hitgrid_batch_end(client, NULL));
    OK(hitgrid_flush(client));
    destroy(&server);
    assert_int_equal(hitgrid_collect(client, -1, next()), HITGRID_DISCONNECTED);
    hitgrid_set_blocking(client, true);
    assert_int_equal(bodies(), 0);
}

static void a_write_is_not_sent_to_a_server_that_has_gone(void **state)
{
    (void)state;
    destroy(&server);
    OK(hitgrid_drop(client, "s", next()));
    assert_int_equal(hitgrid_reply_count(reply), 1);
}

static void the_end_of_a_watch_is_told_once(void **state)
{
    (void)state;
    OK(hitgrid_watch(client, "s", "s", 0, 0, NULL, NULL));
    destroy(&server);
    assert_int_equal(bodies(), 0);
    assert_int_equal(hitgrid_next_events(client, 0, next()), HITGRID_DISCONNECTED);
    assert_int_equal(hitgrid_next_events(client, 0, next()), HITGRID_AGAIN);
}

#define WITH_PAIR(test) cmocka_unit_test_setup_teardown(test, set_up_pair, tear_down_pair)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PAIR(a_read_goes_to_the_next_server_until_there_is_none),
        WITH_PAIR(a_read_that_times_out_goes_to_the_next_server),
        WITH_PAIR(reads_in_flight_are_sent_again_in_order),
        WITH_PAIR(a_write_in_flight_is_never_repeated),
        WITH_PAIR(a_write_is_not_sent_to_a_server_that_has_gone),
        WITH_PAIR(the_end_of_a_watch_is_told_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
