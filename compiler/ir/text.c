#include "compiler/ir/text.h"

#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/prefix.h"

void *must_have(void *allocation)
{
	if (!allocation) {
		report_error("out of memory");
		_exit(EXIT_FAILURE);
	}
	return allocation;
}

char *text_format(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text;
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return must_have(length < 0 ? NULL : text);
}

bool text_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

const char *text_prefix_path(const char *part)
{
	char path[PATH_MAX];
	if (!prefix_path(part, path)) {
		report_error("the compiler lies outside Tandem's folders");
		_exit(EXIT_FAILURE);
	}
	return text_format("%s", path);
}

const char *text_prefix_path_or(const char *part, const char *systems_copy)
{
	char path[PATH_MAX];
	return text_format("%s", prefix_path_or(part, systems_copy, path));
}

const char *text_data_path(const char *name)
{
	return text_format("%s/%s", text_prefix_path(PREFIX_DATA), name);
}

const char *text_folder_of(const char *path)
{
	return dirname(text_format("%s", path));
}

void text_list_add(struct text_list *list, const char *item)
{
	list->items = must_have(reallocarray(list->items, list->count + 2, sizeof(*list->items)));
	list->items[list->count++] = item;
	list->items[list->count] = NULL;
}

void text_list_add_all(struct text_list *list, const char *const *items)
{
	for (; items && *items; items++)
		text_list_add(list, *items);
}

bool text_list_has(const struct text_list *list, const char *item)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i], item))
			return true;
	return false;
}

void text_list_add_once(struct text_list *list, const char *item)
{
	if (!text_list_has(list, item))
		text_list_add(list, item);
}

bool report_error(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	fputs("error: ", stderr);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
	return false;
}
