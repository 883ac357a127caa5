/* Strings, each once, in the order in which they came. For those of which a user can give thousands. */
#pragma once

#include "compiler/ir/text.h"

struct text_set {
	struct text_list list;
	void *tree;
};

/* False if it was there already. */
bool text_set_add(struct text_set *set, const char *item);
bool text_set_has(const struct text_set *set, const char *item);
