/* A copy of a region, made ready to be widened in one of several ways. The estimates then choose among them. */
#pragma once

#include "compiler/host/kernel/kernel.h"
#include "compiler/host/vector/cost.h"

enum vector_types {
	VECTORS_AS_WRITTEN,
	VECTORS_SPLIT,  /* a float4 is four floats */
	VECTORS_JOINED, /* and the other way round, where the same is done to each of its elements */
};

struct plan {
	enum direction direction;
	enum vector_types vector_types;
	unsigned lanes;
	bool assumes;            /* has a prologue: see prologue.h */
	bool is_sub_group;       /* all lanes get the linear id of the first: see lockstep.h */
	struct array increments; /* parameters of the region, which it assumes to be 1: see increments.h */
};

struct draft {
	struct plan plan;
	LLVMValueRef source;
	struct divergence divergence;
	struct estimate estimate; /* its time is DBL_MAX if it cannot be widened */
};

/* Of the general version. The rows of most work-groups are multiples of 8. */
unsigned general_lanes(void);

/* Each is false after an error. The caller deletes the draft's source. */
bool make_draft(struct draft *draft, const struct region *region, struct plan plan);
bool make_version(struct vector_version *version, const struct draft *draft);
