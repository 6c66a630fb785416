#include "engine/catalogue.h"

#include "base/mem.h"
#include "base/thread.h"

bool catalogue_init(struct catalogue *catalogue)
{
    *catalogue = (struct catalogue){.names = names_new()};
    return catalogue->names != NULL;
}

void catalogue_free(struct catalogue *catalogue)
{
    for (struct link *link = catalogue->entries.first; link;) {
        struct entry *entry = CONTAINER_OF(link, struct entry, link);
        link = link->next;
        set_free(entry->set);
        set_free(entry->hidden);
        mem_free(entry);
    }
    names_free(catalogue->names);
}

struct entry *catalogue_find(struct catalogue *catalogue, struct text name)
{
    struct name *found = names_find(catalogue->names, (struct name){name.bytes, name.size});
    return found ? CONTAINER_OF(found, struct entry, name) : NULL;
}

struct entry *catalogue_open(struct catalogue *catalogue, struct text name)
{
    struct entry *entry = catalogue_find(catalogue, name);
    if (entry)
        return entry;
    entry = mem_zeroed(1, sizeof *entry + name.size);
    if (!entry)
        return NULL;
    memcpy(entry->name_bytes, name.bytes, name.size);
    entry->name = (struct name){entry->name_bytes, name.size};
    if (!names_add(catalogue->names, &entry->name)) {
        mem_free(entry);
        return NULL;
    }
    list_append(&catalogue->entries, &entry->link);
    return entry;
}

void catalogue_count(struct catalogue *catalogue, struct entry *entry)
{
    assert(on_loop_thread());
    catalogue->sets -= entry->counted;
    catalogue->bodies -= entry->counted_bodies;
    entry->counted = entry->set != NULL;
    entry->counted_bodies = entry->set ? entry->set->table.count : 0;
    catalogue->sets += entry->counted;
    catalogue->bodies += entry->counted_bodies;
}

void catalogue_tidy(struct catalogue *catalogue, struct entry *entry)
{
    assert(on_loop_thread());
    if (entry->set || !gate_is_idle(&entry->gate) || !gate_is_idle(&entry->order) ||
        entry->watchers[0].first || entry->watchers[1].first || entry->expirer)
        return;
    names_remove(catalogue->names, &entry->name);
    list_remove(&catalogue->entries, &entry->link);
    mem_free(entry);
}

void entry_set_owner(struct entry *entry, struct owner *owner)
{
    assert(on_loop_thread());
    if (entry->owner)
        list_remove(&entry->owner->entries, &entry->owner_link);
    entry->owner = owner;
    if (owner)
        list_append(&owner->entries, &entry->owner_link);
}
