/* The results of relax and fracture. */
#include "decoder.h"

bool decode_relaxation(struct decoder *decoder, hitgrid_reply *reply)
{
    hitgrid_relaxation *relaxation = decoder_alloc(decoder, 1, sizeof *relaxation);
    size_t count;
    if (!relaxation || !decode_map(decoder, &count))
        return false;
    *relaxation = (hitgrid_relaxation){0};
    reply->elements = relaxation;
    reply->count = 1;
    bool read = true;
    for (struct text key; read && count > 0; count--) {
        read = decode_text(decoder, &key) &&
               (text_is(key, "iterations") ? decode_whole(decoder, &relaxation->iterations)
                : text_is(key, "shift")    ? decode_double(decoder, &relaxation->shift)
                                           : decode_skip(decoder, 1));
    }
    return read;
}

static bool decode_outline(struct decoder *decoder, hitgrid_shard *shard)
{
    hitgrid_shape shape = {0};
    if (!decode_shape(decoder, &shape) || shape.type != HITGRID_POLYGON || shape.part_count != 1 ||
        shape.parts[0].point_count < 4)
        return false;
    shard->vertices = shape.parts[0].points;
    shard->vertex_count = shape.parts[0].point_count - 1;
    return true;
}

static bool decode_shard(struct decoder *decoder, hitgrid_shard *shard)
{
    size_t count;
    bool read = decode_map(decoder, &count);
    *shard = (hitgrid_shard){0};
    for (struct text key; read && count > 0; count--) {
        read = decode_text(decoder, &key) &&
               (text_is(key, "shape")      ? decode_outline(decoder, shard)
                : text_is(key, "position") ? decode_point(decoder, &shard->position)
                : text_is(key, "area")     ? decode_double(decoder, &shard->area)
                                           : decode_skip(decoder, 1));
    }
    return read && shard->vertices;
}

bool decode_shards(struct decoder *decoder, hitgrid_reply *reply)
{
    if (!decode_array(decoder, 0, &reply->count))
        return false;
    hitgrid_shard *shards = decoder_alloc(decoder, reply->count, sizeof *shards);
    bool read = shards != NULL;
    reply->elements = shards;
    for (size_t i = 0; read && i < reply->count; i++)
        read = decode_shard(decoder, &shards[i]);
    return read;
}
