#include "sets/history.h"

#include "base/mem.h"
#include "sets/subset.h"

#define TRAIL_COST 8
#define TRAILS_AHEAD 6
/* A circle is made this much larger than its trail, so that it lasts for some ticks. */
#define TRAIL_ROOM 1.3

struct history *history_new(size_t most_ticks)
{
    struct history *history = mem_zeroed(1, sizeof *history);
    if (history) {
        history->most_ticks = most_ticks;
        history->index.space = &space_plane;
    }
    return history;
}

static struct body_state *block_of(const struct trail *trail)
{
    return trail->states ? trail->states - trail->dropped : NULL;
}

/* Of states in a row that have the same body, only the last retains it. */
static bool retains(const struct trail *trail, size_t index)
{
    const struct body *body = trail->states[index].body;
    return body && (index + 1 == trail->count || trail->states[index + 1].body != body);
}

static struct trail trail_copy(const struct trail *trail)
{
    struct trail copy = *trail;
    for (size_t i = 0; i < trail->count; i++) {
        if (retains(trail, i))
            body_retain(trail->states[i].body);
    }
    if (trail->states)
        copy.states = (struct body_state *)mem_must_copy(block_of(trail), trail->capacity,
                                                         sizeof *trail->states) +
                      trail->dropped;
    return copy;
}

struct history *history_copy(const struct history *history)
{
    if (!history)
        return NULL;
    struct history *copy = mem_must_copy(history, 1, sizeof *history);
    copy->ticks = mem_must_copy(history->ticks, history->tick_capacity, sizeof *copy->ticks);
    for (size_t i = 0; i < history->tick_count; i++)
        copy->ticks[i].items =
            mem_must_copy(history->ticks[i].items, history->ticks[i].count, sizeof(uint32_t));
    copy->index.table = body_table_copy(&history->index.table);
    copy->index.slots = slots_copy(&history->index.slots);
    copy->trails = mem_must_zeroed(history->trail_capacity, sizeof *copy->trails);
    for (size_t i = 0; i < history->index.table.item_count; i++)
        copy->trails[i] = trail_copy(&history->trails[i]);
    copy->touched = body_table_copy(&history->touched);
    copy->were_put = mem_must_copy(history->were_put, history->put_capacity, sizeof(bool));
    copy->moved = mem_must_copy(history->moved, history->moved_capacity, sizeof *copy->moved);
    copy->notes = mem_must_copy(history->notes, history->note_capacity, sizeof *copy->notes);
    return copy;
}

static void drop_states(struct trail *trail, uint32_t count)
{
    for (; count > 0; count--, trail->count--, trail->dropped++, trail->states++) {
        if (retains(trail, 0))
            body_release(trail->states->body);
    }
}

static uint32_t room_for(uint32_t states)
{
    return states + 1 + states / 2;
}

/* It also moves the states to the start of their block. */
static void resize_trail(struct history *history, struct trail *trail, uint32_t capacity)
{
    struct body_state *block = block_of(trail);
    if (trail->dropped > 0)
        memmove(block, trail->states, trail->count * sizeof *block);
    history->bytes += ((size_t)capacity - trail->capacity) * sizeof *block;
    if (capacity == 0)
        mem_free(block);
    trail->states = capacity == 0                 ? NULL
                    : capacity == trail->capacity ? block
                                                  : mem_must_resize(block, capacity, sizeof *block);
    trail->capacity = capacity;
    trail->dropped = 0;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    for (size_t i = 0; i < history->index.table.item_count; i++) {
        drop_states(&history->trails[i], history->trails[i].count);
        mem_free(block_of(&history->trails[i]));
    }
    for (size_t i = 0; i < history->tick_count; i++)
        mem_free(history->ticks[i].items);
    body_table_free(&history->index.table);
    slots_free(&history->index.slots);
    body_table_free(&history->touched);
    mem_free(history->trails);
    mem_free(history->ticks);
    mem_free(history->were_put);
    mem_free(history->moved);
    mem_free(history->notes);
    mem_free(history);
}

size_t history_bytes(const struct history *history)
{
    return !history ? 0
                    : sizeof *history + history->bytes + body_table_bytes(&history->index.table) +
                          slots_bytes(&history->index.slots) + body_table_bytes(&history->touched) +
                          history->trail_capacity * sizeof *history->trails +
                          history->tick_capacity * sizeof *history->ticks + history->put_capacity +
                          mem_size(history->moved) + mem_size(history->notes);
}

void history_note(struct set *set, const struct id *id, bool was_put)
{
    struct history *history = set->history;
    struct body_table *touched = &history->touched;
    uint32_t item = body_table_find(touched, id);
    struct body *body = (struct body *)set_find(set, id);
    body = body ? body : (struct body *)set_find(&history->index, id);
    /* One that came and went between two ticks leaves nothing behind. */
    if (!body && item != NO_ITEM)
        body_release(body_table_remove(touched, item));
    if (!body)
        return;
    if (item == NO_ITEM) {
        body_retain(body);
        item = body_table_add(touched, body);
        mem_must_reserve(&history->were_put, &history->put_capacity, (size_t)item + 1,
                         sizeof(bool));
        history->were_put[item] = false;
    }
    history->were_put[item] |= was_put;
}

void history_note_move(struct history *history, uint32_t item)
{
    size_t known = history->note_capacity;
    if (item >= known) {
        mem_must_grow(&history->notes, &history->note_capacity, (size_t)item + 1,
                      sizeof *history->notes);
        memset(history->notes + known, 0,
               (history->note_capacity - known) * sizeof *history->notes);
    }
    if (history->notes[item].has_moved)
        return;
    history->notes[item].has_moved = true;
    mem_must_reserve(&history->moved, &history->moved_capacity, history->moved_count + 1,
                     sizeof item);
    history->moved[history->moved_count++] = item;
}

size_t history_tick_bytes(const struct history *history)
{
    return history_changes(history) *
           (2 * sizeof(struct body_state) + sizeof(struct trail) + SUBSET_BODY_BYTES);
}

size_t history_tick_cost(const struct history *history)
{
    size_t trimmed = history->tick_count > 1 ? history->ticks[1].count : 0;
    return (TRAIL_COST + history->tick_count / 4) *
           (history->touched.item_count + history->moved_count + trimmed);
}

/* Covers the body in each of its states, and on its way between them. */
static struct circle trail_circle(const struct trail *trail)
{
    const struct body_state *states = trail->states;
    struct box centres = box_empty();
    double radius = 0;
    bool turns = false;
    for (size_t i = 1; i < trail->count; i++)
        turns |= states[i].angle != states[0].angle;
    const struct pose pose = turns ? pose_none : pose_of((struct point){0, 0}, states[0].angle);
    const struct body *last = NULL;
    struct circle circle = {{0, 0}, 0}; /* From the body's origin. */
    for (size_t i = 0; i < trail->count; i++) {
        if (!states[i].body)
            continue;
        if (states[i].body != last) {
            last = states[i].body;
            circle = solid_circle((struct solid){body_solid(last).shape, &pose});
            if (turns)
                circle = (struct circle){{0, 0}, circle.radius + point_length(circle.centre)};
            radius = greater(radius, circle.radius);
        }
        centres = box_including(centres, point_add(states[i].position, circle.centre));
    }
    radius = (trail->count > 1 ? TRAIL_ROOM : 1) *
             (radius + point_distance(centres.min, centres.max) / 2);
    struct point centre = box_centre(centres);
    return (struct circle){centre, radius + ROUNDING_SLACK * (radius + point_magnitude(centre))};
}

/*
 * After a state has been added, the usual case reads none of the older ones: the same body has gone
 * a little farther, and the circle grows if it must. False if the trail is due to be trimmed.
 */
static bool extend_trail(struct history *history, uint32_t item)
{
    struct trail *trail = &history->trails[item];
    const struct body_state *last = &trail->states[trail->count - 1];
    if (trail->count < 2 || trail->dropped + trail->count == trail->capacity || !last->body ||
        last->body != last[-1].body || last->body->form == BODY_ANY)
        return false;
    double reach = point_distance(last->position, trail->circle.centre) + last->body->radius;
    if (reach <= trail->circle.radius * (1 - ROUNDING_SLACK))
        return true;
    trail->circle.radius = TRAIL_ROOM * reach + ROUNDING_SLACK * point_magnitude(last->position);
    slots_move(&history->index.slots, item, trail->circle.centre, trail->circle.radius);
    return true;
}

/* Drops the states from before the oldest tick, and brings the index up to date. */
static void trim_trail(struct history *history, uint32_t item)
{
    struct trail *trail = &history->trails[item];
    struct body **listed = &history->index.table.bodies[item];
    uint32_t stale = 0;
    while (stale < trail->count && (!trail->states[stale].body ||
                                    (stale + 1 < trail->count &&
                                     trail->states[stale + 1].tick <= history->ticks[0].number)))
        stale++;
    drop_states(trail, stale);
    if (trail->count == 0) {
        resize_trail(history, trail, 0);
        slots_remove(&history->index.slots, item);
        body_release(body_table_remove(&history->index.table, item));
        return;
    }
    if (trail->count <= trail->capacity / 4)
        resize_trail(history, trail, trail->count);
    else if (trail->dropped > 0 && trail->dropped + trail->count == trail->capacity)
        resize_trail(history, trail, room_for(trail->count));
    if (*listed != trail->states[0].body) {
        body_release(*listed);
        body_retain(*listed = trail->states[0].body);
    }
    trail->circle = trail_circle(trail);
    slots_move(&history->index.slots, item, trail->circle.centre, trail->circle.radius);
}

static bool is_posed_at(const struct body_state *state, struct point position, double angle)
{
    return point_equal(state->position, position) && state->angle == angle;
}

/* It makes one for a body that is there. NO_ITEM if there is none. */
static uint32_t trail_of(struct history *history, const struct id *id, struct body *body)
{
    uint32_t item = body_table_find(&history->index.table, id);
    if (item != NO_ITEM || !body)
        return item;
    subset_index_put(&history->index, body);
    item = body_table_find(&history->index.table, id);
    mem_must_reserve(&history->trails, &history->trail_capacity, (size_t)item + 1,
                     sizeof *history->trails);
    history->trails[item] = (struct trail){0};
    return item;
}

/* Adds the body's state to a trail, unless that is no news. */
static void record(struct history *history, struct kept_tick *tick, uint32_t item,
                   struct body *body, bool is_new)
{
    struct trail *trail = &history->trails[item];
    bool is_same_body = trail->count > 0 && trail->states[trail->count - 1].body == body;
    struct point position = body ? body->pose.position : (struct point){0, 0};
    double angle = body ? body->angle : 0;
    if (is_same_body && is_posed_at(&trail->states[trail->count - 1], position, angle))
        return;
    if (trail->dropped + trail->count == trail->capacity)
        resize_trail(history, trail, room_for(trail->count));
    if (body && !is_same_body)
        body_retain(body);
    trail->states[trail->count++] = (struct body_state){.tick = tick->number & (UINT64_MAX / 2),
                                                        .is_new = is_new,
                                                        .body = body,
                                                        .position = position,
                                                        .angle = angle};
    tick->items[tick->count++] = item;
}

static void record_touched(struct set *set, struct kept_tick *tick)
{
    struct history *history = set->history;
    struct body_table *touched = &history->touched;
    for (size_t i = 0; i < touched->item_count; i++) {
        if (!touched->bodies[i])
            continue;
        struct id id = body_id(touched->bodies[i]);
        struct body *body = (struct body *)set_find(set, &id);
        uint32_t item = trail_of(history, &id, body);
        if (item != NO_ITEM)
            record(history, tick, item, body, history->were_put[i]);
    }
    body_table_free(touched);
    *touched = (struct body_table){0};
}

static void prefetch_trail(const struct history *history, uint32_t item)
{
    const struct trail *trail =
        item < history->index.table.item_count ? &history->trails[item] : NULL;
    if (trail && trail->count > 0) {

        prefetch(trail->states + trail->count - 1);
        prefetch(trail->states + trail->count);
    }
}

static void record_moved(struct set *set, struct kept_tick *tick)
{
    struct history *history = set->history;
    const struct body_table *listed = &history->index.table;
    for (size_t i = 0; i < history->moved_count; i++) {
        struct body *body = set->table.bodies[history->moved[i]];
        struct item_note *note = &history->notes[history->moved[i]];
        note->has_moved = false;
        if (i + TRAILS_AHEAD < history->moved_count)
            prefetch_trail(history, history->notes[history->moved[i + TRAILS_AHEAD]].trail);
        if (!body)
            continue;
        if (note->trail >= listed->item_count || listed->bodies[note->trail] != body) {
            struct id id = body_id(body);
            note->trail = trail_of(history, &id, body);
        }
        record(history, tick, note->trail, body, false);
    }
    history->moved_count = 0;
}

void history_tick(struct set *set, uint64_t number)
{
    struct history *history = set->history;
    struct kept_tick tick = {number,
                             mem_must_resize(NULL, history_changes(history), sizeof(uint32_t)), 0};
    record_touched(set, &tick);
    record_moved(set, &tick);
    bool is_full = history->tick_count == history->most_ticks;
    if (is_full) {
        history->bytes -= history->ticks[0].count * sizeof(uint32_t);
        mem_free(history->ticks[0].items);
        memmove(history->ticks, history->ticks + 1, --history->tick_count * sizeof tick);
    }
    mem_must_reserve(&history->ticks, &history->tick_capacity, history->tick_count + 1,
                     sizeof tick);
    history->ticks[history->tick_count++] = tick;
    history->bytes += tick.count * sizeof(uint32_t);
    for (size_t i = 0; i < tick.count; i++) {
        if (!extend_trail(history, tick.items[i]))
            trim_trail(history, tick.items[i]);
    }
    /* Those that changed in what is now the oldest tick have a state that no tick shows. If they
     * are still changing, that can wait. */
    for (size_t i = 0; is_full && i < history->ticks[0].count; i++) {
        const struct trail *trail = &history->trails[history->ticks[0].items[i]];
        if (trail->count > 1 &&
            (trail->states[trail->count - 1].tick < number || history->tick_count == 1) &&
            trail->states[1].tick <= history->ticks[0].number)
            trim_trail(history, history->ticks[0].items[i]);
    }
}
