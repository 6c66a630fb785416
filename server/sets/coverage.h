/*
 * A voronoi or relax job. It copies its sites from a set, and then builds a new set in private,
 * a stretch at a time, on any thread.
 */
#ifndef SETS_COVERAGE_H
#define SETS_COVERAGE_H

#include "geometry/voronoi/cells.h"
#include "proto/limits.h"
#include "sets/query.h"

/* Set the fields above the blank line, and zero the rest. */
struct coverage {
    const struct space *space;
    const struct limits *limits;
    struct shape *clip; /* Owned. NULL for the default. */
    double range;
    size_t iterations; /* Above 0 to relax. */
    double step, tolerance;

    struct site *sites;
    struct point *points;
    size_t count, done;
    enum keep keep;
    struct cells cells;
    size_t rounds;
    double shift; /* The largest in this round or the last. */
    bool divided, settled;
    struct set *result;
};

enum coverage_progress {
    COVERAGE_DONE,
    COVERAGE_MORE, /* The budget ran out, or it is time for others' turns. Call it again. */
    COVERAGE_FAILED
};

/* The set must not change until this is done. */
enum coverage_progress coverage_gather(struct coverage *job, const struct query *query,
                                       struct error *error);

/* The budget must be the same one each time, and run out only if the job is cancelled. */
enum coverage_progress coverage_work(struct coverage *job, struct budget *budget,
                                     struct error *error);

/* Frees the job itself too. */
void coverage_free(struct coverage *job);

#endif
