/* The property list that an object was made with, kept for its info query. */
#pragma once

#include "clshim/api/info.h"

#define MAX_PROPERTY_PAIRS 8

struct properties {
	cl_properties list[2 * MAX_PROPERTY_PAIRS + 1];
	size_t length; /* with the closing zero; 0 if no list was given */
};

/* `list` may be NULL. A name that comes twice is refused with `error`. */
cl_int properties_copy(struct properties *properties, const cl_properties *list, cl_int error);

// NOLINTBEGIN(bugprone-macro-parentheses): `pair` is declared here
#define properties_for_each(pair, properties) for (const cl_properties *pair = (properties)->list; *(pair); (pair) += 2)
// NOLINTEND(bugprone-macro-parentheses)

static inline cl_int info_properties(struct info_out out, const struct properties *properties)
{
	return info_bytes(out, properties->list, properties->length * sizeof(properties->list[0]));
}
