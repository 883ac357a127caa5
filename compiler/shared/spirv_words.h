/* Walking through a SPIR-V module, which may be damaged. It is a header and instructions, in words of 32 bits. An
 * instruction starts with its length and its opcode. */
#pragma once

#include <spirv/unified1/spirv.h>
#include <stdint.h>

#include "util/blob.h"

#define HEADER_WORDS 5
#define BOUND_WORD 3 /* of the header: each id is below it */

static inline uint32_t *end_of(struct blob module)
{
	return (uint32_t *)module.data + module.size / sizeof(uint32_t);
}

static inline uint32_t length_of(const uint32_t *instruction)
{
	return *instruction >> SpvWordCountShift;
}

static inline SpvOp opcode_of(const uint32_t *instruction)
{
	return *instruction & SpvOpCodeMask;
}

static inline bool is(const uint32_t *instruction, SpvOp opcode)
{
	return instruction && opcode_of(instruction) == opcode;
}

/* 0, which is no id, if the instruction is NULL or too short. */
static inline uint32_t word_of(const uint32_t *instruction, unsigned index)
{
	return instruction && index < length_of(instruction) ? instruction[index] : 0;
}

/* The first instruction, or the one after `previous`. NULL at the end, and at one that does not fit. */
static inline uint32_t *next_instruction(struct blob module, uint32_t *previous)
{
	if (module.size < HEADER_WORDS * sizeof(uint32_t))
		return NULL;
	uint32_t *next = previous ? previous + length_of(previous) : (uint32_t *)module.data + HEADER_WORDS;
	return next < end_of(module) && length_of(next) && length_of(next) <= end_of(module) - next ? next : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first parameter is being declared
#define for_each_in_module(instruction, module)                                                                        \
	for (uint32_t *instruction = NULL; (instruction = next_instruction(module, instruction));)
// NOLINTEND(bugprone-macro-parentheses)
