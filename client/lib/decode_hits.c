/* The results of contains and closest. */
#include "decoder.h"

struct hit_list {
    hitgrid_hit *hits;
    size_t count, capacity;
};

static bool make_room(struct decoder *decoder, struct hit_list *list, size_t more)
{
    if (more <= list->capacity - list->count)
        return true;
    size_t capacity = 2 * list->capacity + more;
    hitgrid_hit *hits = decoder_alloc(decoder, capacity, sizeof *hits);
    if (!hits)
        return false;
    if (list->count > 0)
        memcpy(hits, list->hits, list->count * sizeof *hits);
    list->hits = hits;
    list->capacity = capacity;
    return true;
}

/* The rest of a row: the props, which are nil if they were not asked for, then anything newer. */
static bool decode_row_end(struct decoder *decoder, size_t left, hitgrid_hit *hit)
{
    return left == 0 || ((decode_nil(decoder) || decode_encoded(decoder, &hit->props)) &&
                         decode_skip(decoder, left - 1));
}

static bool decode_ids(struct decoder *decoder, struct hit_list *list)
{
    size_t count;
    if (!decode_array(decoder, 0, &count) || !make_room(decoder, list, count))
        return false;
    for (; count > 0; count--) {
        hitgrid_hit *hit = &list->hits[list->count++];
        msgpack_object head;
        *hit = (hitgrid_hit){0};
        if (!cursor_next(&decoder->cursor, &head))
            return false;
        bool read = value_is_array(&head)
                        ? head.via.array.size > 0 && decode_id(decoder, &hit->id) &&
                              decode_row_end(decoder, head.via.array.size - 1, hit)
                        : head_to_id(decoder, &head, &hit->id);
        if (!read)
            return false;
    }
    return true;
}

static bool decode_nearest(struct decoder *decoder, struct hit_list *list)
{
    size_t count;
    if (decode_nil(decoder))
        return true;
    if (!decode_array(decoder, 4, &count) || !make_room(decoder, list, 1))
        return false;
    hitgrid_hit *hit = &list->hits[list->count++];
    hit->props = (hitgrid_bytes){0};
    return decode_id(decoder, &hit->id) && decode_double(decoder, &hit->distance) &&
           decode_double(decoder, &hit->point.x) && decode_double(decoder, &hit->point.y) &&
           decode_row_end(decoder, count - 4, hit);
}

bool decode_hits(struct decoder *decoder, hitgrid_reply *reply)
{
    bool many = reply->form == FORM_MANY_IDS || reply->form == FORM_MANY_HITS;
    bool ids = reply->form == FORM_IDS || reply->form == FORM_MANY_IDS;
    struct hit_list list = {0};
    reply->count = 1;
    if (many && !decode_array(decoder, 0, &reply->count))
        return false;
    uint32_t *ends = decoder_alloc(decoder, reply->count, sizeof *ends);
    if (!ends || !make_room(decoder, &list, many ? reply->count + reply->count / 8 : 0))
        return false;
    for (size_t i = 0; i < reply->count; i++) {
        if (!(ids ? decode_ids(decoder, &list) : decode_nearest(decoder, &list)))
            return false;
        ends[i] = (uint32_t)list.count;
    }
    reply->elements = list.hits;
    reply->ends = ends;
    return true;
}
