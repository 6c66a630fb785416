/* Points, boxes and circles in the plane. */
#ifndef GEOMETRY_CORE_POINT_H
#define GEOMETRY_CORE_POINT_H

#include <math.h>
#include <stdbool.h>

/* Bounds are widened by this share of the numbers involved, which covers any rounding. */
#define ROUNDING_SLACK 1e-14

/* The largest coordinate, radius or angle that the server takes. */
#define MAX_MAGNITUDE 1e15

struct point {
    double x, y;
};

/* An axis-aligned box. Its border is part of it. */
struct box {
    struct point min, max;
};

struct circle {
    struct point centre;
    double radius;
};

/*
 * Unlike fmin and fmax these are one instruction. NaN never gets this far. On x86-64 it is spelled
 * out, as GCC otherwise makes a branch of it wherever one side is a constant.
 */
#if defined __x86_64__ && !defined __clang__
#ifdef __AVX__
#define CHOOSE(instruction, a, b) __asm__("v" instruction " %2, %1, %0" : "=x"(a) : "x"(a), "xm"(b))
#else
#define CHOOSE(instruction, a, b) __asm__(instruction " %1, %0" : "+x"(a) : "xm"(b))
#endif
#endif

static inline double lesser(double a, double b)
{
#ifdef CHOOSE
    CHOOSE("minsd", a, b);
    return a;
#else
    return a < b ? a : b;
#endif
}

static inline double greater(double a, double b)
{
#ifdef CHOOSE
    CHOOSE("maxsd", a, b);
    return a;
#else
    return a > b ? a : b;
#endif
}

#undef CHOOSE

static inline double clamp(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}

static inline bool point_equal(struct point a, struct point b)
{
    return a.x == b.x && a.y == b.y;
}

/* By x, then y: the tie rule wherever two points would do equally well. */
static inline bool point_before(struct point a, struct point b)
{
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

/* That order as -1, 0 or 1. */
static inline int point_compare(struct point a, struct point b)
{
    return point_before(b, a) - point_before(a, b);
}

static inline struct point point_add(struct point a, struct point b)
{
    return (struct point){a.x + b.x, a.y + b.y};
}

static inline struct point point_sub(struct point a, struct point b)
{
    return (struct point){a.x - b.x, a.y - b.y};
}

static inline struct point point_scale(struct point a, double factor)
{
    return (struct point){a.x * factor, a.y * factor};
}

static inline double point_dot(struct point a, struct point b)
{
    return a.x * b.x + a.y * b.y;
}

/* Positive if b is counter-clockwise of a. */
static inline double point_cross(struct point a, struct point b)
{
    return a.x * b.y - a.y * b.x;
}

/* The vector turned a quarter counter-clockwise. */
static inline struct point point_left(struct point a)
{
    return (struct point){-a.y, a.x};
}

/* The point a + factor * way. */
static inline struct point point_along(struct point a, struct point way, double factor)
{
    return point_add(a, point_scale(way, factor));
}

static inline double point_length(struct point a)
{
    return sqrt(point_dot(a, a));
}

static inline double point_distance(struct point a, struct point b)
{
    return point_length(point_sub(a, b));
}

/* The vector scaled to length 1. A zero vector stays zero. */
static inline struct point point_unit(struct point a)
{
    double length = point_length(a);
    return length > 0 ? (struct point){a.x / length, a.y / length} : (struct point){0, 0};
}

/* The Manhattan length: never less than point_length, and cheaper. */
static inline double point_magnitude(struct point a)
{
    return fabs(a.x) + fabs(a.y);
}

static inline struct box box_empty(void)
{
    return (struct box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
}

static inline struct box box_around(struct point centre, double radius)
{
    return (struct box){{centre.x - radius, centre.y - radius},
                        {centre.x + radius, centre.y + radius}};
}

static inline struct box box_grown(struct box box, double margin)
{
    return (struct box){{box.min.x - margin, box.min.y - margin},
                        {box.max.x + margin, box.max.y + margin}};
}

static inline bool box_meets(struct box a, struct box b)
{
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y;
}

static inline struct box box_union(struct box a, struct box b)
{
    return (struct box){{lesser(a.min.x, b.min.x), lesser(a.min.y, b.min.y)},
                        {greater(a.max.x, b.max.x), greater(a.max.y, b.max.y)}};
}

static inline struct box box_intersection(struct box a, struct box b)
{
    return (struct box){{greater(a.min.x, b.min.x), greater(a.min.y, b.min.y)},
                        {lesser(a.max.x, b.max.x), lesser(a.max.y, b.max.y)}};
}

static inline struct box box_including(struct box box, struct point point)
{
    return box_union(box, (struct box){point, point});
}

static inline struct box box_of(struct point a, struct point b)
{
    return box_including((struct box){a, a}, b);
}

static inline bool box_holds(struct box box, struct point point)
{
    return point.x >= box.min.x && point.x <= box.max.x && point.y >= box.min.y &&
           point.y <= box.max.y;
}

static inline struct point box_centre(struct box box)
{
    return point_scale(point_add(box.min, box.max), 0.5);
}

/* The box's nearest point. */
static inline struct point box_clamp(struct box box, struct point point)
{
    return (struct point){clamp(point.x, box.min.x, box.max.x),
                          clamp(point.y, box.min.y, box.max.y)};
}

static inline double box_distance(struct box box, struct point point)
{
    return point_distance(box_clamp(box, point), point);
}

/* How far the point is inside the box. If outside: negative, and no larger than the distance. */
static inline double box_depth(struct box box, struct point point)
{
    return lesser(lesser(point.x - box.min.x, box.max.x - point.x),
                  lesser(point.y - box.min.y, box.max.y - point.y));
}

#endif
