/* A circular list whose links sit inside its members, so that it never allocates. */
#ifndef ZCB_UTIL_LIST_H
#define ZCB_UTIL_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct zcb_link {
    struct zcb_link *previous;
    struct zcb_link *next;
} zcb_link;

#define ZCB_OWNER(pointer, type, member)                                                           \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Makes an empty list, or a link that is in none. */
static inline void zcb_list_init(zcb_link *link)
{
    link->previous = link->next = link;
}

static inline bool zcb_list_empty(const zcb_link *list)
{
    return list->next == list;
}

static inline void zcb_list_append(zcb_link *list, zcb_link *link)
{
    *link = (zcb_link){list->previous, list};
    list->previous->next = link;
    list->previous = link;
}

static inline void zcb_list_remove(zcb_link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    zcb_list_init(link);
}

/* Moves the members before `first` to the end. */
static inline void zcb_list_start_at(zcb_link *head, zcb_link *first)
{
    zcb_list_remove(head);
    zcb_list_append(first, head);
}

#endif
