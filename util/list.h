/* Intrusive, circular, doubly linked lists. A head and a member's link are the same type. */
#pragma once

#include "util/macros.h"

struct list {
	struct list *next, *prev;
};

#define LIST_INITIALIZER(head) { &(head), &(head) }

static inline void list_init(struct list *head)
{
	head->next = head->prev = head;
}

static inline bool list_empty(const struct list *head)
{
	return head->next == head;
}

static inline void list_append(struct list *head, struct list *link)
{
	link->prev = head->prev;
	link->next = head;
	head->prev->next = link;
	head->prev = link;
}

/* Leaves `link` empty, so that removing it again is harmless. */
static inline void list_remove(struct list *link)
{
	link->prev->next = link->next;
	link->next->prev = link->prev;
	list_init(link);
}

/* The member after `link`, or NULL at the end. */
static inline void *list_member_after(const struct list *head, const struct list *link, size_t link_offset)
{
	return link->next == head ? NULL : (char *)link->next - link_offset;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` form a declaration
#define list_first(head, type, member) ((type *)list_member_after(head, head, offsetof(type, member)))
#define list_next(head, item, type, member) ((type *)list_member_after(head, &(item)->member, offsetof(type, member)))

#define list_for_each(item, head, type, member)                                                                        \
	for (type *item = list_first(head, type, member); item; item = list_next(head, item, type, member))

/* The body may remove and free `item`. */
#define list_for_each_safe(item, head, type, member)                                                                   \
	for (type *item = list_first(head, type, member), *item##_next;                                                \
	     item && (item##_next = list_next(head, item, type, member), true); item = item##_next)
// NOLINTEND(bugprone-macro-parentheses)
