#include "codec/change_wire.h"

#include <assert.h>

#include "base/clock.h"
#include "base/mem.h"
#include "codec/body_wire.h"
#include "codec/fields.h"
#include "codec/id_wire.h"

/* What indexing a new body takes, at the most and with the tables' growth. */
#define INDEX_BYTES 128
#define DAY_SECONDS 86400

const struct move_words words_of_move = {"move", "moves", "x", "y"};
const struct move_words words_of_slide = {"slide", "steps", "dx", "dy"};

static bool read_move(const msgpack_object *value, const struct move_words *words,
                      struct move *move, struct error *error)
{
    if (!value_is_array(value) || value->via.array.size < 3 || value->via.array.size > 4)
        return error_set(error, STATUS_BAD_REQUEST, "expected [id, %s, %s] or [id, %s, %s, angle]",
                         words->x, words->y, words->x, words->y);
    const msgpack_object *parts = value->via.array.ptr;
    move->turns = value->via.array.size == 4 && !value_absent(&parts[3]);
    if (!id_read(&parts[0], &move->id, error))
        return false;
    return (number_read(&parts[1], words->x, &move->position.x, error) &&
            number_read(&parts[2], words->y, &move->position.y, error) &&
            (!move->turns || number_read(&parts[3], "angle", &move->angle, error))) ||
           error_locate(error, "body %s", id_quote(&move->id).text);
}

static bool check_packed(struct moves *moves, msgpack_object_bin bin,
                         const struct move_words *words, size_t most, struct error *error)
{
    assert(bin.ptr);
    if (bin.size % PACKED_MOVE != 0)
        return error_set(error, STATUS_BAD_REQUEST,
                         "packed %s take %d bytes each, but the bin has %u", words->many,
                         PACKED_MOVE, bin.size);
    *moves = (struct moves){.count = bin.size / PACKED_MOVE, .packed = bin.ptr};
    if (!list_size_check(moves->count, words->many, most, error))
        return false;
    for (size_t i = 0; i < moves->count; i++) {
        struct move move = moves_at(moves, i);
        if (!magnitude_check(move.position.x, words->x, error) ||
            !magnitude_check(move.position.y, words->y, error) ||
            !magnitude_check(move.angle, "angle", error))
            return error_locate(error, "%s %zu, body %s", words->one, i, id_quote(&move.id).text);
    }
    return true;
}

bool moves_read(struct moves *moves, const msgpack_object *value, const struct move_words *words,
                size_t most, msgpack_zone *zone, struct error *error)
{
    if (value->type == MSGPACK_OBJECT_BIN)
        return check_packed(moves, value->via.bin, words, most, error);
    msgpack_object_array list;
    if (!list_read(value, words->many, most, &list, error))
        return false;
    struct move *read = msgpack_zone_malloc(zone, list.size * sizeof *read);
    if (!read)
        return error_no_memory(error);
    for (uint32_t i = 0; i < list.size; i++) {
        if (!read_move(&list.ptr[i], words, &read[i], error))
            return error_locate(error, "%s %u", words->one, i);
    }
    *moves = (struct moves){.count = list.size, .read = read};
    return true;
}

static bool read_time(const msgpack_object *value, double now, double *seconds, struct error *error)
{
    if (!value_number(value, seconds))
        return error_set(error, STATUS_BAD_REQUEST,
                         "time must be a number of seconds since 1970, not %s", value_kind(value));
    if (!isfinite(*seconds))
        return error_set(error, STATUS_BAD_REQUEST, "time is %s",
                         isnan(*seconds) ? "NaN" : "infinite");
    return *seconds <= now + DAY_SECONDS ||
           error_set(
               error, STATUS_BAD_REQUEST,
               "time %.15g is over a day ahead; it must be seconds since 1970, not milliseconds",
               *seconds);
}

static bool read_fix(const msgpack_object *value, double now, struct fix *fix, struct error *error)
{
    if (!value_is_array(value) || value->via.array.size < 3 || value->via.array.size > 4)
        return error_set(error, STATUS_BAD_REQUEST, "expected [id, x, y] or [id, x, y, time]");
    const msgpack_object *parts = value->via.array.ptr;
    bool has_time = value->via.array.size == 4 && !value_absent(&parts[3]);
    fix->time = NO_FIX;
    return id_read(&parts[0], &fix->id, error) &&
           ((number_read(&parts[1], "x", &fix->position.x, error) &&
             number_read(&parts[2], "y", &fix->position.y, error) &&
             (!has_time || read_time(&parts[3], now, &fix->time, error))) ||
            error_locate(error, "body %s", id_quote(&fix->id).text));
}

static bool read_fixes(struct track *track, const msgpack_object *value, size_t most,
                       msgpack_zone *zone, struct error *error)
{
    msgpack_object_array list;
    double now = wall_seconds();
    if (!list_read(value, "fixes", most, &list, error))
        return false;
    track->fixes = msgpack_zone_malloc(zone, list.size * sizeof *track->fixes);
    if (!track->fixes)
        return error_no_memory(error);
    for (track->count = 0; track->count < list.size; track->count++) {
        if (!read_fix(&list.ptr[track->count], now, &track->fixes[track->count], error))
            return error_locate(error, "fix %zu", track->count);
    }
    return true;
}

bool keep_read(const msgpack_object *value, enum keep *keep, struct error *error)
{
    size_t choice = *keep;
    bool read = choice_read(value, "keep", keep_names, KEEP_UNSTATED, &choice, error);
    *keep = (enum keep)choice;
    return read;
}

bool change_read_put(struct change *change, const msgpack_object *bodies,
                     const struct limits *limits, struct error *error)
{
    msgpack_object_array list;
    if (!list_read(bodies, "bodies", limits->of[LIMIT_ITEMS], &list, error) ||
        !change_reserve(change, list.size, error))
        return false;
    struct body_reader reader = {limits, .space = change->space};
    size_t done = 0;
    mem_obey_cap(true);
    for (; done < list.size; done++) {
        change->bodies[done] = body_read(&reader, &list.ptr[done], done, error);
        if (!change->bodies[done])
            break;
    }
    mem_obey_cap(false);
    body_reader_free(&reader);
    return done == list.size && (mem_has_room(INDEX_BYTES * done) || error_no_memory(error));
}

bool change_read_bodies(struct change *change, const msgpack_object *list,
                        const struct limits *limits, msgpack_zone *zone, struct error *error)
{
    struct id *ids;
    size_t count;
    if (change->kind == CHANGE_PUT)
        return change_read_put(change, list, limits, error);
    if (change->kind == CHANGE_TRACK)
        return read_fixes(&change->track, list, limits->of[LIMIT_ITEMS], zone, error);
    if (change->kind == CHANGE_MOVE)
        return moves_read(&change->moves, list, &words_of_move, limits->of[LIMIT_ITEMS], zone,
                          error);
    return ids_read(list, "ids", limits->of[LIMIT_ITEMS], zone, &ids, &count, error) &&
           change_prepare_delete(change, ids, count, error);
}
