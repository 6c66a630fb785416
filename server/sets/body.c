#include "sets/body.h"

#include "base/mem.h"
#include "proto/limits.h"
#include "proto/pack.h"

_Static_assert(offsetof(struct body, tail) + SHORT_ID == sizeof(struct body), "no byte is wasted");

static size_t block_size(size_t tail)
{
    return offsetof(struct body, tail) + (tail < SHORT_ID ? SHORT_ID : tail);
}

struct body *body_new(const struct id *id, struct text props)
{
    char encoded[MAX_NAME_BYTES + 9];
    struct buffer wire_id = {.data = encoded, .capacity = sizeof encoded, .limit = sizeof encoded};
    if (id->text.size > 0)
        pack_text(&wire_id, id->text);
    else
        pack_uint(&wire_id, id->number);

    struct body *body = mem_alloc(block_size(wire_id.size + props.size));
    if (!body)
        return NULL;
    *body = (struct body){.pose = {.cosine = 1},
                          .fix_time = NO_FIX,
                          .mask = 1,
                          .id_number = id->number,
                          .references = 1,
                          .props_size = (uint32_t)props.size,
                          .wire_id_size = wire_id.size & 0x3fff,
                          .id_is_text = id->text.size > 0,
                          .id_numeric = id->numeric};
    memcpy(body->tail, encoded, wire_id.size);
    if (props.size > 0)
        memcpy(body->tail + wire_id.size, props.bytes, props.size);
    return body;
}

struct body *body_copy(const struct body *body)
{
    size_t tail = (size_t)body->wire_id_size + body->props_size;
    struct body *copy = mem_must_resize(NULL, 1, block_size(tail));
    /* All but the count of references, which other threads may be changing. */
    memcpy(copy, body, offsetof(struct body, references));
    atomic_init(&copy->references, 1);
    memcpy(&copy->mask, &body->mask,
           offsetof(struct body, tail) - offsetof(struct body, mask) + tail);
    shape_share(copy->shape);
    return copy;
}

struct body *body_like(const struct body *body, struct point position, double angle,
                       struct text props)
{
    struct id id = body_id(body);
    struct body *like = body_new(&id, (struct text){props.bytes, props.size > 1 ? props.size : 0});
    if (!like)
        return NULL;
    shape_share(body->shape);
    like->shape = body->shape;
    like->radius = body->radius;
    like->form = body->form;
    body_set_pose(like, position, angle);
    like->has_moved = body->has_moved;
    like->ttl = body->ttl;
    like->fix_time = body->fix_time;
    like->mask = body->mask;
    return like;
}

void body_retain(struct body *body)
{
    atomic_fetch_add_explicit(&body->references, 1, memory_order_relaxed);
}

void body_release(struct body *body)
{
    if (body && atomic_fetch_sub_explicit(&body->references, 1, memory_order_acq_rel) == 1) {
        shape_free(body->shape);
        mem_free(body);
    }
}

void body_learn_form(struct body *body)
{
    const struct shape *shape = body_solid(body).shape;
    body->radius = shape->circle.radius;
    body->form = point_magnitude(shape->circle.centre) > 0                         ? BODY_ANY
                 : shape->is_round && point_magnitude(*shape_vertices(shape)) == 0 ? BODY_DISC
                                                                                   : BODY_CENTRED;
    if (body->form == BODY_DISC)
        body_set_pose(body, body->pose.position, body->angle);
}

void bodies_preload(const struct body *const *bodies, size_t count)
{
    for (size_t i = 0; i < count; i++)
        body_prefetch(bodies[i]);
    for (size_t i = 0; i < count; i++)
        body_prefetch_shape(bodies[i]);
}

size_t body_vertices(const struct body *body)
{
    return body->shape ? body->shape->position_count : 1;
}

size_t body_bytes(const struct body *body)
{
    return mem_size(body) + shape_bytes(body->shape);
}
