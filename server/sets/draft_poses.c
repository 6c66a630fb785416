#include "sets/draft_poses.h"

#include "base/mem.h"
#include "sets/subset.h"

bool draft_poses_begin(struct draft_poses *poses, size_t most)
{
    *poses = (struct draft_poses){.shift = (unsigned)__builtin_clz((uint32_t)(2 * most + 1)),
                                  .least_radius = INFINITY};
    if (!mem_has_slack(most * (sizeof *poses->each + 4 * sizeof *poses->places)))
        return false;
    poses->each = mem_resize(NULL, most, sizeof *poses->each);
    poses->places = mem_zeroed((size_t)(UINT32_MAX >> poses->shift) + 1, sizeof *poses->places);
    return poses->each && poses->places;
}

void draft_poses_free(struct draft_poses *poses)
{
    mem_free(poses->each);
    mem_free(poses->places);
    slots_free(&poses->slots);
}

static struct circle circle_of(const struct draft_pose *pose)
{
    return pose->body->form != BODY_ANY
               ? (struct circle){pose->pose.position, pose->body->radius}
               : solid_circle((struct solid){pose->body->shape, &pose->pose});
}

bool draft_poses_put(struct draft_poses *poses, const struct draft_pose *pose,
                     struct point position)
{
    const struct body *body = pose->body;
    uint32_t *place = draft_poses_place(poses, body);
    bool is_new = *place == 0;
    *place = is_new ? ++poses->count : *place;
    struct draft_pose *kept = &poses->each[*place - 1];
    *kept = *pose;
    kept->pose.position = position;
    struct circle circle = circle_of(kept);
    if (poses->slots.root) {
        if (is_new)
            slots_insert(&poses->slots, *place - 1, circle);
        else
            slots_move(&poses->slots, *place - 1, circle.centre, circle.radius);
        return mem_has_slack(SUBSET_BODY_BYTES);
    }
    double shift = point_distance(circle.centre, body_circle(body, &space_plane).centre);
    poses->drift =
        greater(poses->drift, shift + ROUNDING_SLACK * (shift + point_magnitude(circle.centre)));
    poses->least_radius = lesser(poses->least_radius, circle.radius);
    if (poses->drift <= 2 * poses->least_radius)
        return true;
    if (!mem_has_slack((size_t)poses->count * SUBSET_BODY_BYTES))
        return false;
    poses->drift = 0;
    for (uint32_t i = 0; i < poses->count; i++)
        slots_insert(&poses->slots, i, circle_of(&poses->each[i]));
    return true;
}
