/* libhitgrid against the real server. */
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "fixture.h"

static void freeze_server(void)
{
    int status;
    kill(server.pid, SIGSTOP);
    waitpid(server.pid, &status, WUNTRACED);
}

TEST(the_three_queries_come_back_typed)
{
    OK(hitgrid_contains(client, "s", hitgrid_xy(4, 2), NULL, next()));
    assert_null(hit(0, 0)->id.text);
    assert_int_equal(hit(0, 0)->id.number, 7);
    assert_string_equal(hit(0, 1)->id.text, "left");
    assert_null(hitgrid_reply_hit(reply, 0, 2));
    assert_null(hitgrid_reply_point(reply));

    OK(hitgrid_closest(client, "s", hitgrid_xy(11, 8), INFINITY, NULL, next()));
    assert_near(hit(0, 0)->distance, 5, 0);
    assert_near(hit(0, 0)->point.x, 8, 0);
    OK(hitgrid_closest(client, "s", hitgrid_xy(11, 8), 4.9, NULL, next()));
    assert_null(hitgrid_reply_hit(reply, 0, 0));

    OK(hitgrid_centroid(client, "s", hitgrid_id_text("7"), next()));
    assert_memory_equal(hitgrid_reply_point(reply), (&(hitgrid_point){6, 2}),
                        sizeof(hitgrid_point));
}

TEST(many_points_give_a_row_each)
{
    const hitgrid_point points[] = {{1, 1}, {-3, 1}, {4, 4}};
    const hitgrid_query_options with_props = {.props = true};
    OK(hitgrid_contains_many(client, "s", points, 3, &with_props, next()));
    assert_int_equal(hitgrid_reply_count(reply), 3);
    assert_int_equal(hit(0, 0)->props.size, 18);
    assert_null(hitgrid_reply_hit(reply, 1, 0));
    assert_memory_equal(hit(2, 0)->props.data, "\x80", 1);
    assert_string_equal(hit(2, 1)->id.text, "left");

    OK(hitgrid_closest_many(client, "s", points, 3, 3, &with_props, next()));
    assert_near(hit(1, 0)->distance, 3, 0);
    assert_int_equal(hit(1, 0)->props.size, 18);
    assert_int_equal(hit(2, 0)->id.number, 7);
    OK(hitgrid_contains_many(client, "s", NULL, 0, NULL, next()));
    assert_int_equal(hitgrid_reply_count(reply), 0);
}

static size_t count_on_shared_edge(hitgrid_query_options options)
{
    size_t count = 0;
    OK(hitgrid_contains(client, "s", hitgrid_xy(4, 2), &options, next()));
    while (hitgrid_reply_hit(reply, 0, count))
        count++;
    return count;
}

TEST(each_filter_reaches_the_server)
{
    const hitgrid_id seven = hitgrid_id_number(7);
    hitgrid_condition where[] = {{"team", HITGRID_MATCH_TEXT, .text = "red"},
                                 {"on", HITGRID_MATCH_FLAG, .flag = true},
                                 {"hp", HITGRID_MATCH_RANGE, .min = 9, .max = INFINITY}};
    const hitgrid_query_options by_props = {.where = where, .where_count = 3};
    assert_int_equal(count_on_shared_edge((hitgrid_query_options){0}), 2);
    assert_int_equal(count_on_shared_edge((hitgrid_query_options){.limit = 1}), 1);
    assert_int_equal(count_on_shared_edge((hitgrid_query_options){.mask = 8}), 0);
    assert_int_equal(count_on_shared_edge((hitgrid_query_options){0, &seven, .exclude_count = 1}),
                     1);
    assert_int_equal(count_on_shared_edge(by_props), 1);
    where[2].min = 9.5;
    assert_int_equal(count_on_shared_edge(by_props), 0);
}

static void assert_same_shape(const hitgrid_shape *actual, const hitgrid_shape *expected)
{
    assert_int_equal(actual->type, expected->type);
    assert_near(actual->radius, expected->radius, 0);
    assert_int_equal(actual->point_count, expected->point_count);
    assert_memory_equal(actual->points, expected->points,
                        expected->point_count * sizeof(hitgrid_point));
    assert_int_equal(actual->part_count, expected->part_count);
    for (size_t i = 0; i < expected->part_count; i++)
        assert_same_shape(&actual->parts[i], &expected->parts[i]);
}

TEST(every_shape_comes_back_as_it_was_put)
{
    const hitgrid_point points[] = {{0, 0}, {9, 1}, {0, 9}, {0, 0}};
    const hitgrid_shape line = {HITGRID_LINE, points, .point_count = 4};
    const hitgrid_shape polygon = {HITGRID_POLYGON, .parts = &line, .part_count = 1};
    const hitgrid_shape parts[] = {{HITGRID_POINT, points, .point_count = 1},
                                   {HITGRID_MULTI_POINT, points, .point_count = 3},
                                   line,
                                   {HITGRID_MULTI_LINE, .parts = &line, .part_count = 1},
                                   polygon,
                                   {HITGRID_MULTI_POLYGON, .parts = &polygon, .part_count = 1},
                                   {HITGRID_CIRCLE, points, 1, .radius = 2},
                                   {HITGRID_CAPSULE, points, 2, .radius = 3},
                                   {HITGRID_BOX, points, .point_count = 2}};
    const hitgrid_shape all = {HITGRID_COLLECTION, .parts = parts, .part_count = COUNT_OF(parts)};
    hitgrid_body body = {{"a\0b", 3, 0}, &all, {1, 2}, 0.5, .mask = UINT64_MAX};
    OK(hitgrid_put(client, "s", &body, 1, next()));
    assert_int_equal(hitgrid_reply_count(reply), 1);
    OK(hitgrid_get(client, "s", body.id, next()));
    const hitgrid_body *got = present(hitgrid_reply_body(reply, 0));
    assert_same_shape(got->shape, &all);
    assert_memory_equal(got->id.text, "a\0b", 4);
    assert_near(got->position.y + got->angle, 2.5, 0);
    assert_int_equal(got->mask, UINT64_MAX);

    body.shape = &(hitgrid_shape){HITGRID_POLYGON, points, .point_count = 3};
    OK(hitgrid_put(client, "s", &body, 1, NULL));
    OK(hitgrid_get(client, "s", body.id, next()));
    assert_same_shape(hitgrid_reply_body(reply, 0)->shape, &polygon);
}

TEST(sets_are_made_listed_scanned_renamed_and_dropped)
{
    const hitgrid_set_options options = {.keep = HITGRID_KEEP_MEMORY, .cell_size = 2};
    const hitgrid_id ids[] = {hitgrid_id_number(7), hitgrid_id_number(8)};
    OK(hitgrid_create(client, "a", &options, NULL));
    OK(hitgrid_sets(client, next()));
    assert_string_equal(hitgrid_reply_name(reply, 1), "s");
    assert_null(hitgrid_reply_name(reply, 2));

    hitgrid_reply *first = NULL;
    OK(hitgrid_scan(client, "s", NULL, 1, &first));
    OK(hitgrid_scan(client, "s", present(hitgrid_reply_cursor(first)), 0, next()));
    assert_string_equal(hitgrid_reply_body(first, 0)->id.text, "left");
    assert_int_equal(hitgrid_reply_body(reply, 0)->id.number, 7);
    assert_null(hitgrid_reply_cursor(reply));
    hitgrid_reply_free(first);

    OK(hitgrid_rename(client, "s", "a", HITGRID_KEEP_DEFAULT, NULL));
    OK(hitgrid_info(client, "a", next()));
    const hitgrid_set_info *info = present(hitgrid_reply_info(reply));
    assert_int_equal(info->keep, HITGRID_KEEP_MEMORY);
    assert_int_equal(info->count, 2);
    assert_near(info->max.x, 8, 0);
    OK(hitgrid_delete(client, "a", ids, 2, next()));
    assert_int_equal(hitgrid_reply_count(reply), 1);
    OK(hitgrid_drop(client, "s", next()));
    assert_int_equal(hitgrid_reply_count(reply), 0);
}

TEST(maps_become_fields_and_any_method_can_be_called)
{
    OK(hitgrid_hello(client, next()));
    assert_string_equal(hitgrid_reply_field(reply, "version")->text, hitgrid_version());
    assert_int_equal(hitgrid_reply_field(reply, "limits.items")->number, 1048576);
    assert_null(hitgrid_reply_field(reply, "limits"));
    OK(hitgrid_stats(client, next()));
    assert_int_equal(hitgrid_reply_field(reply, "bodies")->number, 2);
    OK(hitgrid_call(client, "contains", BYTES("\x92\xa1s\x92\6\1"), next()));
    assert_int_equal(hitgrid_reply_bytes(reply).size, 2);
    assert_memory_equal(hitgrid_reply_bytes(reply).data, "\x91\7", 2);
}

TEST(a_server_error_is_named_and_leaves_the_connection_usable)
{
    hitgrid_status status = hitgrid_centroid(client, "s", hitgrid_id_text("gone"), next());
    assert_int_equal(status, HITGRID_NO_SUCH_BODY);
    assert_true(hitgrid_is_server_error(status) && !hitgrid_is_transport_error(status));
    assert_non_null(strstr(hitgrid_message(client), "\"gone\""));
    assert_null(reply);
    assert_int_equal(hitgrid_closest(client, "s", hitgrid_xy(0, 0), NAN, NULL, NULL),
                     HITGRID_BAD_GEOMETRY);
    OK(hitgrid_ping(client, NULL));
}

TEST(a_wrong_argument_sends_nothing)
{
    hitgrid_body body = hitgrid_body_default(hitgrid_id_number(1));
    hitgrid_shape endless = {HITGRID_COLLECTION, .parts = &endless, .part_count = 1};
    body.props = BYTES("\x82\xa1k\1");
    assert_int_equal(hitgrid_put(client, "s", &body, 1, NULL), HITGRID_MISUSE);
    assert_string_equal(hitgrid_message(client), "props must be one encoded map");
    body = (hitgrid_body){.shape = &endless};
    assert_int_equal(hitgrid_put(client, "s", &body, 1, NULL), HITGRID_MISUSE);
    assert_int_equal(hitgrid_put(client, "s", NULL, 1, NULL), HITGRID_MISUSE);
    assert_int_equal(hitgrid_drop(client, NULL, NULL), HITGRID_MISUSE);
    assert_int_equal(hitgrid_call(client, "ping", BYTES("\x90\x90"), NULL), HITGRID_MISUSE);
    assert_int_equal(hitgrid_batch_end(client, NULL), HITGRID_MISUSE);
    assert_int_equal(hitgrid_ping(NULL, NULL), HITGRID_MISUSE);
    OK(hitgrid_stats(client, next()));
    assert_int_equal(hitgrid_reply_field(reply, "requests")->number, 2);
}

TEST(a_batch_has_a_typed_reply_for_each_call)
{
    OK(hitgrid_batch_begin(client));
    OK(hitgrid_centroid(client, "s", hitgrid_id_number(7), NULL));
    assert_int_equal(hitgrid_batch_begin(client), HITGRID_MISUSE);
    OK(hitgrid_info(client, "none", NULL));
    OK(hitgrid_contains(client, "s", hitgrid_xy(1, 1), NULL, NULL));
    OK(hitgrid_batch_end(client, next()));
    assert_int_equal(hitgrid_reply_count(reply), 3);
    assert_near(hitgrid_reply_point(hitgrid_reply_item(reply, 0))->x, 6, 0);
    assert_int_equal(hitgrid_reply_status(hitgrid_reply_item(reply, 1)), HITGRID_NO_SUCH_SET);
    assert_string_equal(hitgrid_reply_hit(hitgrid_reply_item(reply, 2), 0, 0)->id.text, "left");
    OK(hitgrid_ping(client, NULL));
}

/* With the server frozen, any call that waited would hang. */
TEST(non_blocking_calls_never_wait_and_replies_come_in_order)
{
    const size_t count = 100000;
    hitgrid_point *points = present(calloc(count, sizeof *points));
    freeze_server();
    hitgrid_set_blocking(client, false);
    OK(hitgrid_connect(client, server.address));
    uint32_t first = hitgrid_last_request(client) + 1;
    for (int i = 0; i < 12; i++)
        OK(hitgrid_closest_many(client, "s", points, count, INFINITY, NULL, next()));
    free(points);
    assert_int_equal(hitgrid_flush(client), HITGRID_AGAIN);
    assert_int_equal(hitgrid_collect(client, 0, next()), HITGRID_AGAIN);
    assert_int_equal(hitgrid_collect(client, 5, next()), HITGRID_AGAIN);
    kill(server.pid, SIGCONT);
    while (hitgrid_pending(client) > 0) {
        short events = hitgrid_flush(client) == HITGRID_AGAIN ? POLLIN | POLLOUT : POLLIN;
        assert_int_equal(poll(&(struct pollfd){hitgrid_fd(client), events, 0}, 1, 60000), 1);
        while (hitgrid_collect(client, 0, next()) == HITGRID_OK) {
            assert_int_equal(hitgrid_reply_request(reply), first++);
            assert_string_equal(hit(count - 1, 0)->id.text, "left");
        }
    }
    assert_int_equal(first, hitgrid_last_request(client) + 1);
    assert_int_equal(hitgrid_collect(client, -1, next()), HITGRID_AGAIN);
}

TEST(a_blocking_call_keeps_earlier_replies_for_collect)
{
    hitgrid_set_blocking(client, false);
    OK(hitgrid_info(client, "none", NULL));
    OK(hitgrid_batch_begin(client));
    OK(hitgrid_sets(client, NULL));
    OK(hitgrid_flush(client));
    OK(hitgrid_batch_end(client, NULL));
    hitgrid_set_blocking(client, true);
    OK(hitgrid_centroid(client, "s", hitgrid_id_number(7), next()));
    assert_non_null(hitgrid_reply_point(reply));
    assert_int_equal(hitgrid_pending(client), 2);
    OK(hitgrid_collect(client, 0, next()));
    assert_int_equal(hitgrid_reply_status(reply), HITGRID_NO_SUCH_SET);
    OK(hitgrid_collect(client, 0, next()));
    assert_string_equal(hitgrid_reply_name(hitgrid_reply_item(reply, 0), 0), "s");
}

TEST(a_silent_server_times_out_and_a_new_connection_works)
{
    freeze_server();
    hitgrid_set_timeout(client, 30);
    hitgrid_status status = hitgrid_ping(client, next());
    kill(server.pid, SIGCONT);
    assert_int_equal(status, HITGRID_TIMED_OUT);
    assert_true(hitgrid_is_transport_error(status) && !hitgrid_is_server_error(status));
    assert_int_equal(hitgrid_ping(client, NULL), HITGRID_DISCONNECTED);
    hitgrid_set_timeout(client, -1);
    OK(hitgrid_connect(client, server.address));
    OK(hitgrid_ping(client, NULL));
}

/* SIGPIPE has its default action here, so raising it would end the test. */
TEST(a_server_that_is_gone_is_a_transport_error_and_no_signal)
{
    assert_true(daemon_stop(&server));
    server.pid = 0;
    signal(SIGPIPE, SIG_DFL);
    hitgrid_set_blocking(client, false);
    hitgrid_status status = HITGRID_OK;
    for (int i = 0; i < 10000 && status == HITGRID_OK; i++) {
        OK(hitgrid_ping(client, NULL));
        status = hitgrid_flush(client);
    }
    assert_int_equal(status, HITGRID_DISCONNECTED);
    assert_int_equal(hitgrid_collect(client, -1, next()), HITGRID_DISCONNECTED);
    assert_int_equal(hitgrid_fd(client), -1);

    status = hitgrid_connect(client, server.address);
    if (status == HITGRID_OK && hitgrid_ping(client, NULL) == HITGRID_OK)
        status = hitgrid_collect(client, -1, next());
    assert_int_equal(status, HITGRID_UNREACHABLE);
    hitgrid_set_blocking(client, true);
    assert_int_equal(hitgrid_connect(client, server.address), HITGRID_UNREACHABLE);
    assert_non_null(strstr(hitgrid_message(client), server.address));
}

/* Without a deadline, this query would run for minutes. */
TEST(a_deadline_reaches_the_server_and_its_error_comes_back)
{
    static hitgrid_body pile[40000];
    static const hitgrid_point origins[100000];
    const hitgrid_shape disc = {
        .type = HITGRID_CIRCLE, .points = &(hitgrid_point){-2, 0}, .point_count = 1, .radius = 1};
    for (size_t i = 0; i < 40000; i++) {
        pile[i] = hitgrid_body_default(hitgrid_id_number(100 + i));
        pile[i].shape = &disc;
    }
    OK(hitgrid_create(client, "pile", &(hitgrid_set_options){.keep = HITGRID_KEEP_MEMORY}, NULL));
    OK(hitgrid_put(client, "pile", pile, 40000, NULL));
    const hitgrid_query_options query = {.deadline = 0.05};
    assert_int_equal(
        hitgrid_closest_many(client, "pile", origins, 100000, INFINITY, &query, next()),
        HITGRID_DEADLINE_EXCEEDED);
    assert_non_null(strstr(hitgrid_message(client), "within 0.05 seconds"));

    /* No fracture is endless, so the server shows that it got this deadline by refusing it. */
    const hitgrid_fracture_options fracture = {.count = 3, .deadline = -1};
    assert_int_equal(hitgrid_fracture(client, "s", hitgrid_id_number(7), &fracture, next()),
                     HITGRID_BAD_REQUEST);
    assert_non_null(strstr(hitgrid_message(client), "deadline"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(the_three_queries_come_back_typed),
        WITH_SERVER(many_points_give_a_row_each),
        WITH_SERVER(each_filter_reaches_the_server),
        WITH_SERVER(every_shape_comes_back_as_it_was_put),
        WITH_SERVER(sets_are_made_listed_scanned_renamed_and_dropped),
        WITH_SERVER(maps_become_fields_and_any_method_can_be_called),
        WITH_SERVER(a_server_error_is_named_and_leaves_the_connection_usable),
        WITH_SERVER(a_deadline_reaches_the_server_and_its_error_comes_back),
        WITH_SERVER(a_wrong_argument_sends_nothing),
        WITH_SERVER(a_batch_has_a_typed_reply_for_each_call),
        WITH_SERVER(non_blocking_calls_never_wait_and_replies_come_in_order),
        WITH_SERVER(a_blocking_call_keeps_earlier_replies_for_collect),
        WITH_SERVER(a_silent_server_times_out_and_a_new_connection_works),
        WITH_SERVER(a_server_that_is_gone_is_a_transport_error_and_no_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
