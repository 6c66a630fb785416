#include "base/prefetch.h"
#include "index/raster_layout.h"

static const uint32_t outside = WORD_EMPTY;

static inline const uint32_t *word_at(const struct raster *raster, const struct grid *grid,
                                      struct point p)
{
    bool inside = (p.x >= grid->window.min.x) & (p.x < grid->window.max.x) &
                  (p.y >= grid->window.min.y) & (p.y < grid->window.max.y);
    if (!inside)
        return &outside;
    size_t column = (size_t)(cell_floor(p.x * grid->inverse) - grid->first_column);
    size_t row = (size_t)(cell_floor(p.y * grid->inverse) - grid->first_row);
    return raster->words + grid->first_word + row * grid->columns + column;
}

/* As cell_snap and cell_floor. */
static inline lanes cells_of(lanes coordinates, double inverse)
{
    lanes scaled = ((coordinates + CELL_TINY) - CELL_TINY) * inverse;
    lanes rounded = (scaled + 0x1.8p52) - 0x1.8p52;
    return rounded - (lanes)((rounded > scaled) & (lane_mask)lanes_of(1));
}

/* The words of the top grid for four points. */
static inline void locate_four(const struct raster *raster, const struct point *p, uint32_t *words)
{
    typedef int wholes __attribute__((vector_size(4 * LANES)));
    const struct grid *top = raster->grids;
    lanes columns =
        cells_of((lanes){p[0].x, p[1].x, p[2].x, p[3].x}, top->inverse) - (double)top->first_column;
    lanes rows =
        cells_of((lanes){p[0].y, p[1].y, p[2].y, p[3].y}, top->inverse) - (double)top->first_row;
    double row_count = (top->window.max.y - top->window.min.y) * top->inverse;
    lane_mask inside =
        (columns >= 0) & (columns < (double)top->columns) & (rows >= 0) & (rows < row_count);
    wholes places = __builtin_convertvector(
        (lanes)(inside & (lane_mask)(rows * (double)top->columns + columns)), wholes);
    unsigned bits = lanes_bits(inside);
#pragma GCC unroll 4
    for (size_t i = 0; i < LANES; i++)
        words[i] = raster->words[places[i]] & -(bits >> i & 1);
}

void KERNEL(raster_locate)(const struct raster *raster, const struct point *points, size_t count,
                           uint32_t *words)
{
    const uint32_t *places[RASTER_BLOCK];
    uint8_t open[RASTER_BLOCK];
    size_t done = 0;
    size_t left = 0;
    for (; done + LANES <= count; done += LANES)
        locate_four(raster, points + done, words + done);
    for (; done < count; done++)
        words[done] = *word_at(raster, raster->grids, cell_snap(points[done]));
    for (size_t i = 0; i < count; i++) {
        open[left] = (uint8_t)i;
        left += word_kind(words[i]) >= WORD_RECORD;
    }
    while (left > 0) {
        size_t deeper = 0;
        for (size_t k = 0; k < left; k++) {
            uint32_t word = words[open[k]];
            bool is_grid = word_kind(word) == WORD_GRID;
            const char *starts[2] = {(const char *)record_of(raster, is_grid ? 0 : word),
                                     (const char *)&raster->grids[is_grid ? word_value(word) : 0]};
            prefetch(starts[is_grid]);
            prefetch(starts[is_grid] + 63);
            prefetch(starts[is_grid] + (is_grid ? 0 : 127));
            open[deeper] = open[k];
            deeper += is_grid;
        }
        for (size_t k = 0; k < deeper; k++) {
            places[k] = word_at(raster, &raster->grids[word_value(words[open[k]])],
                                cell_snap(points[open[k]]));
            prefetch(places[k]);
        }
        left = 0;
        for (size_t k = 0; k < deeper; k++) {
            words[open[k]] = *places[k];
            open[left] = open[k];
            left += word_kind(*places[k]) >= WORD_RECORD;
        }
    }
}

/* As edges_cross_ray, which it leaves the close calls to. It reads past the run's end. */
static inline enum crossing run_crosses_ray(const struct edge_run *run, struct point p)
{
    unsigned crossed = 0;
    unsigned in_doubt = 0;
    for (unsigned first = 0; first + 1 < run->count; first += LANES) {
        const struct point *v = run->vertices + first;
        lanes a_x = (lanes){v[0].x, v[1].x, v[2].x, v[3].x} - p.x;
        lanes a_y = (lanes){v[0].y, v[1].y, v[2].y, v[3].y} - p.y;
        lanes b_x = (lanes){v[1].x, v[2].x, v[3].x, v[4].x} - p.x;
        lanes b_y = (lanes){v[1].y, v[2].y, v[3].y, v[4].y} - p.y;
        lanes left = a_x * b_y;
        lanes right = a_y * b_x;
        unsigned edges = run->count - 1U - first;
        unsigned real = (1U << (edges < LANES ? edges : LANES)) - 1;
        crossed ^= real & lanes_bits(((a_y > 0) ^ (b_y > 0)) & ~((left > right) ^ (b_y > 0)));
        /* As in `orient`, and with room for products that have underflowed. */
        in_doubt |= real & lanes_bits(lanes_abs(left - right) <=
                                      0x1p-50 * (lanes_abs(left) + lanes_abs(right)) + 1e-280);
    }
    return in_doubt                    ? edges_cross_ray(run->vertices, run->count, p)
           : __builtin_parity(crossed) ? CROSSING_ODD
                                       : CROSSING_EVEN;
}

static inline bool run_flips(const struct edge_run *run, struct point p, bool *on_edge)
{
    bool flips = run->flags & RUN_ODD;
    if (run->count == 0)
        return flips;
    enum crossing crossing = run_crosses_ray(run, p);
    *on_edge |= crossing == CROSSING_ON;
    flips ^= ((run->flags & RUN_STARTS_RIGHT) != 0) & (run->vertices[0].y > p.y);
    flips ^= ((run->flags & RUN_FINISHES_RIGHT) != 0) & (run->vertices[run->count - 1].y > p.y);
    return flips ^ (crossing == CROSSING_ODD);
}

static inline bool may_be_near(const struct edge_run *run, struct point p, double margin)
{
    bool near = false;
    for (size_t i = 1; i < run->count; i++) {
        struct point along = point_sub(run->vertices[i], run->vertices[i - 1]);
        struct point offset = point_sub(p, run->vertices[i]);
        near |= fabs(point_cross(along, offset)) <=
                (margin + ROUNDING_SLACK * point_magnitude(offset)) * point_magnitude(along);
    }
    return near;
}

void KERNEL(raster_read)(const struct raster *raster, uint32_t word, struct point p,
                         raster_visitor *visit, void *context, struct budget *budget)
{
    uint32_t answered = UINT32_MAX; /* An item's polygons are next to each other. */
    bool odd = false;
    bool on_edge = false;
    bool uncertain = false;
    for (const struct edge_run *run = record_of(raster, word);
         budget_spend(budget, run->count + 1U); run = (const void *)(run->vertices + run->count)) {
        odd ^= run_flips(run, p, &on_edge);
        uncertain |= run->flags & RUN_UNCERTAIN ||
                     (raster->margin > 0 && may_be_near(run, p, raster->margin));
        if (!(run->flags & RUN_ENDS_POLYGON))
            continue;
        if ((odd || on_edge || uncertain) && run->item != answered) {
            answered = run->item;
            visit(context, run->item, !uncertain);
        }
        if (run->flags & RUN_ENDS_RECORD)
            return;
        odd = on_edge = uncertain = false;
    }
}
