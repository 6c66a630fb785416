/* A real server, which $HITGRIDD names, and a handle on it, for each test of the library. */
#ifndef E2E_FIXTURE_H
#define E2E_FIXTURE_H

#include <hitgrid.h>

#include "tests/support/check.h"
#include "tests/support/daemon.h"

#define OK(call) assert_string_equal(hitgrid_status_name(call), "ok")
#define BYTES(literal) ((hitgrid_bytes){literal, sizeof(literal) - 1})

static struct daemon server;
static hitgrid *client;
static hitgrid_reply *reply;

/* Frees the last reply, to make room for the next. */
static inline hitgrid_reply **next(void)
{
    hitgrid_reply_free(reply);
    reply = NULL;
    return &reply;
}

static inline const hitgrid_hit *hit(size_t point, size_t index)
{
    return present(hitgrid_reply_hit(reply, point, index));
}

/* Boxes "left" and 7, which share the edge x = 4. */
static int set_up(void **state)
{
    (void)state;
    const hitgrid_point corners[] = {{0, 0}, {4, 4}};
    const hitgrid_shape box = {HITGRID_BOX, corners, .point_count = 2};
    hitgrid_body bodies[] = {hitgrid_body_default(hitgrid_id_text("left")),
                             hitgrid_body_default(hitgrid_id_number(7))};
    bodies[0].shape = bodies[1].shape = &box;
    bodies[0].props = BYTES("\x83\xa2hp\x09\xa4team\xa3red\xa2on\xc3");
    bodies[1].position.x = 4;
    bodies[1].mask = 6;
    client = hitgrid_new();
    return !daemon_start(&server, getenv("HITGRIDD")) || hitgrid_connect(client, server.address) ||
           hitgrid_create(client, "s", NULL, NULL) || hitgrid_put(client, "s", bodies, 2, NULL);
}

static int tear_down(void **state)
{
    (void)state;
    next();
    hitgrid_free(client);
    return server.pid && !daemon_stop(&server);
}

#define WITH_SERVER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

#endif
