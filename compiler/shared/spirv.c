#include "compiler/shared/spirv.h"

#include <byteswap.h>
#include <limits.h>
#include <string.h>

#include "compiler/shared/spirv_words.h"
#include "util/macros.h"

#define HIGHEST_BOUND 0x3fffff /* one of the universal limits of SPIR-V */

bool is_spirv(struct blob file)
{
	uint32_t first;
	if (file.size < sizeof(first))
		return false;
	memcpy(&first, file.data, sizeof(first));
	return first == SpvMagicNumber || bswap_32(first) == SpvMagicNumber;
}

void spirv_to_host_order(struct blob module)
{
	if (*(uint32_t *)module.data != SpvMagicNumber)
		for (uint32_t *word = module.data; word < end_of(module); word++)
			*word = bswap_32(*word);
}

const char *spirv_problem(struct blob module)
{
	const uint32_t *memory_model = NULL, *end = NULL;
	bool is_in_function = false, is_linkable = false;
	uint32_t last_kernel = 0;
	bool has_last_kernel = false;
	for_each_in_module (instruction, module) {
		end = instruction + length_of(instruction);
		if (is(instruction, SpvOpMemoryModel))
			memory_model = instruction;
		else if (is(instruction, SpvOpEntryPoint))
			last_kernel = word_of(instruction, 2);
		else if (is(instruction, SpvOpCapability))
			is_linkable |= word_of(instruction, 1) == SpvCapabilityLinkage;
		else if (is(instruction, SpvOpFunction) || is(instruction, SpvOpFunctionEnd))
			is_in_function = is(instruction, SpvOpFunction);
		has_last_kernel |= is(instruction, SpvOpFunction) && word_of(instruction, 2) == last_kernel;
	}
	if (module.size % sizeof(uint32_t))
		return "is damaged: its size is no multiple of four bytes";
	if (end != end_of(module))
		return "is damaged: it is cut short, or an instruction has a wrong length";
	if (((uint32_t *)module.data)[BOUND_WORD] - 1 >= HIGHEST_BOUND)
		return "is damaged: its header has a wrong bound for the ids";
	if (!memory_model || is_in_function || (last_kernel ? !has_last_kernel : !is_linkable))
		return "is damaged: it is cut short, or has no kernel";
	if (word_of(memory_model, 1) == SpvAddressingModelPhysical32)
		return "has 32-bit addresses, and the devices need 64-bit ones: compile it for spir64 or spirv64";
	if (word_of(memory_model, 1) != SpvAddressingModelPhysical64)
		return "is not for OpenCL: it may be a shader for Vulkan or OpenGL";
	return NULL;
}

static bool is_boolean_constant(const uint32_t *instruction)
{
	return is(instruction, SpvOpSpecConstantTrue) || is(instruction, SpvOpSpecConstantFalse);
}

/* The constant to which the instruction gives the id, if it does. */
static uint32_t *constant_named_by(struct blob module, const uint32_t *decoration, uint32_t id)
{
	if (!is(decoration, SpvOpDecorate) || length_of(decoration) < 4 || decoration[2] != SpvDecorationSpecId ||
	    decoration[3] != id)
		return NULL;
	for_each_in_module (instruction, module)
		if ((is_boolean_constant(instruction) || is(instruction, SpvOpSpecConstant)) &&
		    word_of(instruction, 2) == decoration[1])
			return instruction;
	return NULL;
}

/* The value of an OpSpecConstant follows its type and its own id. */
#define VALUE_WORD 3

static bool describe(struct blob module, const uint32_t *instruction, struct spirv_constant *constant)
{
	*constant = (struct spirv_constant){ SPIRV_BOOLEAN, 1 };
	if (is_boolean_constant(instruction))
		return true;
	for_each_in_module (type, module) {
		if ((is(type, SpvOpTypeInt) || is(type, SpvOpTypeFloat)) &&
		    word_of(type, 1) == word_of(instruction, 1)) {
			*constant = (struct spirv_constant){ is(type, SpvOpTypeInt) ? SPIRV_INTEGER : SPIRV_REAL,
				                             word_of(type, 2) / CHAR_BIT };
			return is_power_of_two(constant->bytes) && constant->bytes <= sizeof(uint64_t) &&
			       length_of(instruction) == VALUE_WORD + (constant->bytes > sizeof(uint32_t) ? 2 : 1);
		}
	}
	return false;
}

bool spirv_describe_constant(struct blob module, uint32_t id, struct spirv_constant *constant)
{
	for_each_in_module (decoration, module) {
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
	for_each_in_module (decoration, module) {
		uint32_t *instruction = constant_named_by(module, decoration, id);
		if (!instruction || !describe(module, instruction, &constant))
			continue;
		if (constant.kind == SPIRV_BOOLEAN)
			*instruction = (*instruction & ~SpvOpCodeMask) |
			               (bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse);
		else
			memcpy(instruction + VALUE_WORD, &bits, MAX(constant.bytes, sizeof(uint32_t)));
	}
}
