#include "store/commit.h"

#include <stdlib.h>

#include "base/mem.h"

static bool is_stored(const struct set *set)
{
    return set && set->keep == KEEP_DISK;
}

bool commit_plan(struct commit *commit, const struct change *change, const struct set *from,
                 const struct set *to, struct error *error)
{
    bool renames = change->kind == CHANGE_RENAME;
    *commit = (struct commit){.change = change,
                              .from = change->name,
                              .to = renames ? change->new_name : change->name,
                              .set = change->set ? change->set : from,
                              .error = error};
    if (change_is_of_bodies(change)) {
        commit->kind = COMMIT_BODIES;
        return is_stored(from) && change->count + change->moves.count > 0;
    }
    if (change->kind == CHANGE_CREATE && from)
        return false;
    if (change->kind == CHANGE_DROP || change_keep(change, commit->set, to) != KEEP_DISK) {
        commit->kind = COMMIT_DROP;
        return is_stored(from) || is_stored(to);
    }
    commit->kind = renames && is_stored(from) ? COMMIT_RENAME : COMMIT_PUBLISH;
    return commit->kind == COMMIT_PUBLISH || from != to;
}

size_t commit_cost(const struct commit *commit)
{
    return commit->kind == COMMIT_PUBLISH ? 64 * commit->set->roster.item_count : 0;
}

static int compare_bodies(const void *a, const void *b)
{
    return body_compare(*(const struct body *const *)a, *(const struct body *const *)b);
}

bool commit_prepare(struct commit *commit)
{
    if (commit->kind != COMMIT_PUBLISH)
        return true;
    const struct roster *roster = &commit->set->roster;
    commit->bodies = mem_resize(NULL, roster->count, sizeof(struct body *));
    if (!commit->bodies)
        return error_no_memory(commit->error);
    for (size_t i = 0; i < roster->item_count; i++) {
        if (roster->bodies[i])
            commit->bodies[commit->count++] = roster->bodies[i];
    }
    qsort(commit->bodies, commit->count, sizeof(struct body *), compare_bodies);
    return true;
}

void commit_free(struct commit *commit)
{
    mem_free(commit->bodies);
    commit->bodies = NULL;
}
