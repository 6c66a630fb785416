/* Checks the guess that a file is in longitude and latitude. Start from all zero. */
#ifndef LOAD_SPACE_CHECK_H
#define LOAD_SPACE_CHECK_H

#include "load/reshape.h"
#include "read/feature.h"

/* A first verdict comes after this many features, so that a wrong file is not read to its end. */
#define FIRST_VERDICT 1000

struct space_check {
    size_t seen, outside;
    bool only_as_written, never_degrees, warned_of_jump;
    struct stray {
        struct place place;
        hitgrid_point point;
    } strays[FIRST_VERDICT]; /* The first of those that are outside. */
};

/* If the guess looks wrong these fail, and print the cause and the option that settles it. */
enum exit_status space_check_note(struct space_check *check, struct place place,
                                  const struct survey *survey);
enum exit_status space_check_judge(const struct space_check *check);

#endif
