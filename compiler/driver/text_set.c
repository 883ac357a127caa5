#include "compiler/driver/text_set.h"

#include <search.h>
#include <string.h>

static int compare(const void *left, const void *right)
{
	return strcmp(left, right);
}

bool text_set_add(struct text_set *set, const char *item)
{
	if (text_set_has(set, item))
		return false;
	must_have(tsearch(item, &set->tree, compare));
	text_list_add(&set->list, item);
	return true;
}

bool text_set_has(const struct text_set *set, const char *item)
{
	return tfind(item, &set->tree, compare) != NULL;
}
