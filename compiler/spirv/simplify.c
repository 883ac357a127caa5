/* Debian 12's translator lacks some instructions of SPIR-V 1.4, and some forms of older ones. They are spelled here in
 * terms of others. What is damaged stays so, for the translator to refuse. */
#define SPV_ENABLE_UTILITY_CODE
#include <stdio.h>
#include <string.h>

#include "compiler/shared/spirv_words.h"
#include "compiler/spirv/spirv.h"

/* The header has only an inline definition. */
extern void SpvHasResultAndType(SpvOp opcode, bool *has_result, bool *has_type); // NOLINT(readability-*)

#define ADDRESS_BITS 64
#define WORD_BITS 32
#define LONGEST_VECTOR 16

struct rewriter {
	FILE *stream;
	const uint32_t **definitions; /* by id */
	uint32_t given_bound, bound;
	uint32_t address_type, one; /* an integer of 64 bits; declared before the first function */
};

static void write_instruction(struct rewriter *rewriter, SpvOp opcode, const uint32_t *operands, size_t count)
{
	fwrite(&(uint32_t){ (count + 1) << SpvWordCountShift | opcode }, sizeof(uint32_t), 1, rewriter->stream);
	fwrite(operands, sizeof(*operands), count, rewriter->stream);
}

#define WRITE(rewriter, opcode, ...)                                                                                   \
	write_instruction(rewriter, opcode, (uint32_t[]){ __VA_ARGS__ },                                               \
	                  sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t))

/* Writes an instruction with a new result, which is its value. No operand may compute another. */
#define COMPUTE(rewriter, opcode, type, ...)                                                                           \
	(WRITE(rewriter, opcode, type, (rewriter)->bound, ##__VA_ARGS__), (rewriter)->bound++)

static const uint32_t *definition_of(const struct rewriter *rewriter, uint32_t id)
{
	return id < rewriter->given_bound ? rewriter->definitions[id] : NULL;
}

static uint32_t type_of(const struct rewriter *rewriter, uint32_t value)
{
	return word_of(definition_of(rewriter, value), 1);
}

static bool rewrite_null(struct rewriter *rewriter, uint32_t type, uint32_t result)
{
	const uint32_t *definition = definition_of(rewriter, type);
	if (is(definition, SpvOpTypeBool))
		WRITE(rewriter, SpvOpConstantFalse, type, result);
	else if (!is(definition, SpvOpTypeInt) && !is(definition, SpvOpTypeFloat))
		return false;
	else if (word_of(definition, 2) > WORD_BITS)
		WRITE(rewriter, SpvOpConstant, type, result, 0, 0);
	else
		WRITE(rewriter, SpvOpConstant, type, result, 0);
	return true;
}

static uint32_t address_of(struct rewriter *rewriter, uint32_t pointer)
{
	return COMPUTE(rewriter, SpvOpConvertPtrToU, rewriter->address_type, pointer);
}

static uint32_t bytes_between(struct rewriter *rewriter, uint32_t from, uint32_t to)
{
	uint32_t start = address_of(rewriter, from), end = address_of(rewriter, to);
	return COMPUTE(rewriter, SpvOpISub, rewriter->address_type, end, start);
}

static void rewrite_pointer_operation(struct rewriter *rewriter, const uint32_t *operation)
{
	uint32_t type = word_of(operation, 1), result = word_of(operation, 2);
	uint32_t left = word_of(operation, 3), right = word_of(operation, 4);
	if (!is(operation, SpvOpPtrDiff)) {
		left = address_of(rewriter, left);
		right = address_of(rewriter, right);
		WRITE(rewriter, is(operation, SpvOpPtrEqual) ? SpvOpIEqual : SpvOpINotEqual, type, result, left, right);
		return;
	}
	uint32_t next = COMPUTE(rewriter, SpvOpPtrAccessChain, type_of(rewriter, left), left, rewriter->one);
	uint32_t size = bytes_between(rewriter, left, next), distance = bytes_between(rewriter, right, left);
	uint32_t count = COMPUTE(rewriter, SpvOpSDiv, rewriter->address_type, distance, size);
	bool is_narrower = word_of(definition_of(rewriter, type), 2) < ADDRESS_BITS;
	WRITE(rewriter, is_narrower ? SpvOpSConvert : SpvOpBitcast, type, result, count);
}

static uint32_t member_count(const struct rewriter *rewriter, const uint32_t *type)
{
	if (is(type, SpvOpTypeArray))
		return word_of(definition_of(rewriter, word_of(type, 3)), 3);
	return is(type, SpvOpTypeStruct) ? length_of(type) - 2 : 0;
}

/* 0 unless it is declared before, as it must be. */
static uint32_t member_type(const struct rewriter *rewriter, const uint32_t *type, uint32_t index)
{
	uint32_t member = word_of(type, is(type, SpvOpTypeStruct) ? 2 + index : 2);
	return member && definition_of(rewriter, member) && definition_of(rewriter, member) < type ? member : 0;
}

static uint32_t copy_by_members(struct rewriter *rewriter, uint32_t value, uint32_t from, uint32_t to)
{
	if (from == to || !from || !to)
		return value;
	const uint32_t *source = definition_of(rewriter, from), *destination = definition_of(rewriter, to);
	uint32_t copy = COMPUTE(rewriter, SpvOpUndef, to);
	for (uint32_t i = 0; i < member_count(rewriter, destination); i++) {
		uint32_t type = member_type(rewriter, source, i);
		uint32_t member = COMPUTE(rewriter, SpvOpCompositeExtract, type, value, i);
		member = copy_by_members(rewriter, member, type, member_type(rewriter, destination, i));
		copy = COMPUTE(rewriter, SpvOpCompositeInsert, to, member, copy, i);
	}
	return copy;
}

static void rewrite_logical_copy(struct rewriter *rewriter, uint32_t type, uint32_t result, uint32_t value)
{
	uint32_t copy = copy_by_members(rewriter, value, type_of(rewriter, value), type);
	WRITE(rewriter, SpvOpCopyObject, type, result, copy);
}

struct access {
	uint32_t mask, alignment;
};

/* A copy may end with a mask for both sides or with one for each, and an alignment may follow a mask. */
static struct access common_access(const uint32_t *copy, unsigned at)
{
	struct access access = { SpvMemoryAccessAlignedMask, UINT32_MAX };
	do {
		uint32_t mask = word_of(copy, at++);
		uint32_t alignment = mask & SpvMemoryAccessAlignedMask ? word_of(copy, at++) : 1;
		access.mask |= mask & SpvMemoryAccessVolatileMask;
		access.alignment = MIN(access.alignment, alignment);
	} while (at < length_of(copy));
	return access;
}

static void rewrite_copy(struct rewriter *rewriter, const uint32_t *copy)
{
	uint32_t target = word_of(copy, 1), source = word_of(copy, 2);
	uint32_t type = word_of(definition_of(rewriter, type_of(rewriter, source)), 3);
	struct access access = common_access(copy, 3);
	uint32_t value = COMPUTE(rewriter, SpvOpLoad, type, source, access.mask, access.alignment);
	WRITE(rewriter, SpvOpStore, target, value, access.mask, access.alignment);
}

static void rewrite_sized_copy(struct rewriter *rewriter, const uint32_t *copy)
{
	struct access access = common_access(copy, 4);
	WRITE(rewriter, SpvOpCopyMemorySized, word_of(copy, 1), word_of(copy, 2), word_of(copy, 3), access.mask,
	      access.alignment);
}

static uint32_t vector_length(const struct rewriter *rewriter, uint32_t vector)
{
	return word_of(definition_of(rewriter, type_of(rewriter, vector)), 3);
}

static bool rewrite_uneven_shuffle(struct rewriter *rewriter, const uint32_t *shuffle)
{
	enum {
		FIRST_PICK = 5
	};
	uint32_t type = word_of(shuffle, 1), first = word_of(shuffle, 3), second = word_of(shuffle, 4);
	if (type_of(rewriter, first) == type_of(rewriter, second))
		return false;
	uint32_t element_type = word_of(definition_of(rewriter, type), 2), border = vector_length(rewriter, first);
	uint32_t vector = COMPUTE(rewriter, SpvOpUndef, type);
	for (uint32_t i = FIRST_PICK; i < length_of(shuffle); i++) {
		uint32_t pick = shuffle[i];
		if (pick == UINT32_MAX) /* any value */
			continue;
		uint32_t element = COMPUTE(rewriter, SpvOpCompositeExtract, element_type,
		                           pick < border ? first : second, pick < border ? pick : pick - border);
		vector = COMPUTE(rewriter, SpvOpCompositeInsert, type, element, vector, i - FIRST_PICK);
	}
	WRITE(rewriter, SpvOpCopyObject, type, word_of(shuffle, 2), vector);
	return true;
}

/* The old translator reaches the element of a vector only with a single index. These go one index at a time. */
static uint32_t extract_at(struct rewriter *rewriter, uint32_t value, uint32_t type, const uint32_t *path,
                           const uint32_t *end)
{
	for (; path < end; path++) {
		type = member_type(rewriter, definition_of(rewriter, type), *path);
		value = COMPUTE(rewriter, SpvOpCompositeExtract, type, value, *path);
	}
	return value;
}

static uint32_t insert_at(struct rewriter *rewriter, uint32_t part, uint32_t whole, uint32_t type, const uint32_t *path,
                          const uint32_t *end)
{
	if (type && path + 1 < end) {
		uint32_t inner = extract_at(rewriter, whole, type, path, path + 1);
		part = insert_at(rewriter, part, inner, member_type(rewriter, definition_of(rewriter, type), *path),
		                 path + 1, end);
	}
	return COMPUTE(rewriter, SpvOpCompositeInsert, type, part, whole, *path);
}

static bool rewrite_deep_access(struct rewriter *rewriter, const uint32_t *access)
{
	bool inserts = is(access, SpvOpCompositeInsert);
	unsigned at_whole = inserts ? 4 : 3;
	if (length_of(access) < at_whole + 3)
		return false;
	uint32_t whole = access[at_whole], type = type_of(rewriter, whole);
	const uint32_t *path = access + at_whole + 1, *end = access + length_of(access);
	uint32_t value = inserts ? insert_at(rewriter, access[3], whole, type, path, end)
	                         : extract_at(rewriter, whole, type, path, end);
	WRITE(rewriter, SpvOpCopyObject, access[1], access[2], value);
	return true;
}

/* The old translator constructs only constants. A vector may be made of shorter ones. */
static void rewrite_construction(struct rewriter *rewriter, const uint32_t *construction)
{
	enum {
		FIRST_PART = 3
	};
	uint32_t type = word_of(construction, 1), whole = COMPUTE(rewriter, SpvOpUndef, type), filled = 0;
	const uint32_t *vector =
	        is(definition_of(rewriter, type), SpvOpTypeVector) ? definition_of(rewriter, type) : NULL;
	for (const uint32_t *part = construction + FIRST_PART; part < construction + length_of(construction); part++) {
		if (!vector || type_of(rewriter, *part) == word_of(vector, 2)) {
			whole = COMPUTE(rewriter, SpvOpCompositeInsert, type, *part, whole, filled++);
			continue;
		}
		for (uint32_t i = 0; i < MIN(vector_length(rewriter, *part), LONGEST_VECTOR); i++) {
			uint32_t element = COMPUTE(rewriter, SpvOpCompositeExtract, word_of(vector, 2), *part, i);
			whole = COMPUTE(rewriter, SpvOpCompositeInsert, type, element, whole, filled++);
		}
	}
	WRITE(rewriter, SpvOpCopyObject, type, word_of(construction, 2), whole);
}

/* LLVM's own back end for SPIR-V gives it a stride of 32 bits. */
static bool widen_stride(struct rewriter *rewriter, const uint32_t *copy)
{
	enum {
		STRIDE = 7,
		EVENT
	};
	if (!word_of(copy, EVENT) || word_of(definition_of(rewriter, type_of(rewriter, copy[STRIDE])), 2) != WORD_BITS)
		return false;
	uint32_t operands[EVENT];
	memcpy(operands, copy + 1, sizeof(operands));
	operands[STRIDE - 1] = COMPUTE(rewriter, SpvOpUConvert, rewriter->address_type, copy[STRIDE]);
	write_instruction(rewriter, SpvOpGroupAsyncCopy, operands, ARRAY_SIZE(operands));
	return true;
}

static void declare_addresses(struct rewriter *rewriter)
{
	rewriter->address_type = rewriter->bound++;
	WRITE(rewriter, SpvOpTypeInt, rewriter->address_type, ADDRESS_BITS, 0);
	rewriter->one = COMPUTE(rewriter, SpvOpConstant, rewriter->address_type, 1, 0);
}

/* False if the instruction is to stay. */
static bool rewrite(struct rewriter *rewriter, const uint32_t *instruction)
{
	switch (opcode_of(instruction)) {
	case SpvOpFunction:
		if (!rewriter->address_type)
			declare_addresses(rewriter);
		return false;
	case SpvOpConstantNull:
		return rewrite_null(rewriter, word_of(instruction, 1), word_of(instruction, 2));
	case SpvOpPtrEqual:
	case SpvOpPtrNotEqual:
	case SpvOpPtrDiff:
		rewrite_pointer_operation(rewriter, instruction);
		return true;
	case SpvOpCopyLogical:
		rewrite_logical_copy(rewriter, word_of(instruction, 1), word_of(instruction, 2),
		                     word_of(instruction, 3));
		return true;
	case SpvOpCopyMemory:
		rewrite_copy(rewriter, instruction);
		return true;
	case SpvOpCopyMemorySized:
		rewrite_sized_copy(rewriter, instruction);
		return true;
	case SpvOpCompositeConstruct:
		rewrite_construction(rewriter, instruction);
		return true;
	case SpvOpCompositeExtract:
	case SpvOpCompositeInsert:
		return rewrite_deep_access(rewriter, instruction);
	case SpvOpVectorShuffle:
		return rewrite_uneven_shuffle(rewriter, instruction);
	case SpvOpGroupAsyncCopy:
		return widen_stride(rewriter, instruction);
	case SpvOpNop:
	case SpvOpNoLine:
	case SpvOpSourceContinued:
	case SpvOpDecorateString:
	case SpvOpMemberDecorateString:
		return true; /* they mean nothing to a driver */
	default:
		return false;
	}
}

static void find_definitions(struct rewriter *rewriter, struct blob module)
{
	rewriter->definitions = scratch_new(const uint32_t *, rewriter->given_bound);
	for_each_in_module (instruction, module) {
		bool has_result, has_type;
		SpvHasResultAndType(opcode_of(instruction), &has_result, &has_type);
		uint32_t id = word_of(instruction, has_type ? 2 : 1);
		if (has_result && id < rewriter->given_bound)
			rewriter->definitions[id] = instruction;
	}
}

struct blob simplify_spirv(struct blob module)
{
	struct blob simpler;
	struct rewriter rewriter = { .stream = must_have(open_memstream((char **)&simpler.data, &simpler.size)) };
	rewriter.given_bound = rewriter.bound = ((uint32_t *)module.data)[BOUND_WORD];
	find_definitions(&rewriter, module);
	fwrite(module.data, sizeof(uint32_t), HEADER_WORDS, rewriter.stream);
	for_each_in_module (instruction, module)
		if (!rewrite(&rewriter, instruction))
			fwrite(instruction, sizeof(uint32_t), length_of(instruction), rewriter.stream);
	must_have(fclose(rewriter.stream) ? NULL : simpler.data);
	((uint32_t *)simpler.data)[BOUND_WORD] = rewriter.bound;
	return simpler;
}
