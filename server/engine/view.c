#include "engine/view.h"

#include "base/thread.h"
#include "sets/snapshot.h"

struct view *view_open(struct catalogue *catalogue, struct task *task, struct gate *gate)
{
    assert(on_loop_thread());
    struct set *set = entry_of(gate)->set;
    if (!set)
        return NULL;
    struct view *view = mem_must_resize(NULL, 1, sizeof *view);
    *view = (struct view){.set = *set, .live = set, .catalogue = catalogue, .task = task};
    /* Snapshots leave these out, and no reader needs them. */
    view->set.expiry.heap = NULL;
    view->set.expiry.positions = NULL;
    return view;
}

void view_freeze(struct view *view)
{
    assert(on_loop_thread());
    struct catalogue *catalogue = view->catalogue;
    view->snapshot = snapshot_take(view->live);
    view->live = NULL;
    list_append(&catalogue->frozen_views, &view->link);
    catalogue->snapshots++;
}

static void free_snapshot(void *snapshot)
{
    snapshot_free(snapshot);
}

void view_close(struct view *view)
{
    assert(on_loop_thread());
    struct catalogue *catalogue = view->catalogue;
    if (view->snapshot) {
        list_remove(&catalogue->frozen_views, &view->link);
        if (snapshot_release(view->snapshot))
            scheduler_discard(view->task->scheduler, free_snapshot, view->snapshot,
                              16 * view->set.table.item_count);
    }
    if (view->waiting_writer)
        task_wake(view->waiting_writer);
    mem_free(view);
}

/* The next frozen view of the set, from this link on; or NULL. */
static struct view *next_frozen(struct link *link, const struct set *set)
{
    while (link && CONTAINER_OF(link, struct view, link)->set.serial != set->serial)
        link = link->next;
    return link ? CONTAINER_OF(link, struct view, link) : NULL;
}

void views_review(struct catalogue *catalogue, struct set *set)
{
    assert(on_loop_thread());
    set_reclaim(set);
    set->shares_bodies = next_frozen(catalogue->frozen_views.first, set) != NULL;
}

bool views_make_way(struct catalogue *catalogue, struct task *writer, struct set *set, size_t moves)
{
    views_review(catalogue, set);
    if (!set->shares_bodies || mem_has_slack(set_unshare_bytes(set, moves)))
        return true;
    struct view *view = next_frozen(catalogue->frozen_views.first, set);
    view->waiting_writer = writer;
    for (; view; view = next_frozen(view->link.next, set))
        task_interrupt(view->task, STATUS_NO_MEMORY);
    return false;
}
