/* How a value differs from lane to lane. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

struct divergence;

enum shape_kind {
	SHAPE_UNKNOWN, /* not reached by the analysis yet */
	SHAPE_UNIFORM,
	/* An integer or pointer that is `stride` more in each lane than in the one before. This may be a mere
	 * expectation, which an index that wraps around can break: the vector code checks before it relies on it. */
	SHAPE_LINEAR,
	SHAPE_VARYING,
};

struct shape {
	enum shape_kind kind;
	int64_t stride; /* in bytes for a pointer; 0 unless the shape is linear */
};

#define UNIFORM ((struct shape){ .kind = SHAPE_UNIFORM })
#define VARYING ((struct shape){ .kind = SHAPE_VARYING })
#define LINEAR(step) ((struct shape){ .kind = SHAPE_LINEAR, .stride = (step) })

/* The shape of a value that has either shape, alike in all lanes. */
struct shape shape_merge(struct shape a, struct shape b);
/* The shape of any instruction but a phi, from those of its operands. */
struct shape shape_derive(const struct divergence *divergence, LLVMValueRef instruction);

/* Whether a call only computes its result from its arguments. */
bool is_pure_call(LLVMValueRef call);
