/* How a value differs from lane to lane. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

struct divergence;

enum shape_kind {
	SHAPE_UNKNOWN, /* not reached by the analysis yet */
	SHAPE_UNIFORM,
	SHAPE_LINEAR, /* an integer or pointer that is `stride` more in each lane than in the one before */
	SHAPE_VARYING,
};

struct shape {
	enum shape_kind kind;
	int64_t stride; /* in bytes for a pointer; 0 unless the shape is linear */
	/* Linear unless something wraps around between the lanes, as `i % width` does at the end of a row. The vector
	 * code checks before it relies on it. */
	bool is_guess;
};

#define UNIFORM ((struct shape){ .kind = SHAPE_UNIFORM })
#define VARYING ((struct shape){ .kind = SHAPE_VARYING })
#define LINEAR(step) ((struct shape){ .kind = SHAPE_LINEAR, .stride = (step) })

/* The shape of a value that has either shape, alike in all lanes. */
struct shape shape_merge(struct shape a, struct shape b);
/* The shape of any instruction but a phi, from those of its operands. */
struct shape shape_derive(const struct divergence *divergence, LLVMValueRef instruction);

/* Whether a sign or zero extension of a linear value is sure to be linear, and as which of the two. */
bool extends_exactly(const struct divergence *divergence, LLVMValueRef extension, bool *is_signed);
/* Whether an instruction takes a quotient or remainder of a linear value. */
bool rounds_linear_value(const struct divergence *divergence, LLVMValueRef instruction);
/* The linear operand that a minimum, a maximum or a select is guessed to give in all lanes, as when an index is
 * clamped or wrapped at an edge. NULL for any other instruction. */
LLVMValueRef guessed_choice(const struct divergence *divergence, LLVMValueRef instruction);
/* The comparison of a linear value, if an instruction is guessed to be linear because all lanes mostly agree on that:
 * a select between like strides, or the comparison as a number. NULL for any other instruction. */
LLVMValueRef shared_condition(const struct divergence *divergence, LLVMValueRef instruction);
/* Whether it compares a linear integer with a uniform one. */
bool compares_linear_value(const struct divergence *divergence, LLVMValueRef instruction);
