#include "index/cell_lists.h"

#define RAY_CELLS 6 /* How far along a ray to look. */
#define FARTHEST 1e100

/* A distance on the Earth's map may be a little less than its reach there. */
#define MAP_MARGIN 1.01

/* Groups are scanned two at a time, so most cells take one turn of a loop. */
static inline const struct slot_group *second_group(const struct cell *cell, uint32_t first)
{
    const struct slot_group *choices[2] = {&empty_group, cell->groups + first / LANES + 1};
    return choices[first + LANES < cell->count];
}

static inline lanes squares_to(const struct slot_group *group, struct point p)
{
    lanes x = lanes_load(group->x) - p.x;
    lanes y = lanes_load(group->y) - p.y;
    return x * x + y * y;
}

static inline lanes far_sides(const struct slot_group *group, struct point p)
{
    return lanes_sqrt(squares_to(group, p)) + lanes_of_floats(group->radius);
}

/* An upper bound on the distance from p to the nearest body in the home cell; or else its size. */
static inline double bound_from(struct home home, struct point p)
{
    const struct cell *cell = home.cell;
    if (!cell->groups)
        return home.tile->size;
    lanes least = lanes_of(INFINITY);
    for (uint32_t first = 0; first < cell->count && first < MOST_SLOTS; first += 2 * LANES)
        least = lanes_min(least, lanes_min(far_sides(cell->groups + first / LANES, p),
                                           far_sides(second_group(cell, first), p)));
    return MAP_MARGIN * lanes_least(least)[0];
}

/* A bit for each slot of the group that the probe comes upon. */
static inline uint64_t test_group(const struct slot_group *group, const struct probe *probe,
                                  bool is_ray)
{
    lanes radii = lanes_of_floats(group->radius) + probe->width;
    if (!is_ray)
        return lanes_bits(squares_to(group, probe->from) <= radii * radii);
    lanes x = lanes_load(group->x) - probe->from.x;
    lanes y = lanes_load(group->y) - probe->from.y;
    lanes along = x * probe->direction.x + y * probe->direction.y;
    lanes aside = lanes_abs(y * probe->direction.x - x * probe->direction.y);
    return lanes_bits(lanes_max(aside, lanes_max(-along, along - probe->limit)) <= radii);
}

/* Cuts the list down to the cells that have a slot which their search comes upon. */
__attribute__((always_inline)) static inline void
scan_cells(struct scan_list *list, const struct probe *probes, bool is_ray, struct candidates *each)
{
    struct scan *kept = list->scans;
    close_list(list);
    for (const struct scan *next = list->scans; next < list->end; next++) {
        const struct scan scan = *next;
        const struct cell *cell = scan.cell;
        uint64_t slots = 0;
        prefetch_slots(next[SCAN_AHEAD].cell);
        if (cell->count > MOST_SLOTS) {
            candidates_give_up(&each[scan.search]);
            continue;
        }
        for (uint32_t first = 0; first < cell->count; first += 2 * LANES)
            slots |= (test_group(cell->groups + first / LANES, &probes[scan.search], is_ray) |
                      test_group(second_group(cell, first), &probes[scan.search], is_ray) << LANES)
                     << first;
        *kept = (struct scan){cell, scan.search, slots};
        kept += slots != 0;
    }
    list->end = kept;
}

static inline void keep_marked(struct scan_list *list)
{
    for (struct scan *scan = list->scans; scan < list->end; scan++) {
        for (uint64_t left = scan->slots; left;) {
            unsigned index = take_cell(&left);
            scan->slots ^= (uint64_t)!cell_slot(scan->cell, index).marked << index;
        }
    }
}

/* With `narrows`, a probe's limit comes down to the far side of each circle that it finds. */
__attribute__((always_inline)) static inline void list_slots(const struct scan_list *list,
                                                             struct probe *probes, bool is_ray,
                                                             bool narrows, struct candidates *each)
{
    for (const struct scan *scan = list->scans; scan < list->end; scan++) {
        struct candidates *found = &each[scan->search];
        struct probe *probe = &probes[scan->search];
        uint32_t count = found->count;
        if (found->complete < 0 ||
            count + (uint32_t)__builtin_popcountll(scan->slots) > MOST_CANDIDATES) {
            candidates_give_up(found);
            continue;
        }
        for (uint64_t left = scan->slots; left; count++) {
            struct slot slot = cell_slot(scan->cell, take_cell(&left));
            struct point offset = point_sub(slot.centre, probe->from);
            double distance =
                is_ray ? point_dot(offset, probe->direction) - probe->width : point_length(offset);
            found->items[count] = slot.item;
            found->gaps[count] = distance - slot.radius;
            probe->limit = narrows ? lesser(probe->limit, MAP_MARGIN * (distance + slot.radius))
                                   : probe->limit;
        }
        found->count = count;
    }
}

static inline void keep_within(struct candidates *found, double limit)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        double gap = found->gaps[kept] = found->gaps[i];
        found->items[kept] = found->items[i];
        kept += gap <= limit;
    }
    found->count = kept;
    found->complete = lesser(found->complete, limit);
}

static inline void begin(struct candidates *found, size_t cells, double complete)
{
    found->complete = complete;
    found->count = 0;
    found->work = (uint32_t)(4 + 2 * cells);
}

static void find_none(struct candidates *each, size_t count)
{
    for (size_t i = 0; i < count; i++)
        begin(&each[i], 0, INFINITY);
}

void KERNEL(candidates_around)(const struct slots *slots, const struct circle *circles,
                               size_t count, enum candidate_aim aim, struct candidates *each)
{
    struct probe probes[CANDIDATE_BLOCK];
    struct home homes[CANDIDATE_BLOCK];
    struct scan_list list;
    if (!slots->root || count == 0) {
        find_none(each, count);
        return;
    }
    const struct tile *top = top_tile(slots);
    for (size_t i = 0; i < count; i++) {
        probes[i].from = circles[i].centre;
        probes[i].limit = circles[i].radius * (1 + ROUNDING_SLACK);
    }
    find_homes(top, probes, count, homes);
    for (size_t i = 0; i < count && aim == AIM_NEAREST; i++)
        prefetch_slots(homes[i].cell);
    for (size_t i = 0; i < count && aim >= AIM_NEARBY; i++)
        probes[i].limit =
            lesser(probes[i].limit,
                   aim == AIM_NEAREST ? bound_from(homes[i], probes[i].from) : homes[i].tile->size);
    list.end = list.scans;
    for (size_t i = 0; i < count; i++) {
        probes[i].width = lesser(probes[i].limit * (1 + ROUNDING_SLACK), FARTHEST);
        struct collector collector = collector_of(box_around(probes[i].from, probes[i].width), i);
        collector.marked_only = aim == AIM_MARKED;
        bool fits = collect(top, homes[i], &collector, &list);
        begin(&each[i], collector.cells, fits ? probes[i].limit : -1);
    }
    scan_cells(&list, probes, false, each);
    if (aim == AIM_MARKED)
        keep_marked(&list);
    if (aim != AIM_NEAREST) {
        list_slots(&list, probes, false, false, each);
        return;
    }
    list_slots(&list, probes, false, true, each);
    for (size_t i = 0; i < count; i++)
        keep_within(&each[i], probes[i].limit);
}

void KERNEL(candidates_along)(const struct slots *slots, const struct course *courses, size_t count,
                              struct candidates *each)
{
    struct probe probes[CANDIDATE_BLOCK];
    struct home homes[CANDIDATE_BLOCK];
    struct scan_list list;
    if (!slots->root || count == 0) {
        find_none(each, count);
        return;
    }
    const struct tile *top = top_tile(slots);
    for (size_t i = 0; i < count; i++)
        probes[i].from = courses[i].from;
    find_homes(top, probes, count, homes);
    list.end = list.scans;
    for (size_t i = 0; i < count; i++) {
        const struct course *course = &courses[i];
        double limit =
            lesser(course->length * (1 + ROUNDING_SLACK), RAY_CELLS * homes[i].tile->size);
        struct box box = box_of(course->from, point_along(course->from, course->direction, limit));
        struct collector collector = collector_of(box_grown(box, course->width), i);
        collector.course = course;
        probes[i] =
            (struct probe){course->from, course->direction, limit, course->width + collector.slack};
        bool fits = collect(top, homes[i], &collector, &list);
        begin(&each[i], collector.cells, fits ? limit : -1);
    }
    scan_cells(&list, probes, true, each);
    list_slots(&list, probes, true, false, each);
}
