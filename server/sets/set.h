/*
 * Bodies and their indexes. A set knows nothing of threads: any number may read it, or one may
 * change it. Changes have no error path; they exit if memory runs out.
 */
#ifndef SETS_SET_H
#define SETS_SET_H

#include "geometry/core/space.h"
#include "index/raster.h"
#include "index/slots.h"
#include "sets/body_table.h"
#include "sets/expiry.h"

enum keep {
    KEEP_DISK,
    KEEP_MEMORY,
    KEEP_CONNECTION,
    KEEP_UNSTATED /* Only in requests. */
};

struct set {
    const struct space *space;
    struct body_table table;
    struct slots slots;    /* Every body. Those that the raster leaves out are marked. */
    struct raster *raster; /* A cache; may be NULL, and may remember bodies that are gone. */
    struct expiry expiry;
    double now;      /* In seconds, as of the change being applied. A ttl counts from here. */
    uint64_t serial; /* Tells it from all other sets. Never 0. */
    enum keep keep;
    double cell_hint; /* 0 if none was given. */
    size_t vertices, body_bytes;
    size_t zone_count, zone_vertices; /* Of the bodies that a raster can take. */
    uint64_t zone_changes;            /* Vertices of such bodies ever put or removed. */
    uint64_t rastered_changes;        /* What that count was when the raster was begun. */
};

/* Serials count up from a random number, so that a cursor from before a restart matches no set. */
void set_start_serials(uint64_t random);

/* NULL if out of memory. */
struct set *set_new(const struct space *space, enum keep keep, double cell_hint);
void set_free(struct set *set);

/* Takes the body. Both hand back the body that had the id, or NULL. */
struct body *set_put(struct set *set, struct body *body);
struct body *set_delete(struct set *set, const struct id *id);

/* Hands the body back. */
struct body *set_remove(struct set *set, uint32_t item);

/* `angle` may be NULL, to leave it as it is. */
void set_move(struct set *set, uint32_t item, struct point position, const double *angle);

const struct body *set_find(const struct set *set, const struct id *id);

/* 0 if the body has no ttl. */
static inline double set_deadline(const struct set *set, const struct body *body)
{
    return body->ttl > 0 ? expiry_deadline(&set->expiry, body->item) : 0;
}

/* Both are false for NULL. A local set is known to this node alone. */
static inline bool set_is_stored(const struct set *set)
{
    return set && set->keep == KEEP_DISK;
}

static inline bool set_is_local(const struct set *set)
{
    return set && set->keep != KEEP_DISK;
}

/* Polygons that lie where their coordinates say. Only these go into the raster. */
static inline bool body_is_zone(const struct body *body)
{
    return pose_is_identity(&body->pose) && body->shape && body->shape->only_polygons;
}

struct box set_bounds(const struct set *set, struct budget *budget);

/* The hint if one was given, else a size that the indexes use. `bounds` are the set's. */
double set_cell_size(const struct set *set, struct box bounds);

size_t set_bytes(const struct set *set);

/* The work of freeing it, in budget units. */
static inline size_t set_weight(const struct set *set)
{
    return 16 * set->table.item_count + set_bytes(set) / 64;
}

#endif
