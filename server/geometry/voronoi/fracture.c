#include "geometry/voronoi/fracture.h"

#include "base/mem.h"
#include "base/prng.h"
#include "geometry/voronoi/cells.h"
#include "geometry/voronoi/convex.h"

/* Such a polygon has 0.29% less area than its circle. */
#define ROUND_CORNERS 48
#define RELAXING_ROUNDS 2

struct triangles {
    struct triangle {
        struct point corners[3];
        double total; /* Twice the area of this one and all before it. */
    } * each;
    size_t count, capacity;
};

static bool keep_triangle(void *context, struct point *ring, size_t count)
{
    struct triangles *all = context;
    double before = all->count > 0 ? all->each[all->count - 1].total : 0;
    (void)count;
    if (!mem_reserve(&all->each, &all->capacity, all->count + 1, sizeof *all->each))
        return false;
    all->each[all->count++] =
        (struct triangle){{ring[0], ring[1], ring[2]}, before + orient(ring[0], ring[1], ring[2])};
    return true;
}

static struct point draw_point(const struct triangles *all, struct prng *prng)
{
    double wanted = prng_uniform(prng) * all->each[all->count - 1].total;
    size_t low = 0;
    for (size_t high = all->count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (all->each[middle].total > wanted)
            high = middle;
        else
            low = middle + 1;
    }
    const struct point *corners = all->each[low].corners;
    double out = sqrt(prng_uniform(prng));
    struct point across = point_scale(point_sub(corners[2], corners[1]), prng_uniform(prng));
    return point_add(corners[0],
                     point_scale(point_add(point_sub(corners[1], corners[0]), across), out));
}

/* Picks random sites. With an impact, each is the nearest to it of 1, 2, 4, 8 or 16 tries. */
static bool draw_sites(struct fracture *fracture, struct cells *cells)
{
    struct triangles all = {0};
    struct prng prng = {fracture->seed};
    struct point impact = point_sub(fracture->impact, fracture->solid.pose->position);
    bool drawn =
        convex_split(cells->region, 3, keep_triangle, &all, cells->overlay.budget) && all.count > 0;
    for (size_t i = 0; drawn && i < fracture->site_count; i++) {
        struct point *site = &fracture->sites[i];
        *site = draw_point(&all, &prng);
        for (size_t left = fracture->has_impact ? 1U << (i + 4) % 5 : 1; left > 1; left--) {
            struct point other = draw_point(&all, &prng);
            *site = point_distance(other, impact) < point_distance(*site, impact) ? other : *site;
        }
    }
    mem_free(all.each);
    return drawn;
}

/* Lloyd's algorithm, since random sites that lie close together would make slivers. */
static bool spread_sites(struct fracture *fracture, struct cells *cells)
{
    for (int round = 0; round < RELAXING_ROUNDS; round++) {
        bool divided = cells_divide(cells, fracture->sites, fracture->site_count);
        for (size_t i = 0; divided && i < fracture->site_count && !cells->overlay.failed; i++) {
            struct point centroid;
            if (cells_centroid(cells, i, &centroid) &&
                shape_holds(cells->region, centroid, cells->overlay.budget))
                fracture->sites[cells_site(cells, i)] = centroid;
        }
    }
    return !cells->overlay.failed;
}

/* Drops the corners that do not clearly turn left, so that rounding cannot make a dent. */
static size_t keep_corners(struct point *ring, size_t count, double tolerance)
{
    for (size_t before = 0; count >= 3 && count != before;) {
        before = count;
        count = 0;
        for (size_t i = 0; i < before; i++) {
            struct point last = ring[count > 0 ? count - 1 : before - 1];
            struct point next = ring[(i + 1) % before];
            if (orient(last, ring[i], next) > tolerance * point_distance(last, next))
                ring[count++] = ring[i];
        }
    }
    return count;
}

static bool make_shard(void *context, struct point *ring, size_t count)
{
    struct fracture *fracture = context;
    count = keep_corners(ring, count, overlay_tolerance(shape_run_bounds(ring, count, 0)));
    if (count < 3)
        return true;
    struct point moment = {0, 0};
    double area = 0;
    for (size_t i = 2; i < count; i++) {
        double part = orient_precisely(ring[0], ring[i - 1], ring[i]) / 2;
        struct point sum = point_add(point_sub(ring[i - 1], ring[0]), point_sub(ring[i], ring[0]));
        moment = point_add(moment, point_scale(sum, part));
        area += part;
    }
    struct point centroid = point_add(ring[0], point_scale(moment, 1 / (3 * area)));
    for (size_t i = 0; i < count; i++)
        ring[i] = point_sub(ring[i], centroid);
    centroid = point_add(centroid, fracture->solid.pose->position);
    return fracture->visit(fracture, &(struct shard){ring, count, centroid, area});
}

static bool make_shards(struct fracture *fracture, struct cells *cells)
{
    bool going = cells_divide(cells, fracture->sites, fracture->site_count);
    for (size_t i = 0; going && i < fracture->site_count; i++) {
        struct shape *cell = cells_is_first(cells, i) ? cells_shape(cells, i) : NULL;
        going = cell ? convex_split(cell, fracture->most_shard_vertices, make_shard, fracture,
                                    cells->overlay.budget)
                     : !cells->overlay.failed;
        shape_free(cell);
    }
    return going;
}

/* All is worked out about the solid's position, which keeps the numbers small. */
enum fracture_result fracture_run(struct fracture *fracture, struct budget *budget)
{
    const struct pose *pose = fracture->solid.pose;
    const struct pose turn = {{0, 0}, pose->cosine, pose->sine};
    struct cells cells;
    for (size_t i = 0; !fracture->draw_sites && i < fracture->site_count; i++)
        fracture->sites[i] = point_sub(fracture->sites[i], pose->position);
    bool done = cells_begin(&cells, &space_plane, (struct solid){fracture->solid.shape, &turn},
                            ROUND_CORNERS, fracture->most_vertices, budget) &&
                (!fracture->draw_sites ||
                 (draw_sites(fracture, &cells) && spread_sites(fracture, &cells))) &&
                make_shards(fracture, &cells);
    enum fracture_result result = done                                     ? FRACTURE_DONE
                                  : cells.overlay.too_large                ? FRACTURE_TOO_LARGE
                                  : !cells.region && !cells.overlay.failed ? FRACTURE_NO_AREA
                                                                           : FRACTURE_STOPPED;
    cells_free(&cells);
    return result;
}
