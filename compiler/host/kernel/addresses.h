/* The arithmetic of addresses: how far apart two are, and how far one moves from turn to turn of a loop. */
#pragma once

#include "compiler/ir/cfg.h"

#define MAX_ADDRESS_TERMS 8

enum extension {
	NOT_EXTENDED,
	SIGN_EXTENDED,
	ZERO_EXTENDED,
};

/* A pointer as a sum of a constant and of multiples of values. */
struct address {
	int64_t offset;
	unsigned term_count; /* more than MAX_ADDRESS_TERMS if they did not fit */
	struct term {
		LLVMValueRef value;
		enum extension extension;
		uint64_t factor;
	} terms[MAX_ADDRESS_TERMS];
};

struct address address_of(LLVMValueRef pointer);
bool differ_only_in_offset(const struct address *a, const struct address *b);

struct stepping {
	const struct cfg *cfg;
	const struct cfg_block *loop;
	bool builds;             /* else a step that is not a constant comes as poison, and no instruction is made */
	bool must_hold;          /* there is no step if an extension's operand might wrap around */
	struct array extensions; /* gets those on the way: the step holds only until one's operand wraps around */
};

/* What each turn adds to an integer or a pointer, as an i64. NULL unless that is the same in every turn. */
LLVMValueRef step_of(struct stepping *stepping, LLVMValueRef value);
