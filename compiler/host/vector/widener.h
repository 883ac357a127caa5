/* Writes the version of a region that runs several work-items at once, one in each lane of its vectors.
 *
 * A uniform value stays a scalar. A linear one is kept as its value in lane 0. Any other becomes a vector with the
 * lanes' values one after the other, so a float4 for 8 lanes has 32 elements.
 *
 * A block runs only if it has an active lane, so whatever is uniform in it may be done without a mask. */
#pragma once

#include "compiler/host/kernel/divergence.h"

struct form {
	LLVMValueRef scalar;    /* of a uniform value, or of a linear one in lane 0 */
	LLVMValueRef guard;     /* of a guess: whether it holds */
	LLVMValueRef vector;    /* of a varying value or a guess */
	LLVMValueRef *elements; /* of a value of vector type, if they are at hand: the vector of each */
};

struct widener {
	const struct divergence *divergence;
	unsigned lanes;
	struct map forms;
	LLVMValueRef mask; /* the active lanes, or NULL if all are */
	LLVMBasicBlockRef decline;
	LLVMBasicBlockRef *bodies;    /* where the code for each block of the source begins */
	LLVMValueRef lane_loop_start; /* the branch into the loop over lanes that is being written, if any */
	LLVMValueRef texel_batch;     /* a variable, made when first needed */
};

/* control.c: the result returns true, or false if it declines, having done nothing, because an assumption fails. */
LLVMValueRef widen_function(const struct divergence *divergence, LLVMValueRef source, const char *name);
void decline_unless(struct widener *widener, LLVMValueRef condition);

/* forms.c */
LLVMTypeRef wide_type(const struct widener *widener, LLVMTypeRef type);
void set_form(struct widener *widener, LLVMValueRef value, struct form form);
LLVMValueRef scalar_of(const struct widener *widener, LLVMValueRef value);
LLVMValueRef guard_of(const struct widener *widener, LLVMValueRef value); /* NULL unless it is a guess */
LLVMValueRef vector_of(const struct widener *widener, LLVMValueRef value);
LLVMValueRef element_of(const struct widener *widener, LLVMValueRef value, unsigned index); /* of all lanes */
bool has_elements(const struct widener *widener, LLVMValueRef value);                       /* without shuffling */
LLVMValueRef lane_of(const struct widener *widener, LLVMValueRef value, LLVMValueRef lane);
LLVMValueRef build_with_lane(LLVMValueRef wide, LLVMValueRef value, LLVMValueRef lane);
LLVMValueRef build_lane_address(LLVMValueRef variable, LLVMTypeRef type, LLVMValueRef lane); /* of a wide variable */
LLVMValueRef build_both(LLVMValueRef a, LLVMValueRef b); /* of conditions; NULL is true */
LLVMValueRef build_mask_bits(const struct widener *widener, LLVMValueRef mask);
LLVMValueRef build_last_active(const struct widener *widener); /* the number of that lane */
LLVMValueRef build_per_element(const struct widener *widener, LLVMValueRef per_lane, LLVMTypeRef type);
/* `active` in the lanes of `mask` and `inactive` in the others, for a value of `type`. */
LLVMValueRef build_blend(const struct widener *widener, LLVMValueRef mask, LLVMTypeRef type, LLVMValueRef active,
                         LLVMValueRef inactive);

/* across_lanes.c */
struct form widen_across_lanes(const struct widener *widener, LLVMValueRef call);

/* atomics.c */
bool is_shared_update(const struct divergence *divergence, LLVMValueRef instruction);
LLVMValueRef widen_atomic_update(struct widener *widener, LLVMValueRef update);

/* elements.c */
LLVMValueRef build_joined(LLVMValueRef *vectors, unsigned count); /* of one type, end to end */
LLVMValueRef build_from_lanes(const struct widener *widener, LLVMValueRef *values);
LLVMValueRef *build_elements(const struct widener *widener, LLVMValueRef wide, LLVMTypeRef type);
struct form form_from_elements(const struct widener *widener, LLVMValueRef *elements, LLVMTypeRef type);

/* linear.c */
struct form widen_linear(struct widener *widener, LLVMValueRef instruction);
LLVMValueRef widen_assumed_comparison(struct widener *widener, LLVMValueRef comparison);

/* operations.c */
struct form widen_varying(struct widener *widener, LLVMValueRef instruction);
/* Each returns the vector, or NULL if there is no result. */
LLVMValueRef widen_operation(struct widener *widener, LLVMValueRef instruction);
LLVMValueRef widen_lane_by_lane(struct widener *widener, LLVMValueRef instruction);
LLVMValueRef widen_in_lane_loop(struct widener *widener, LLVMValueRef instruction); /* slower, but short */
bool needs_lane_by_lane(LLVMValueRef instruction);

/* memory.c */
enum access_pattern {
	ACCESS_SHARED,   /* all lanes use one address */
	ACCESS_ADJACENT, /* upwards or downwards */
	ACCESS_STRIDED,  /* a load of which the gaps are small enough to be read too */
	ACCESS_SCATTERED,
};

int64_t bytes_of(LLVMTypeRef type); /* without padding */
bool touches_memory(LLVMValueRef instruction);
enum access_pattern access_pattern(const struct divergence *divergence, LLVMValueRef access);
LLVMValueRef widen_access(struct widener *widener, LLVMValueRef access);
LLVMValueRef load_each_lane(struct widener *widener, LLVMValueRef pointer, LLVMTypeRef type);
void widen_prefetch(const struct widener *widener, LLVMValueRef prefetch); /* only for adjacent lanes */
/* Whether LLVM knows no size of what it reads from. Of a variable, it would take a wider load for a load of another. */
bool may_read_beyond(LLVMValueRef load);
LLVMValueRef build_ends_by(LLVMValueRef start, int64_t bytes, LLVMValueRef limit); /* of addresses as integers */
LLVMValueRef build_fits_page(LLVMValueRef pointers, uint64_t bytes); /* of one pointer, or of each in a vector */

/* rows.c */
bool is_read_ahead(const struct divergence *divergence, LLVMValueRef instruction);
LLVMValueRef widen_read_ahead(struct widener *widener, LLVMValueRef load);

/* texels.c */
bool is_batched_texel_access(const struct divergence *divergence, LLVMValueRef instruction);
struct form widen_texel_access(struct widener *widener, LLVMValueRef call);
