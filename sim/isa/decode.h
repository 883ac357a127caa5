/* From LLVM's text to the decoded form. */
#pragma once

#include "sim/isa/family.h"
#include "sim/isa/instruction.h"
#include "sim/isa/syntax.h"

/* `text` is NULL for bytes that are no instruction. An instruction that is illegal or not modelled is decoded as one
 * that says so when it runs. NULL if out of memory. */
struct instruction *instruction_decode(enum family family, unsigned lanes, const char *text, uint32_t first_dword);
void instruction_destroy(struct instruction *instruction);

/* The rest is for the units' decoders. */
struct decoder {
	enum family family;
	unsigned lanes;
	struct syntax syntax;
	struct instruction *instruction;
	const char *refused; /* the first part that is not understood */
};

/* Each says whether the mnemonic is one of its unit's. */
bool decode_control(struct decoder *decoder);
bool decode_cross_lane(struct decoder *decoder);
bool decode_gws(struct decoder *decoder);
bool decode_matrix(struct decoder *decoder);
bool decode_memory(struct decoder *decoder);
bool decode_scalar(struct decoder *decoder);
bool decode_vector(struct decoder *decoder);

void decoder_refuse(struct decoder *decoder, const char *part);
bool decoder_has_operand(const struct decoder *decoder);

/* These take the next operand. A result is always a register. */
struct operand decode_source(struct decoder *decoder, enum type type);
struct operand decode_result(struct decoder *decoder, enum type type);

/* Takes the result and the sources, leaving out those of TYPE_NONE. */
void decode_operands(struct decoder *decoder, enum type result, const enum type *sources, unsigned source_count);

/* The outcomes for which a condition such as "nge" holds, or -1. `text` goes on with an underscore. */
int condition_outcomes(const char *text);
