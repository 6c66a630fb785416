#include "match.h"
#include "tests/support/daemon.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAP "tiles"
#define SIDE 64 /* In tiles, which are 1 wide. */
#define RADIUS 0.4
#define SPEED 0.15
#define RANGE 30
#define SIGHT_RADIUS 12
#define LAG 6
#define CHECKED_EVERY 45
#define ROUNDING 1e-6

enum {
    SLIDE,
    TICK,
    SHOTS,
    SIGHT
};

/* A border, and rooms of 8 by 8 with a door 3 wide in each wall. */
static bool is_wall(int x, int y)
{
    bool border = x <= 0 || y <= 0 || x >= SIDE - 1 || y >= SIDE - 1;
    return border || (x % 8 == 0 && (y % 8 < 3 || y % 8 > 5)) ||
           (y % 8 == 0 && (x % 8 < 3 || x % 8 > 5));
}

/* Each tile is a body, so that players slide over seams. */
void match_load_map(hitgrid *client)
{
    static hitgrid_body tiles[SIDE * SIDE];
    const hitgrid_point corners[] = {{0, 0}, {1, 1}};
    const hitgrid_shape box = {HITGRID_BOX, corners, .point_count = 2};
    size_t count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE;
        int y = i / SIDE;
        if (is_wall(x, y))
            tiles[count++] =
                (hitgrid_body){hitgrid_id_number((uint64_t)i), &box, {x, y}, .mask = 1};
    }
    hitgrid_reply_free(remote_await(
        client,
        hitgrid_create(client, MAP, &(hitgrid_set_options){.keep = HITGRID_KEEP_MEMORY}, NULL)));
    hitgrid_reply_free(remote_await(client, hitgrid_put(client, MAP, tiles, count, NULL)));
}

void match_load_tiled_map(const char *program, const char *address)
{
    struct scratch scratch;
    char cli[1024];
    char path[1024];
    if (!scratch_make(&scratch))
        bench_fail("matches-tiled", "there is no temporary folder");
    snprintf(cli, sizeof cli, "%.*s", (int)strlen(program) - 1, program);
    snprintf(path, sizeof path, "%s/map.tmx", scratch.path);
    FILE *file = fopen(path, "w");
    if (!file)
        bench_fail(path, "cannot be written");
    fprintf(file,
            "<map orientation='orthogonal' width='%d' height='%d' tilewidth='1' tileheight='1'>"
            "<tileset firstgid='1' tilewidth='1' tileheight='1' tilecount='1'/>"
            "<layer name='Walls' width='%d' height='%d'><data encoding='csv'>",
            SIDE, SIDE, SIDE, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        fprintf(file, "%s%d", i > 0 ? "," : "", is_wall(i % SIDE, i / SIDE));
    fputs("</data></layer></map>\n", file);
    fclose(file);
    bench_command((char *[]){cli, "-s", (char *)address, "load", MAP, path, "--walls", "all", NULL},
                  1, NULL);
    scratch_remove(&scratch);
}

void match_drop_map(hitgrid *client)
{
    remote_drop(client, MAP);
}

void match_open(struct match *match, const char *address, size_t number)
{
    const hitgrid_shape disc = {HITGRID_CIRCLE, &(hitgrid_point){0, 0}, 1, .radius = RADIUS};
    const hitgrid_set_options options = {.keep = HITGRID_KEEP_CONNECTION, .history = MATCH_HISTORY};
    hitgrid_body players[MATCH_PLAYERS];
    bool taken[SIDE][SIDE] = {0};
    hitgrid *client = match->client = remote_connect(address);
    match->number = number;
    match->random = (struct random){BENCH_SEED + number};
    snprintf(match->set, sizeof match->set, "match %zu", number);
    for (size_t id = 0; id < MATCH_PLAYERS;) {
        int x = (int)random_below(&match->random, SIDE);
        int y = (int)random_below(&match->random, SIDE);
        if (is_wall(x, y) || taken[x][y])
            continue;
        taken[x][y] = true;
        match->trail[0][id] = hitgrid_xy(x + 0.5, y + 0.5);
        players[id] = (hitgrid_body){hitgrid_id_number(id), &disc, match->trail[0][id], .mask = 1};
        match->steps[id] = (hitgrid_step){.id = players[id].id,
                                          .angle = random_between(&match->random, -M_PI, M_PI)};
        id++;
    }
    hitgrid_reply_free(remote_await(client, hitgrid_create(client, match->set, &options, NULL)));
    hitgrid_reply_free(
        remote_await(client, hitgrid_put(client, match->set, players, MATCH_PLAYERS, NULL)));
}

static void aim(struct match *match, struct volley *volley)
{
    volley->at = match->sent > LAG ? match->sent - LAG : 1;
    for (size_t i = 0; i < MATCH_SHOTS; i++) {
        size_t id = random_below(&match->random, MATCH_PLAYERS);
        hitgrid_point from = match->trail[match->answered % MATCH_HISTORY][id];
        double angle = match->steps[id].angle;
        volley->shooters[i] = hitgrid_id_number(id);
        volley->angles[i] = angle;
        volley->from[i] = from;
        volley->to[i] = hitgrid_xy(from.x + RANGE * cos(angle), from.y + RANGE * sin(angle));
    }
}

bool match_send_tick(struct match *match)
{
    if (match->sent - match->answered >= MATCH_HISTORY)
        return false;
    hitgrid *client = match->client;
    struct volley *volley = &match->volleys[++match->sent % MATCH_HISTORY];
    const char *const sets[] = {MAP, match->set};
    const hitgrid_cast_options cast = {.also = sets, .also_count = 1, .ignore = volley->shooters};
    const hitgrid_sight_options cone = {.width = 2, .cover = {.sets = sets, .set_count = 1}};
    for (hitgrid_step *step = match->steps; step < match->steps + MATCH_PLAYERS; step++) {
        step->angle += random_between(&match->random, -0.2, 0.2);
        step->shift = hitgrid_xy(SPEED * cos(step->angle), SPEED * sin(step->angle));
    }
    aim(match, volley);
    hitgrid_batch_begin(client);
    hitgrid_slide(client, match->set, match->steps, MATCH_PLAYERS,
                  &(hitgrid_slide_options){.against = sets, .against_count = 2}, NULL);
    hitgrid_tick(client, match->set, match->sent, NULL);
    hitgrid_raycast_many_with(client, match->set, volley->from, volley->to, MATCH_SHOTS, &cast,
                              &(hitgrid_query_options){.at = (double)volley->at}, NULL);
    hitgrid_sight(client, match->set, volley->shooters, MATCH_SHOTS, SIGHT_RADIUS, &cone, NULL,
                  NULL);
    remote_check(client, hitgrid_batch_end(client, NULL));
    hitgrid_flush(client);
    return true;
}

static double squared(double x, double y)
{
    return x * x + y * y;
}

static bool touches_wall(hitgrid_point centre, double radius)
{
    for (int x = (int)(centre.x - radius); x <= (int)(centre.x + radius); x++) {
        for (int y = (int)(centre.y - radius); y <= (int)(centre.y + radius); y++) {
            if (is_wall(x, y) &&
                squared(fmax(fabs(centre.x - x - 0.5) - 0.5, 0),
                        fmax(fabs(centre.y - y - 0.5) - 0.5, 0)) <= radius * radius)
                return true;
        }
    }
    return false;
}

static void check_places(const hitgrid_point *places)
{
    for (size_t id = 0; id < MATCH_PLAYERS; id++) {
        if (touches_wall(places[id], RADIUS - ROUNDING))
            bench_fail("matches", "a player is in a wall");
        for (size_t other = 0; other < id; other++) {
            if (squared(places[id].x - places[other].x, places[id].y - places[other].y) <
                squared(2 * RADIUS - ROUNDING, 0))
                bench_fail("matches", "two players overlap");
        }
    }
}

/* How far along the ray it enters the tile, by the slab method; INFINITY if it does not. */
static double tile_entry(hitgrid_point from, hitgrid_point way, int x, int y)
{
    double left = (x - from.x) / way.x;
    double right = (x + 1 - from.x) / way.x;
    double low = (y - from.y) / way.y;
    double high = (y + 1 - from.y) / way.y;
    double entry = fmax(0, fmax(fmin(left, right), fmin(low, high)));
    return entry <= fmin(fmax(left, right), fmax(low, high)) ? entry : INFINITY;
}

/* By brute force: how far a ray of this length gets among the walls. */
static double wall_distance(hitgrid_point from, hitgrid_point way, double length)
{
    hitgrid_point to = {from.x + length * way.x, from.y + length * way.y};
    for (int x = (int)fmax(fmin(from.x, to.x), 0); x <= fmin(fmax(from.x, to.x), SIDE); x++) {
        for (int y = (int)fmax(fmin(from.y, to.y), 0); y <= fmin(fmax(from.y, to.y), SIDE); y++)
            length = is_wall(x, y) ? fmin(length, tile_entry(from, way, x, y)) : length;
    }
    return length;
}

static void check_shot(const struct volley *volley, size_t shot, const hitgrid_point *places,
                       const hitgrid_hit *hit)
{
    hitgrid_point from = volley->from[shot];
    hitgrid_point way = {(volley->to[shot].x - from.x) / RANGE,
                         (volley->to[shot].y - from.y) / RANGE};
    double nearest = wall_distance(from, way, RANGE);
    for (size_t id = 0; id < MATCH_PLAYERS; id++) {
        hitgrid_point offset = {places[id].x - from.x, places[id].y - from.y};
        double along = offset.x * way.x + offset.y * way.y;
        double chord = RADIUS * RADIUS - squared(offset.x * way.y - offset.y * way.x, 0);
        if (id != volley->shooters[shot].number && chord >= 0 && along + sqrt(chord) >= 0)
            nearest = fmin(nearest, fmax(along - sqrt(chord), 0));
    }
    if (fabs((hit ? hit->distance : RANGE) - nearest) > ROUNDING)
        bench_fail("matches", "a rewound shot does not end where brute force has it");
}

/* Whoever is seen is in range, and whoever has its centre in plain view is seen. */
static void check_sight(const struct match *match, size_t looker, const hitgrid_reply *sight,
                        size_t row)
{
    const hitgrid_point *places = match->trail[match->answered % MATCH_HISTORY];
    size_t listed = 0;
    for (size_t id = 0; id < MATCH_PLAYERS; id++) {
        const hitgrid_hit *hit = hitgrid_reply_hit(sight, row, listed);
        bool seen = hit && hit->id.number == id;
        hitgrid_point offset = {places[id].x - places[looker].x, places[id].y - places[looker].y};
        double distance = sqrt(squared(offset.x, offset.y));
        listed += seen;
        if (seen && (id == looker || distance > SIGHT_RADIUS + RADIUS + ROUNDING))
            bench_fail("matches", "a player sees what is out of range");
        if (seen || id == looker || distance > SIGHT_RADIUS)
            continue;
        hitgrid_point way = {offset.x / distance, offset.y / distance};
        double angle = match->volleys[match->answered % MATCH_HISTORY].angles[row];
        if (way.x * cos(angle) + way.y * sin(angle) > cos(1) &&
            wall_distance(places[looker], way, distance) == distance)
            bench_fail("matches", "a player misses one who is in plain view");
    }
}

void match_read_tick(struct match *match, const hitgrid_reply *reply)
{
    if (hitgrid_reply_failure(reply))
        bench_fail("matches", hitgrid_reply_message(hitgrid_reply_failure(reply)));
    size_t slot = ++match->answered % MATCH_HISTORY;
    const struct volley *volley = &match->volleys[slot];
    const hitgrid_reply *sight = hitgrid_reply_item(reply, SIGHT);
    for (size_t id = 0; id < MATCH_PLAYERS; id++) {
        const hitgrid_slide_result *slide =
            hitgrid_reply_slide(hitgrid_reply_item(reply, SLIDE), id);
        if (!slide)
            bench_fail("matches", "not every player slid");
        match->trail[slot][id] = slide->position;
        match->stops += slide->stop_count;
    }
    bool checked = (match->answered + match->number) % CHECKED_EVERY == 0;
    if (checked)
        check_places(match->trail[slot]);
    for (size_t shot = 0; shot < MATCH_SHOTS; shot++) {
        const hitgrid_hit *hit = hitgrid_reply_hit(hitgrid_reply_item(reply, SHOTS), shot, 0);
        match->hits += hit && strcmp(hit->set, MAP) != 0;
        for (size_t i = 0; hitgrid_reply_hit(sight, shot, i); i++)
            match->seen++;
        if (checked) {
            check_shot(volley, shot, match->trail[volley->at % MATCH_HISTORY], hit);
            check_sight(match, volley->shooters[shot].number, sight, shot);
        }
    }
}
