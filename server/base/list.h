/* An intrusive, doubly linked queue. All zero is an empty list, or a link that is in none. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stddef.h>

#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

struct link {
    struct link *previous, *next;
};

struct list {
    struct link *first, *last;
};

static inline void list_append(struct list *list, struct link *link)
{
    *link = (struct link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
}

static inline void list_remove(struct list *list, struct link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    *link = (struct link){0};
}

/* NULL if the list is empty. */
static inline struct link *list_pop(struct list *list)
{
    struct link *first = list->first;
    if (first)
        list_remove(list, first);
    return first;
}

#endif
