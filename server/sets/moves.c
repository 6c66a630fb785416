#include "sets/moves.h"

#include "base/prefetch.h"
#include "codec/fields.h"

#define LAG ((size_t)6)
#define RING 32

static inline void take_move(const struct moves *moves, size_t index, struct move *move)
{
    if (!moves->packed) {
        *move = moves->read[index];
        return;
    }
    const char *record = moves->packed + index * PACKED_MOVE;
    move->id.number = packed_word(record);
    move->id.text = (struct text){0};
    move->id.numeric = move->turns = true;
    move->position = (struct point){packed_double(record + 8), packed_double(record + 16)};
    move->angle = packed_double(record + 24);
}

struct move moves_at(const struct moves *moves, size_t index)
{
    struct move move;
    take_move(moves, index, &move);
    return move;
}

static bool read_move(const msgpack_object *value, struct move *move, struct error *error)
{
    if (!value_is_array(value) || value->via.array.size < 3 || value->via.array.size > 4)
        return error_set(error, STATUS_BAD_REQUEST, "expected [id, x, y] or [id, x, y, angle]");
    const msgpack_object *parts = value->via.array.ptr;
    move->turns = value->via.array.size == 4 && !value_absent(&parts[3]);
    if (!id_read(&parts[0], &move->id, error))
        return false;
    return (number_read(&parts[1], "x", &move->position.x, error) &&
            number_read(&parts[2], "y", &move->position.y, error) &&
            (!move->turns || number_read(&parts[3], "angle", &move->angle, error))) ||
           error_locate(error, "body %s", id_quote(&move->id).text);
}

static bool check_packed(struct moves *moves, msgpack_object_bin bin, size_t most,
                         struct error *error)
{
    if (bin.size % PACKED_MOVE != 0)
        return error_set(error, STATUS_BAD_REQUEST,
                         "packed moves take %d bytes each, but the bin has %u", PACKED_MOVE,
                         bin.size);
    *moves = (struct moves){.count = bin.size / PACKED_MOVE, .packed = bin.ptr};
    if (!list_size_check(moves->count, "moves", most, error))
        return false;
    for (size_t i = 0; i < moves->count; i++) {
        struct move move;
        take_move(moves, i, &move);
        if (!point_check(move.position, error) || !magnitude_check(move.angle, "angle", error))
            return error_locate(error, "move %zu, body %s", i, id_quote(&move.id).text);
    }
    return true;
}

bool moves_read(struct moves *moves, const msgpack_object *value, size_t most, msgpack_zone *zone,
                struct error *error)
{
    if (value->type == MSGPACK_OBJECT_BIN)
        return check_packed(moves, value->via.bin, most, error);
    msgpack_object_array list;
    if (!list_read(value, "moves", most, &list, error))
        return false;
    struct move *read = msgpack_zone_malloc(zone, list.size * sizeof *read);
    if (!read)
        return error_no_memory(error);
    for (uint32_t i = 0; i < list.size; i++) {
        if (!read_move(&list.ptr[i], &read[i], error))
            return error_locate(error, "move %u", i);
    }
    *moves = (struct moves){.count = list.size, .read = read};
    return true;
}

bool moves_validate(const struct moves *moves, const struct space *space, reach_finder *find,
                    void *context, struct error *error)
{
    for (size_t i = 0; !space->flat && i < moves->count; i++) {
        struct move move = moves_at(moves, i);
        struct latitudes reach;
        if (!validate_pose(space, find(context, &move.id, &reach) ? &reach : NULL, move.position,
                           move.turns ? move.angle : 0, error))
            return error_locate(error, "move %zu, body %s", i, id_quote(&move.id).text);
    }
    return true;
}

static void prefetch_body(const struct set *set, uint32_t item)
{
    const struct body *body = set->table.bodies[item];
    prefetch(body);
    prefetch(&body->ttl);
    prefetch(body->tail);
    slots_prefetch(&set->slots, item);
}

static bool make_move(struct set *set, const struct move *move, uint32_t guess)
{
    uint32_t item = body_table_confirm(&set->table, guess, &move->id);
    if (item != NO_ITEM)
        set_move(set, item, move->position, move->turns ? &move->angle : NULL);
    return item != NO_ITEM;
}

/*
 * Moves pass through stages, each a few moves behind the last. A stage starts loading what the
 * next one reads, so the cache misses of later moves overlap the arithmetic of this one.
 */
size_t moves_apply(const struct moves *moves, struct set *set)
{
    const struct body_table *table = &set->table;
    struct move ring[RING] = {0};
    uint32_t clues[RING] = {0}; /* A hash, and then an item. */
    size_t count = table->count > 0 ? moves->count : 0;
    size_t found = 0;
    for (size_t lead = 0; lead < count + 4 * LAG; lead++) {
        size_t at = lead; /* Wraps around below 0, and is then past the end. */
        if (at < count) {
            take_move(moves, at, &ring[at % RING]);
            clues[at % RING] = body_table_prefetch(table, &ring[at % RING].id);
        }
        at -= LAG;
        if (at < count)
            clues[at % RING] = body_table_guess(table, clues[at % RING]);
        at -= LAG;
        if (at < count && clues[at % RING] != NO_ITEM)
            prefetch_body(set, clues[at % RING]);
        at -= LAG;
        if (at < count && clues[at % RING] != NO_ITEM)
            prefetch(&body_solid(table->bodies[clues[at % RING]]).shape->circle.radius);
        at -= LAG;
        if (at < count)
            found += make_move(set, &ring[at % RING], clues[at % RING]);
    }
    return found;
}
