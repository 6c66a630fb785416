#include "sets/moves.h"

#include "sets/fields.h"

#define BLOCK 32

struct move {
    struct id id;
    struct point position;
    double angle;
    bool turns;
};

static inline struct move move_at(const struct moves *moves, size_t index)
{
    if (!moves->packed)
        return moves->read[index];
    const char *record = moves->packed + index * PACKED_MOVE;
    return (struct move){{packed_word(record), .numeric = true},
                         {packed_double(record + 8), packed_double(record + 16)},
                         packed_double(record + 24),
                         true};
}

struct id moves_id(const struct moves *moves, size_t index)
{
    return move_at(moves, index).id;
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
        struct move move = move_at(moves, i);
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

/* In stages over a block of moves, so that their cache misses overlap. */
size_t moves_apply(const struct moves *moves, struct set *set)
{
    size_t found = 0;
    for (size_t start = 0; start < moves->count; start += BLOCK) {
        size_t count = moves->count - start < BLOCK ? moves->count - start : BLOCK;
        struct move block[BLOCK];
        uint32_t items[BLOCK];
        for (size_t i = 0; i < count; i++) {
            block[i] = move_at(moves, start + i);
            roster_prefetch(&set->roster, &block[i].id);
        }
        for (size_t i = 0; i < count; i++)
            items[i] = roster_find(&set->roster, &block[i].id);
        for (size_t i = 0; i < count; i++) {
            if (items[i] != NO_ITEM) {
                __builtin_prefetch(&body_solid(set->roster.bodies[items[i]]).shape->circle);
                slots_prefetch(&set->slots, items[i]);
            }
        }
        for (size_t i = 0; i < count; i++) {
            if (items[i] != NO_ITEM) {
                set_move(set, items[i], block[i].position, block[i].turns ? &block[i].angle : NULL);
                found++;
            }
        }
    }
    return found;
}
