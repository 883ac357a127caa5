/* Strings, and lists of them. The process lives for one build, so they are never freed, and when memory runs out it
 * says so and ends. */
#pragma once

#include "util/macros.h"

#define UTF8_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* `items` ends with NULL, once there is one. */
struct text_list {
	const char **items;
	size_t count;
};

void *must_have(void *allocation) __attribute__((returns_nonnull));

char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
bool text_starts_with(const char *text, const char *prefix);

/* The absolute path of a part of Tandem's prefix, and of a file in its data folder. */
const char *text_prefix_path(const char *part);
const char *text_prefix_path_or(const char *part, const char *systems_copy);
const char *text_data_path(const char *name);

/* The folder of a file, without a closing slash. */
const char *text_folder_of(const char *path);

void text_list_add(struct text_list *list, const char *item);
void text_list_add_all(struct text_list *list, const char *const *items); /* NULL, or ending with NULL */
bool text_list_has(const struct text_list *list, const char *item);
void text_list_add_once(struct text_list *list, const char *item);

#define TEXT_LIST_ADD(list, ...) text_list_add_all(list, (const char *const[]){ __VA_ARGS__, NULL })

/* Writes "error: ..." to the build log. Returns false. */
bool report_error(const char *format, ...) PRINTF_LIKE(1, 2);
