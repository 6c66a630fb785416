#include "index/candidates.h"

#include "base/prefetch.h"
#include "index/tile.h"

#define MOST_BUCKETS 40
#define MOST_TILES 24
#define MOST_SLOTS 512 /* Looked at for one search. */
#define RAY_CELLS 5    /* How far along a ray to look. */

/* A distance on the Earth's map may be a little less than its reach there. */
#define MAP_MARGIN 1.01

/* The buckets that one search has to scan. */
struct bucket_list {
    const struct bucket *buckets[MOST_BUCKETS + 1];
    size_t count, tiles;
    bool overflowed;
    struct box box;
    const struct course *course; /* If set, only cells near its line count. */
    double slack;
};

/* Roughly, which is enough to choose where to look first. */
static inline unsigned rough_lane(double coordinate, double inverse, double origin)
{
    return (unsigned)(int)clamp(coordinate * inverse - origin, 0, TILE_SIDE - 1);
}

static inline const struct cell *rough_cell(const struct tile *tile, struct point p)
{
    return &tile->cells[rough_lane(p.y, tile->inverse, tile->origin.y) * TILE_SIDE +
                        rough_lane(p.x, tile->inverse, tile->origin.x)];
}

/* Finds the finest tile at each point, a level at a time. */
static void descend(const struct slots *slots, const struct point *points, size_t count,
                    const struct tile **tiles, const struct cell **cells)
{
    for (size_t i = 0; i < count; i++)
        tiles[i] = slots->root;
    for (bool deeper = true; deeper;) {
        deeper = false;
        for (size_t i = 0; i < count; i++) {
            cells[i] = rough_cell(tiles[i], points[i]);
            prefetch(cells[i]);
        }
        for (size_t i = 0; i < count; i++) {
            const struct tile *finer = cells[i]->finer;
            deeper |= finer != NULL;
            tiles[i] = finer ? finer : tiles[i];
        }
    }
}

static inline void prefetch_bucket(const struct bucket *bucket)
{
    for (size_t offset = 0; offset <= 128; offset += 64)
        prefetch((const char *)bucket + offset);
}

/* In two shifts, as one of 64 is undefined. */
static inline uint64_t rows_below(int row)
{
    return (UINT64_C(1) << (TILE_SIDE / 2 * row) << (TILE_SIDE / 2 * row)) - 1;
}

static inline uint64_t cells_near(const struct tile *tile, struct box box)
{
    struct box near = box_grown(box, tile->reach);
    struct point low = point_sub(point_scale(near.min, tile->inverse), tile->origin);
    struct point high = point_sub(point_scale(near.max, tile->inverse), tile->origin);
    /* Subtracting the origin may have rounded `low` up. */
    int left = (int)clamp(low.x - 1e-9, 0, TILE_SIDE);
    int bottom = (int)clamp(low.y - 1e-9, 0, TILE_SIDE);
    int right = (int)clamp(high.x + 1, 0, TILE_SIDE);
    int top = (int)clamp(high.y + 1, 0, TILE_SIDE);
    uint64_t columns =
        (cell_bit((unsigned)right) - cell_bit((unsigned)left)) * UINT64_C(0x0101010101010101);
    return tile->occupied & columns & (rows_below(top) - rows_below(bottom));
}

static inline bool is_on_course(const struct tile *tile, unsigned cell,
                                const struct bucket_list *list)
{
    struct point direction = list->course->direction;
    struct point offset = point_sub(box_centre(tile_cell_box(tile, cell)), list->course->from);
    return fabs(point_cross(direction, offset)) <=
           0.500001 * tile->size * point_magnitude(direction) + tile->reach + list->slack;
}

static inline void take_bucket(struct bucket_list *list, const struct bucket *bucket, bool wanted)
{
    list->buckets[list->count] = bucket;
    list->count += wanted & (bucket != NULL);
    list->overflowed = list->count == MOST_BUCKETS;
}

static void collect_buckets(const struct tile *tile, struct bucket_list *list)
{
    list->overflowed |= ++list->tiles > MOST_TILES;
    for (uint64_t left = cells_near(tile, list->box); left && !list->overflowed;) {
        unsigned index = take_cell(&left);
        const struct cell *cell = &tile->cells[index];
        bool wanted = !list->course || is_on_course(tile, index, list);
        take_bucket(list, cell->bucket, wanted);
        if (cell->finer && wanted)
            collect_buckets(cell->finer, list);
    }
}

static inline bool tile_covers(const struct tile *tile, struct box box)
{
    struct point low = point_scale(tile->origin, tile->size);
    return (box.min.x > low.x) & (box.min.y > low.y) &
           (box.max.x < low.x + TILE_SIDE * tile->size) &
           (box.max.y < low.y + TILE_SIDE * tile->size);
}

/*
 * Climbs until no circle from outside the tile could reach the box, and collects that tile's
 * buckets. From the tiles above it, only the cell that holds it matters.
 */
static inline void collect_upwards(const struct slots *slots, const struct tile *tile,
                                   struct bucket_list *list)
{
    struct box near = box_grown(list->box, slots->root->reach);
    while (tile->parent && !tile_covers(tile, near))
        tile = tile->parent;
    collect_buckets(tile, list);
    for (; tile->parent && !list->overflowed; tile = tile->parent)
        take_bucket(list, tile->parent->cells[tile->parent_cell].bucket, true);
}

/* Collects the buckets near a box. It may start at any `tile`; one near the box saves work. */
static inline void gather(const struct slots *slots, const struct tile *tile,
                          struct bucket_list *list, struct box box, const struct course *course)
{
    list->count = list->tiles = 0;
    list->overflowed = false;
    list->slack =
        4 * ROUNDING_SLACK * (point_magnitude(box.min) + point_magnitude(box.max)) + 1e-190;
    list->box = box_grown(box, list->slack);
    list->course = course;
    collect_upwards(slots, tile, list);
    for (size_t i = 0; i < list->count; i++)
        prefetch_bucket(list->buckets[i]);
}

static inline void offer(struct candidates *found, size_t *count, uint32_t item, double gap,
                         bool wanted)
{
    found->gaps[*count] = gap;
    found->items[*count] = item;
    *count += wanted;
}

static inline size_t keep_within(struct candidates *found, size_t count, double limit)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        offer(found, &kept, found->items[i], found->gaps[i], found->gaps[i] <= limit);
    return kept;
}

static inline void give_up(struct candidates *found)
{
    found->complete = -1;
    found->count = 0;
}

static inline void scan_around(const struct bucket_list *list, struct circle circle, bool narrows,
                               struct candidates *found)
{
    double limit = circle.radius;
    size_t count = 0;
    size_t seen = 0;
    give_up(found);
    for (size_t i = 0; i < list->count; i++) {
        const struct bucket *bucket = list->buckets[i];
        seen += bucket->count;
        if (list->overflowed || seen > MOST_SLOTS || count + bucket->count >= MOST_CANDIDATES)
            return;
        for (const struct slot *slot = bucket->slots; slot < bucket->slots + bucket->count;
             slot++) {
            double distance = point_distance(slot->centre, circle.centre);
            offer(found, &count, slot->item, distance - slot->radius,
                  distance - slot->radius <= limit);
            limit = narrows ? lesser(limit, MAP_MARGIN * (distance + slot->radius)) : limit;
        }
    }
    found->complete = list->overflowed ? -1 : limit;
    found->count = narrows ? keep_within(found, count, limit) : count;
}

/* An upper bound on the distance from p to the nearest body in the bucket. */
static inline double bound_from(const struct bucket *bucket, struct point p)
{
    double least = INFINITY;
    for (uint32_t i = 0; bucket && i < bucket->count && i < TILE_CELLS; i++)
        least = lesser(least, point_distance(bucket->slots[i].centre, p) + bucket->slots[i].radius);
    return MAP_MARGIN * least;
}

void candidates_around(const struct slots *slots, const struct circle *circles, size_t count,
                       enum candidate_aim aim, struct candidates *each)
{
    struct point points[CANDIDATE_BLOCK] = {0};
    struct circle reaches[CANDIDATE_BLOCK];
    const struct tile *tiles[CANDIDATE_BLOCK];
    const struct cell *cells[CANDIDATE_BLOCK];
    struct bucket_list lists[CANDIDATE_BLOCK];
    for (size_t i = 0; i < count; i++) {
        points[i] = circles[i].centre;
        reaches[i] = (struct circle){points[i], circles[i].radius * (1 + ROUNDING_SLACK)};
        give_up(&each[i]);
    }
    if (!slots->root)
        return;
    descend(slots, points, count, tiles, cells);
    for (size_t i = 0; i < count; i++) {
        if (cells[i]->bucket)
            prefetch_bucket(cells[i]->bucket);
    }
    for (size_t i = 0; i < count && aim != AIM_ALL; i++) {
        double bound = aim == AIM_NEAREST ? bound_from(cells[i]->bucket, points[i]) : INFINITY;
        reaches[i].radius = lesser(reaches[i].radius, bound < INFINITY ? bound : tiles[i]->size);
    }
    for (size_t i = 0; i < count; i++)
        gather(slots, tiles[i], &lists[i], box_around(points[i], lesser(reaches[i].radius, 1e100)),
               NULL);
    for (size_t i = 0; i < count; i++) {
        if (aim == AIM_NEAREST)
            scan_around(&lists[i], reaches[i], true, &each[i]);
        else
            scan_around(&lists[i], reaches[i], false, &each[i]);
    }
}

static void scan_along(const struct bucket_list *list, double limit, struct candidates *found)
{
    const struct course course = *list->course;
    size_t count = 0;
    size_t seen = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct bucket *bucket = list->buckets[i];
        seen += bucket->count;
        if (list->overflowed || seen > MOST_SLOTS || count + bucket->count >= MOST_CANDIDATES)
            return;
        for (const struct slot *slot = bucket->slots; slot < bucket->slots + bucket->count;
             slot++) {
            struct point offset = point_sub(slot->centre, course.from);
            double along = point_dot(offset, course.direction);
            double radius = slot->radius + list->slack;
            bool near = fabs(point_cross(course.direction, offset)) <= radius;
            offer(found, &count, slot->item, along - radius,
                  near & (along >= -radius) & (along - radius <= limit));
        }
    }
    found->complete = list->overflowed ? -1 : limit;
    found->count = count;
}

void candidates_along(const struct slots *slots, const struct course *courses, size_t count,
                      struct candidates *each)
{
    struct point points[CANDIDATE_BLOCK] = {0};
    double limits[CANDIDATE_BLOCK];
    const struct tile *tiles[CANDIDATE_BLOCK];
    const struct cell *cells[CANDIDATE_BLOCK];
    struct bucket_list lists[CANDIDATE_BLOCK];
    for (size_t i = 0; i < count; i++) {
        points[i] = courses[i].from;
        give_up(&each[i]);
    }
    if (!slots->root)
        return;
    descend(slots, points, count, tiles, cells);
    for (size_t i = 0; i < count; i++) {
        limits[i] = lesser(courses[i].length * (1 + ROUNDING_SLACK), RAY_CELLS * tiles[i]->size);
        struct point end = point_add(points[i], point_scale(courses[i].direction, limits[i]));
        gather(slots, tiles[i], &lists[i], box_of(points[i], end), &courses[i]);
    }
    for (size_t i = 0; i < count; i++)
        scan_along(&lists[i], limits[i], &each[i]);
}
