/* A module is a header and instructions, in words of 32 bits. An instruction starts with its length and its opcode. */
#include "compiler/shared/spirv.h"

#include <byteswap.h>
#include <limits.h>
#include <string.h>

#include "util/macros.h"

#define MAGIC 0x07230203
#define HEADER_WORDS 5
#define LENGTH_SHIFT 16
#define OPCODE_MASK 0xffff

#define ADDRESSING_PHYSICAL_32 1
#define ADDRESSING_PHYSICAL_64 2
#define CAPABILITY_LINKAGE 5
#define DECORATION_SPEC_ID 1

enum opcode {
	OP_MEMORY_MODEL = 14,
	OP_ENTRY_POINT = 15,
	OP_CAPABILITY = 17,
	OP_TYPE_INT = 21,
	OP_TYPE_FLOAT = 22,
	OP_SPEC_CONSTANT_TRUE = 48,
	OP_SPEC_CONSTANT_FALSE = 49,
	OP_SPEC_CONSTANT = 50,
	OP_FUNCTION = 54,
	OP_FUNCTION_END = 56,
	OP_DECORATE = 71,
};

bool is_spirv(struct blob file)
{
	uint32_t first;
	if (file.size < sizeof(first))
		return false;
	memcpy(&first, file.data, sizeof(first));
	return first == MAGIC || bswap_32(first) == MAGIC;
}

static uint32_t *end_of(struct blob module)
{
	return (uint32_t *)module.data + module.size / sizeof(uint32_t);
}

void spirv_to_host_order(struct blob module)
{
	if (*(uint32_t *)module.data != MAGIC)
		for (uint32_t *word = module.data; word < end_of(module); word++)
			*word = bswap_32(*word);
}

static uint32_t length_of(const uint32_t *instruction)
{
	return *instruction >> LENGTH_SHIFT;
}

static bool is(const uint32_t *instruction, enum opcode opcode)
{
	return (*instruction & OPCODE_MASK) == opcode;
}

/* Word `index` of the instruction, or 0, which is no id, if it is too short. */
static uint32_t word_of(const uint32_t *instruction, unsigned index)
{
	return index < length_of(instruction) ? instruction[index] : 0;
}

/* The first instruction, or the one after `previous`. NULL at the end, and at one that does not fit. */
static uint32_t *next_instruction(struct blob module, uint32_t *previous)
{
	if (module.size < HEADER_WORDS * sizeof(uint32_t))
		return NULL;
	uint32_t *next = previous ? previous + length_of(previous) : (uint32_t *)module.data + HEADER_WORDS;
	return next < end_of(module) && length_of(next) && length_of(next) <= end_of(module) - next ? next : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first parameter is being declared
#define for_each_instruction_of(instruction, module)                                                                   \
	for (uint32_t *instruction = NULL; (instruction = next_instruction(module, instruction));)
// NOLINTEND(bugprone-macro-parentheses)

const char *spirv_problem(struct blob module)
{
	const uint32_t *memory_model = NULL, *end = NULL;
	bool is_in_function = false, is_linkable = false;
	uint32_t last_kernel = 0;
	bool has_last_kernel = false;
	for_each_instruction_of(instruction, module)
	{
		end = instruction + length_of(instruction);
		if (is(instruction, OP_MEMORY_MODEL))
			memory_model = instruction;
		else if (is(instruction, OP_ENTRY_POINT))
			last_kernel = word_of(instruction, 2);
		else if (is(instruction, OP_CAPABILITY))
			is_linkable |= word_of(instruction, 1) == CAPABILITY_LINKAGE;
		else if (is(instruction, OP_FUNCTION) || is(instruction, OP_FUNCTION_END))
			is_in_function = is(instruction, OP_FUNCTION);
		has_last_kernel |= is(instruction, OP_FUNCTION) && word_of(instruction, 2) == last_kernel;
	}
	if (module.size % sizeof(uint32_t))
		return "is damaged: its size is no multiple of four bytes";
	if (end != end_of(module))
		return "is damaged: it is cut short, or an instruction has a wrong length";
	if (!memory_model || is_in_function || (last_kernel ? !has_last_kernel : !is_linkable))
		return "is damaged: it is cut short, or has no kernel";
	if (word_of(memory_model, 1) == ADDRESSING_PHYSICAL_32)
		return "has 32-bit addresses, and the devices need 64-bit ones: compile it for spir64 or spirv64";
	if (word_of(memory_model, 1) != ADDRESSING_PHYSICAL_64)
		return "is not for OpenCL: it may be a shader for Vulkan or OpenGL";
	return NULL;
}

static bool is_boolean_constant(const uint32_t *instruction)
{
	return is(instruction, OP_SPEC_CONSTANT_TRUE) || is(instruction, OP_SPEC_CONSTANT_FALSE);
}

/* The constant to which the instruction gives the id, if it does. */
static uint32_t *constant_named_by(struct blob module, const uint32_t *decoration, uint32_t id)
{
	if (!is(decoration, OP_DECORATE) || length_of(decoration) < 4 || decoration[2] != DECORATION_SPEC_ID ||
	    decoration[3] != id)
		return NULL;
	for_each_instruction_of(instruction,
	                        module) if ((is_boolean_constant(instruction) || is(instruction, OP_SPEC_CONSTANT)) &&
	                                    word_of(instruction, 2) == decoration[1]) return instruction;
	return NULL;
}

/* The value of an OpSpecConstant follows its type and its own id. */
#define VALUE_WORD 3

static bool describe(struct blob module, const uint32_t *instruction, struct spirv_constant *constant)
{
	*constant = (struct spirv_constant){ SPIRV_BOOLEAN, 1 };
	if (is_boolean_constant(instruction))
		return true;
	for_each_instruction_of(type, module)
	{
		if ((is(type, OP_TYPE_INT) || is(type, OP_TYPE_FLOAT)) && word_of(type, 1) == word_of(instruction, 1)) {
			*constant = (struct spirv_constant){ is(type, OP_TYPE_INT) ? SPIRV_INTEGER : SPIRV_REAL,
				                             word_of(type, 2) / CHAR_BIT };
			return is_power_of_two(constant->bytes) && constant->bytes <= sizeof(uint64_t) &&
			       length_of(instruction) == VALUE_WORD + (constant->bytes > sizeof(uint32_t) ? 2 : 1);
		}
	}
	return false;
}

bool spirv_describe_constant(struct blob module, uint32_t id, struct spirv_constant *constant)
{
	for_each_instruction_of(decoration, module)
	{
		const uint32_t *instruction = constant_named_by(module, decoration, id);
		if (instruction)
			return describe(module, instruction, constant);
	}
	return false;
}

void spirv_set_constant(struct blob module, uint32_t id, const void *value)
{
	struct spirv_constant given, constant;
	if (!spirv_describe_constant(module, id, &given))
		return;
	uint64_t bits = 0;
	memcpy(&bits, value, given.bytes);
	for_each_instruction_of(decoration, module)
	{
		uint32_t *instruction = constant_named_by(module, decoration, id);
		if (!instruction || !describe(module, instruction, &constant))
			continue;
		if (constant.kind == SPIRV_BOOLEAN)
			*instruction =
			        (*instruction & ~OPCODE_MASK) | (bits ? OP_SPEC_CONSTANT_TRUE : OP_SPEC_CONSTANT_FALSE);
		else
			memcpy(instruction + VALUE_WORD, &bits, MAX(constant.bytes, sizeof(uint32_t)));
	}
}
