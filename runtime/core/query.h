/* The *_get_info() calls list their answers as data, so that copying and refusing are written once. */
#pragma once

#include <string.h>

#include "runtime/core/status.h"

struct answer {
	uint32_t attribute;
	const void *value;
	size_t bytes;
};

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define ANSWER(attribute, type, ...) { attribute, &(type){ __VA_ARGS__ }, sizeof(type) }
// NOLINTEND(bugprone-macro-parentheses)
#define ANSWER_ARRAY(attribute, array) { attribute, array, sizeof(array) }

static inline hsa_status_t answer_query(const struct answer *answers, size_t count, uint32_t attribute, void *value)
{
	if (!value)
		return fail_null("value");
	for (size_t i = 0; i < count; i++) {
		if (answers[i].attribute == attribute) {
			memcpy(value, answers[i].value, answers[i].bytes);
			return HSA_STATUS_SUCCESS;
		}
	}
	return fail_attribute(attribute);
}
