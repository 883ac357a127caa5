/* What the API tells of a symbol, loaded or not. */
#include "runtime/loader/code_object.h"

#include <string.h>

#include "runtime/loader/handle.h"

hsa_status_t refuse_module(const char *module_name)
{
	if (!module_name || !*module_name)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME, "there is no module %s: every symbol has program linkage",
	            module_name);
}

hsa_status_t definition_get_info(const struct definition *definition, hsa_code_symbol_info_t attribute, void *value)
{
	switch (attribute) {
	case HSA_CODE_SYMBOL_INFO_TYPE:
		return reply(value, hsa_symbol_kind_t, definition->kind);
	case HSA_CODE_SYMBOL_INFO_NAME_LENGTH:
		return reply(value, uint32_t, strlen(definition->name));
	case HSA_CODE_SYMBOL_INFO_NAME:
		memcpy(value, definition->name,
		       strlen(definition->name)); // NOLINT(bugprone-not-null-terminated-result)
		return HSA_STATUS_SUCCESS;
	case HSA_CODE_SYMBOL_INFO_MODULE_NAME:
		return HSA_STATUS_SUCCESS; /* of no characters */
	case HSA_CODE_SYMBOL_INFO_MODULE_NAME_LENGTH:
	case HSA_CODE_SYMBOL_INFO_KERNEL_CALL_CONVENTION:
	case HSA_CODE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION:
		return reply(value, uint32_t, 0);
	case HSA_CODE_SYMBOL_INFO_LINKAGE:
		return reply(value, hsa_symbol_linkage_t, HSA_SYMBOL_LINKAGE_PROGRAM);
	case HSA_CODE_SYMBOL_INFO_IS_DEFINITION:
		return reply(value, bool, true);
	case HSA_CODE_SYMBOL_INFO_VARIABLE_ALLOCATION:
		return reply(value, hsa_variable_allocation_t, HSA_VARIABLE_ALLOCATION_AGENT);
	case HSA_CODE_SYMBOL_INFO_VARIABLE_SEGMENT:
		return reply(value, hsa_variable_segment_t,
		             definition->read_only ? HSA_VARIABLE_SEGMENT_READONLY : HSA_VARIABLE_SEGMENT_GLOBAL);
	case HSA_CODE_SYMBOL_INFO_VARIABLE_ALIGNMENT:
		return reply(value, uint32_t, definition->alignment);
	case HSA_CODE_SYMBOL_INFO_VARIABLE_SIZE:
		return reply(value, uint32_t, MIN(definition->bytes, UINT32_MAX));
	case HSA_CODE_SYMBOL_INFO_VARIABLE_IS_CONST:
		return reply(value, bool, definition->read_only);
	case HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
		/* Not rounded to 16 as the specification has it: clients of ROCr find the hidden arguments by it. */
		return reply(value, uint32_t, definition->kernel.kernarg_bytes);
	case HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
		return reply(value, uint32_t, definition->kernel.kernarg_alignment);
	case HSA_CODE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
		return reply(value, uint32_t, definition->kernel.group_bytes);
	case HSA_CODE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
		return reply(value, uint32_t, definition->kernel.private_bytes);
	case HSA_CODE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
		return reply(value, bool, definition->kernel.dynamic_stack);
	default:
		return fail_attribute(attribute);
	}
}
