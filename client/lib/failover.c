#include "failover.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/cursor.h"
#include "proto/value.h"

#define GREETING_MS 3000

/* A method that is not listed, such as a newer server's, is never repeated. */
static bool is_read(struct text method)
{
    static const char *const reads[] = {
        "contains",     "closest",     "within",       "raycast",       "overlaps", "contains_many",
        "closest_many", "within_many", "raycast_many", "overlaps_many", "blast",    "collisions",
        "measure",      "centroid",    "fracture",     "get",           "scan",     "info",
        "sets",         "ping",        "hello",        "stats",         "auth",     "sync"};
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++) {
        if (text_is(method, reads[i]))
            return true;
    }
    return false;
}

/* Steps over `method, params`. */
static bool only_reads(struct cursor *cursor, bool may_be_batch)
{
    msgpack_object head;
    struct text method;
    if (!cursor_next(cursor, &head) || !value_text(&head, &method))
        return false;
    if (!may_be_batch || !text_is(method, "batch"))
        return is_read(method) && cursor_skip(cursor, 1);
    bool reads = cursor_next(cursor, &head) && head_children(&head) == 1 &&
                 cursor_next(cursor, &head) && value_is_array(&head);
    for (uint64_t left = reads ? head_children(&head) : 0; left > 0 && reads; left--)
        reads =
            cursor_next(cursor, &head) && head_children(&head) == 2 && only_reads(cursor, false);
    return reads;
}

static struct cursor unanswered(const hitgrid *client)
{
    return (struct cursor){client->output.data + client->failover.answered,
                           client->output.data + client->sealed};
}

void failover_note_answered(hitgrid *client)
{
    struct failover *failover = &client->failover;
    if (!failover->servers)
        return;
    struct cursor cursor = unanswered(client);
    cursor_skip(&cursor, 1);
    failover->answered = (size_t)(cursor.at - client->output.data);
    failover->tries = 0;
}

static hitgrid_status greet(const hitgrid *client, hitgrid *scout, const char *address, bool again)
{
    bool patient = client->timeout < 0 || client->timeout > GREETING_MS;
    hitgrid_set_timeout(scout, patient ? GREETING_MS : client->timeout);
    hitgrid_status status = hitgrid_connect(scout, address);
    status = status ? status : hitgrid_ping(scout, NULL);
    if (!status && again && client->failover.token)
        status = hitgrid_auth(scout, client->failover.token, NULL);
    return status;
}

/* Syncing keeps the handle from seeing an older state, unless the database is away. */
static bool take_up(const hitgrid *client, hitgrid *scout, const char *address, bool again)
{
    hitgrid_status status = greet(client, scout, address, again);
    if (status || !again)
        return !status;
    hitgrid_set_timeout(scout, client->timeout);
    status = hitgrid_sync(scout, NULL);
    if (status == HITGRID_TIMED_OUT)
        return greet(client, scout, address, again) == HITGRID_OK;
    return status == HITGRID_OK || hitgrid_is_server_error(status);
}

static struct text server_at(const char *servers, size_t index)
{
    for (; index > 0; index--)
        servers = strchr(servers, ',') + 1;
    return text_trim((struct text){servers, strcspn(servers, ",")});
}

/* Tries each once, from the one after the current. The old socket stays if none answers. */
static bool move_on(hitgrid *client, bool again)
{
    struct failover *failover = &client->failover;
    hitgrid *scout = hitgrid_new();
    bool found = false;
    handle_fail(client, HITGRID_UNREACHABLE, scout ? "no server answers" : "no memory to connect");
    for (size_t i = 0; scout && i < failover->count && !found; i++) {
        char address[320];
        failover->current = (failover->current + 1) % failover->count;
        struct text spelling = server_at(failover->servers, failover->current);
        snprintf(address, sizeof address, "%.*s", (int)spelling.size, spelling.bytes);
        found = take_up(client, scout, address, again);
        size_t used = strlen(client->message);
        const char *why = hitgrid_message(scout);
        bool named = strstr(why, address) != NULL;
        snprintf(client->message + used, sizeof client->message - used, "; %s%s%s",
                 named ? "" : address, named ? "" : ": ", why);
    }
    if (found) {
        int old = client->fd;
        client->fd = scout->fd;
        scout->fd = old;
        scout->in_flight = client->in_flight; /* So that it is reset. */
        handle_disconnect(scout);
        client->message[0] = client->farewell[0] = '\0';
        failover->watches_lost |= failover->watching;
        failover->watching = false;
    }
    hitgrid_free(scout);
    return found;
}

hitgrid_status failover_connect(hitgrid *client, const char *servers)
{
    struct failover *failover = &client->failover;
    failover->servers = strdup(servers);
    if (!failover->servers)
        return handle_fail(client, HITGRID_OUT_OF_MEMORY, "no memory to connect");
    for (; (servers = strchr(servers, ',')); servers++)
        failover->current++;
    failover->count = failover->current + 1;
    return move_on(client, false) ? HITGRID_OK : HITGRID_UNREACHABLE;
}

void failover_forget(hitgrid *client)
{
    free(client->failover.servers);
    free(client->failover.token);
    client->failover = (struct failover){0};
}

bool failover_keep_token(hitgrid *client, const char *token)
{
    if (!client->failover.servers || !token)
        return true;
    free(client->failover.token);
    client->failover.token = strdup(token);
    return client->failover.token != NULL;
}

void failover_prepare(hitgrid *client, const char *method)
{
    struct failover *failover = &client->failover;
    if (!failover->servers || !method)
        return;
    /* What cannot be repeated is not sent where it is known to be in vain. */
    if (client->fd >= 0 && client->in_flight == 0 && !client->in_batch &&
        !is_read(text_of(method)) && poll(&(struct pollfd){client->fd, POLLRDHUP, 0}, 1, 0) > 0)
        handle_disconnect(client);
    if (client->fd < 0) {
        failover->tries = 0;
        move_on(client, true);
    }
    failover->watching |= strcmp(method, "watch") == 0;
}

bool failover_retry(hitgrid *client)
{
    struct failover *failover = &client->failover;
    if (!failover->servers || client->in_flight == 0 || ++failover->tries > failover->count)
        return false;
    msgpack_object head;
    for (struct cursor cursor = unanswered(client); cursor.at < cursor.end;) {
        if (!cursor_next(&cursor, &head) || !cursor_skip(&cursor, 2) || !only_reads(&cursor, true))
            return false;
    }
    if (!move_on(client, true))
        return false;
    handle_forget_input(client);
    client->sent = failover->answered;
    return true;
}
