/* Bit and integer operations, for the tables of both ALUs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_BIT_FOUND UINT32_MAX

static inline uint64_t low_bits(unsigned count)
{
	return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint64_t bit_field(uint64_t value, unsigned shift, unsigned width)
{
	return (value >> shift) & low_bits(width);
}

static inline int64_t signed_bit_field(int64_t value, unsigned shift, unsigned width)
{
	if (!width)
		return 0;
	unsigned unused = width >= 64 ? 0 : 64 - width;
	return (int64_t)((uint64_t)(value >> shift) << unused) >> unused;
}

static inline uint64_t with_bit_field(uint64_t value, unsigned shift, unsigned width, uint64_t field)
{
	uint64_t mask = low_bits(width) << shift;
	return (value & ~mask) | ((field << shift) & mask);
}

static inline uint64_t join_dwords(uint32_t low, uint32_t high)
{
	return (uint64_t)high << 32 | low;
}

static inline uint32_t join_words(uint16_t low, uint16_t high)
{
	return (uint32_t)high << 16 | low;
}

static inline uint32_t u24(uint32_t value)
{
	return value & 0xffffff;
}

static inline int32_t i24(uint32_t value)
{
	return (int32_t)(value << 8) >> 8;
}

static inline int64_t clamped(int64_t value, int64_t lowest, int64_t highest)
{
	if (value < lowest)
		return lowest;
	return value > highest ? highest : value;
}

static inline int64_t median(int64_t a, int64_t b, int64_t c)
{
	return a < b ? clamped(c, a, b) : clamped(c, b, a);
}

static inline uint32_t distance(uint32_t a, uint32_t b)
{
	return a > b ? a - b : b - a;
}

static inline uint32_t lowest_one(uint64_t value)
{
	return value ? (uint32_t)__builtin_ctzll(value) : NO_BIT_FOUND;
}

/* Counted from the top of a value of `width` bits. */
static inline uint32_t highest_one(uint64_t value, unsigned width)
{
	return value ? (uint32_t)__builtin_clzll(value) - (64 - width) : NO_BIT_FOUND;
}

static inline uint32_t highest_unlike_sign(int64_t value, unsigned width)
{
	return highest_one(value < 0 ? ~value : value, width);
}

static inline uint64_t reversed_bits(uint64_t value, unsigned width)
{
	value = (value & 0x5555555555555555) << 1 | ((value >> 1) & 0x5555555555555555);
	value = (value & 0x3333333333333333) << 2 | ((value >> 2) & 0x3333333333333333);
	value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | ((value >> 4) & 0x0f0f0f0f0f0f0f0f);
	return __builtin_bswap64(value) >> (64 - width);
}

/* Which outcomes make a comparison true. These are also the low bits of its opcode. */
enum outcome {
	OUTCOME_LESS = 1,
	OUTCOME_EQUAL = 2,
	OUTCOME_GREATER = 4,
	OUTCOME_UNORDERED = 8,
};

static inline uint32_t outcome_of(bool less, bool equal, bool greater)
{
	uint32_t ordered = less * OUTCOME_LESS | equal * OUTCOME_EQUAL | greater * OUTCOME_GREATER;
	return ordered ? ordered : OUTCOME_UNORDERED;
}

#define OUTCOME(a, b) outcome_of((a) < (b), (a) == (b), (a) > (b))
