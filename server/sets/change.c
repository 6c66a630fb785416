#include "sets/change.h"

#include "base/mem.h"
#include "sets/snapshot.h"
#include "sets/subset.h"

#define BODY_COST 64
#define MOVE_COST 24
#define LISTING_COST 32
#define SPHERE_COST 48
#define SUBSETS_COST 64

const char *const keep_names[KEEP_UNSTATED] = {"disk", "memory", "connection"};

bool error_no_such_set(struct error *error, struct text name)
{
    return error_set(error, STATUS_NO_SUCH_SET, "there is no set %s", text_quote(name).text);
}

bool error_space_changed(struct error *error, struct text name)
{
    return error_set(error, STATUS_UNSUPPORTED,
                     "set %s changed its space while this request was being read; send it again",
                     text_quote(name).text);
}

bool change_prepare_create(struct change *change, double cell_hint, struct error *error)
{
    change->set =
        mem_has_room(sizeof(struct set)) ? set_new(change->space, change->keep, cell_hint) : NULL;
    return change->set || error_no_memory(error);
}

bool change_reserve(struct change *change, size_t count, struct error *error)
{
    change->bodies = mem_zeroed(count, sizeof(struct body *));
    change->count = change->bodies ? count : 0;
    return change->bodies || error_no_memory(error);
}

bool change_prepare_delete(struct change *change, const struct id *ids, size_t count,
                           struct error *error)
{
    change->ids = ids;
    return change_reserve(change, count, error);
}

bool change_prepare_expire(struct change *change, size_t most, struct error *error)
{
    change->kind = CHANGE_EXPIRE;
    return change_reserve(change, most, error);
}

void change_choose_expired(struct change *change, struct set *set)
{
    size_t turns = change->count;
    change->count = 0;
    /* A body whose ttl has been restarted takes a turn too, to find its new place in the queue. */
    for (; turns > 0 && expiry_next(&set->expiry) <= change->now; turns--) {
        uint32_t item = expiry_review(&set->expiry, change->now);
        if (item != NOTHING_EXPIRED) {
            body_retain(set->table.bodies[item]);
            change->bodies[change->count++] = set->table.bodies[item];
        }
    }
}

bool change_check(const struct change *change, const struct set *set, size_t count,
                  struct error *error)
{
    if (change->kind == CHANGE_CREATE) {
        return !set ||
               (change->exist_ok && set->keep == change->keep && set->space == change->space) ||
               error_set(error, STATUS_EXISTS, "set %s already exists%s",
                         text_quote(change->name).text,
                         !change->exist_ok             ? ""
                         : set->space != change->space ? " in another space"
                                                       : " with another keep");
    }
    if (!set)
        return change->kind == CHANGE_DROP || change->kind == CHANGE_REPLACE ||
               error_no_such_set(error, change->name);
    if (change->kind == CHANGE_PUT && set->space != change->space)
        return error_space_changed(error, change->name);
    if (change->kind == CHANGE_PUT && count + change->count > MAX_ITEMS)
        return error_set(error, STATUS_TOO_LARGE, "a set may have at most %u bodies", MAX_ITEMS);
    return true;
}

static bool find_reach(void *set, const struct id *id, struct latitudes *reach)
{
    const struct body *body = set_find(set, id);
    if (body)
        *reach = latitudes_of(body_solid(body).shape);
    return body != NULL;
}

bool change_validate(const struct change *change, struct set *set, struct error *error)
{
    return change->kind != CHANGE_MOVE ||
           moves_validate(&change->moves, set->space, find_reach, set, error);
}

size_t change_cost(const struct change *change, const struct set *set, bool watched)
{
    if (!change_is_of_bodies(change))
        return 0;
    bool grows = change->kind == CHANGE_PUT && body_table_would_grow(&set->table, change->count);
    size_t tests = change->kind == CHANGE_PUT ? subsets_test_count(set) : 0;
    size_t extra = watched ? LISTING_COST : 0;
    if (!set->space->flat)
        extra += SPHERE_COST;
    if (set->memberships)
        extra += SUBSETS_COST;
    return (BODY_COST + extra) * change->count + (MOVE_COST + extra) * change->moves.count +
           (tests > 0 ? tests * change_weight(change) : 0) + (grows ? 4 * set->table.count : 0) +
           set_unshare_cost(set);
}

size_t change_weight(const struct change *change)
{
    const size_t bytes_per_unit = 64;
    size_t weight = 16 * change->count;
    /* Counting is itself work, and a long list is heavy whatever is in it. */
    for (size_t i = 0; i < change->count && i < 4096; i++)
        weight += change->bodies[i] ? body_bytes(change->bodies[i]) / bytes_per_unit : 0;
    if (change->set)
        weight += set_weight(change->set);
    return weight;
}

static void apply_rename(struct change *change, struct set **from, struct set **to)
{
    struct set *set = *from;
    set->keep = change_keep(change, set, *to);
    *from = NULL;
    change->set = *to;
    *to = set;
}

/* A body may have been moved or put again since it was chosen. */
static void apply_expire(struct change *change, struct set *set)
{
    for (size_t i = 0; i < change->count; i++) {
        struct id id = change_id(change, i);
        const struct body *body = set_find(set, &id);
        if (body && body->ttl > 0 && set_deadline(set, body) <= change->now) {
            body_release(set_remove(set, body->item));
            change->result++;
        }
    }
}

static void list_touched(struct change *change)
{
    size_t count = change->count + change->moves.count;
    struct id *ids = mem_must_resize(NULL, count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        ids[i] =
            change->kind == CHANGE_MOVE ? moves_at(&change->moves, i).id : change_id(change, i);
    ids_sort(ids, count);
    change->touched = ids;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || id_compare(&ids[i], &ids[change->touched_count - 1]) != 0)
            ids[change->touched_count++] = ids[i];
    }
}

void change_apply(struct change *change, struct set **named, struct set **renamed, bool watched)
{
    if (change_is_of_bodies(change)) {
        set_unshare(*named);
        (*named)->now = change->now;
    }
    if (watched && change_is_of_bodies(change))
        list_touched(change);
    switch (change->kind) {
    case CHANGE_CREATE:
        change->result = !*named;
        if (!*named) {
            *named = change->set;
            change->set = NULL;
        }
        break;
    case CHANGE_DROP:
        change->result = *named != NULL;
        change->set = *named;
        *named = NULL;
        break;
    case CHANGE_RENAME:
        apply_rename(change, named, renamed);
        change->result = true;
        break;
    case CHANGE_REPLACE: {
        struct set *built = change->set;
        change->result = built->table.count;
        apply_rename(change, &built, named);
        break;
    }
    case CHANGE_PUT:
        for (size_t i = 0; i < change->count; i++)
            change->bodies[i] = set_put(*named, change->bodies[i]);
        change->result = change->count;
        break;
    case CHANGE_MOVE:
        change->result = moves_apply(&change->moves, *named);
        break;
    case CHANGE_EXPIRE:
        apply_expire(change, *named);
        break;
    case CHANGE_DELETE:
        for (size_t i = 0; i < change->count; i++) {
            change->bodies[i] = set_delete(*named, &change->ids[i]);
            change->result += change->bodies[i] != NULL;
        }
        break;
    }
}

void change_free(struct change *change)
{
    for (size_t i = 0; i < change->count; i++)
        body_release(change->bodies[i]);
    mem_free(change->bodies);
    mem_free(change->touched);
    set_free(change->set);
    *change = (struct change){0};
}
