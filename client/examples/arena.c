/*
 * A short match at 60 Hz, with one round trip a tick and no call that waits for the server.
 * Usage: arena [ADDRESS]
 *
 *                   hill
 *     runner -->  ........  -->
 *                 ==wall==
 *                  blast
 *                  guard
 */
#include <hitgrid.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define TICK_NANOSECONDS 16666667
#define LAST_TICK 60
#define BLAST_TICK 30
#define BLAST_RADIUS 9
#define MOST_IN_FLIGHT 2

enum player {
    GUARD,
    RUNNER
};
enum call {
    MOVE,
    SIGHT,
    BLAST
};

static const char *const names[] = {"the guard", "the runner"};

struct match {
    hitgrid *client;
    char walls[32], zones[32], players[32];
    int sent, answered; /* Ticks. */
    bool seen;
};

static hitgrid_status put_box(hitgrid *client, const char *set, const char *id, hitgrid_point min,
                              hitgrid_point max)
{
    const hitgrid_point corners[] = {min, max};
    const hitgrid_shape box = {.type = HITGRID_BOX, .points = corners, .point_count = 2};
    hitgrid_body body = hitgrid_body_default(hitgrid_id_text(id));
    body.shape = &box;
    return hitgrid_put(client, set, &body, 1, NULL);
}

/* The sets last as long as the connection, so a match that crashes leaves nothing behind. */
static bool set_up(struct match *match)
{
    const hitgrid_set_options scratch = {.keep = HITGRID_KEEP_CONNECTION};
    const hitgrid_point origin = {0, 0};
    const hitgrid_shape disc = {HITGRID_CIRCLE, &origin, .point_count = 1, .radius = 0.5};
    hitgrid_body players[] = {hitgrid_body_default(hitgrid_id_number(GUARD)),
                              hitgrid_body_default(hitgrid_id_number(RUNNER))};
    players[GUARD].shape = players[RUNNER].shape = &disc;
    snprintf(match->walls, sizeof match->walls, "match-%d/walls", getpid());
    snprintf(match->zones, sizeof match->zones, "match-%d/zones", getpid());
    snprintf(match->players, sizeof match->players, "match-%d/players", getpid());

    hitgrid *client = match->client;
    return !(hitgrid_create(client, match->walls, &scratch, NULL) ||
             hitgrid_create(client, match->zones, &scratch, NULL) ||
             hitgrid_create(client, match->players, &scratch, NULL) ||
             put_box(client, match->walls, "wall", hitgrid_xy(-4, 7), hitgrid_xy(4, 8)) ||
             put_box(client, match->zones, "hill", hitgrid_xy(-2, 9), hitgrid_xy(2, 12)) ||
             hitgrid_put(client, match->players, players, 2, NULL) ||
             hitgrid_watch(client, match->zones, match->players, 0, 0.25, NULL, NULL));
}

static hitgrid_status send_tick(struct match *match)
{
    int tick = ++match->sent;
    const hitgrid_motion moves[] = {
        {.id = hitgrid_id_number(GUARD), .position = {0, -0.5}, .angle = 0.1 * tick},
        {.id = hitgrid_id_number(RUNNER), .position = {0.4 * (tick - BLAST_TICK), 10}}};
    const char *const shields[] = {match->walls, match->players};
    const hitgrid_cover cover = {.sets = shields, .set_count = 2};

    hitgrid *client = match->client;
    hitgrid_batch_begin(client);
    hitgrid_move(client, match->players, moves, 2, NULL);
    hitgrid_raycast(client, match->walls, moves[GUARD].position, moves[RUNNER].position, NULL,
                    NULL);
    if (tick == BLAST_TICK)
        hitgrid_blast(client, match->players, hitgrid_xy(0, 4), BLAST_RADIUS, &cover, NULL, NULL);
    return hitgrid_batch_end(client, NULL);
}

static bool read_tick(struct match *match, const hitgrid_reply *reply)
{
    int tick = ++match->answered;
    for (size_t i = 0; i <= hitgrid_reply_count(reply); i++) {
        const hitgrid_reply *part = i == 0 ? reply : hitgrid_reply_item(reply, i - 1);
        if (hitgrid_reply_status(part) != HITGRID_OK) {
            fprintf(stderr, "tick %d: %s\n", tick, hitgrid_reply_message(part));
            return false;
        }
    }
    bool seen = !hitgrid_reply_hit(hitgrid_reply_item(reply, SIGHT), 0, 0);
    if (seen != match->seen)
        printf("tick %d: the guard %s the runner\n", tick, seen ? "sees" : "has lost sight of");
    match->seen = seen;

    const hitgrid_hit *hit;
    for (size_t i = 0; (hit = hitgrid_reply_hit(hitgrid_reply_item(reply, BLAST), 0, i)); i++)
        printf("tick %d: the blast hits %s for %.0f\n", tick, names[hit->id.number],
               100 * (1 - hit->distance / BLAST_RADIUS) * hit->exposure);
    return true;
}

static void read_events(const struct match *match, const hitgrid_reply *events)
{
    const hitgrid_event *event;
    for (size_t i = 0; (event = hitgrid_reply_event(events, i)); i++)
        printf("tick %d: %s %s the %s\n", match->answered, names[event->mover.number],
               event->entered ? "enters" : "leaves", event->zone.text);
}

/* Takes whatever has arrived. */
static bool listen_to_server(struct match *match)
{
    hitgrid_reply *reply;
    hitgrid_status status;
    bool sound = true;
    while (sound && hitgrid_collect(match->client, 0, &reply) == HITGRID_OK) {
        sound = read_tick(match, reply);
        hitgrid_reply_free(reply);
    }
    while ((status = hitgrid_next_events(match->client, 0, &reply)) == HITGRID_OK) {
        read_events(match, reply);
        hitgrid_reply_free(reply);
    }
    return sound && status == HITGRID_AGAIN;
}

static bool play(struct match *match)
{
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    hitgrid_set_blocking(match->client, false);
    while (match->answered < LAST_TICK) {
        if (!listen_to_server(match))
            return false;
        if (match->sent < LAST_TICK && hitgrid_pending(match->client) < MOST_IN_FLIGHT &&
            send_tick(match) != HITGRID_OK)
            return false;
        hitgrid_flush(match->client);

        due.tv_nsec += TICK_NANOSECONDS;
        due.tv_sec += due.tv_nsec / 1000000000;
        due.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    return true;
}

int main(int argc, char **argv)
{
    struct match match = {.client = hitgrid_new()};
    bool played = hitgrid_connect(match.client, argc > 1 ? argv[1] : NULL) == HITGRID_OK &&
                  set_up(&match) && play(&match);
    if (!played)
        fprintf(stderr, "%s\n", hitgrid_message(match.client));
    hitgrid_free(match.client);
    return !played;
}
