/* What is read from a SPIR-V module, or changed in it, without translating it. The module may be damaged. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/blob.h"

/* Whether it starts like a module, in either byte order. */
bool is_spirv(struct blob file);

/* The other functions take a module that is aligned for its words, and has been through this one. */
void spirv_to_host_order(struct blob module);

/* Why it is no whole module for our devices, as a sentence that follows "the SPIR-V module". NULL if none is seen. */
const char *spirv_problem(struct blob module);

struct spirv_constant {
	enum {
		SPIRV_BOOLEAN,
		SPIRV_INTEGER,
		SPIRV_REAL,
	} kind;
	size_t bytes;
};

/* False if no specialisation constant has this id. */
bool spirv_describe_constant(struct blob module, uint32_t id, struct spirv_constant *constant);

/* Makes `value`, of the size that is described, the default of each constant with this id. */
void spirv_set_constant(struct blob module, uint32_t id, const void *value);
