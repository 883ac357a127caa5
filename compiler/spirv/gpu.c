/* A module's structures are laid out for pointers of 64 bits, and the GPU's private and local pointers have 32. So all
 * those have become generic ones, and here each variable and argument is put back where it belongs, behind a cast. The
 * optimiser then finds the address space of nearly every access again. */
#include <string.h>

#include "compiler/spirv/spirv.h"

#define LOCAL_MARK "tandem.local"
#define CODE_OBJECT_VERSION_FLAG "amdhsa_code_object_version"
#define CODE_OBJECT_VERSION 500
#define DEFAULT_MAX_GROUP_SIZE 256 /* as clang has it */
#define DIVISION_ULPS 2.5

void mark_local_variables(LLVMModuleRef module)
{
	for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
		if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == LOCAL_ADDRESS_SPACE)
			LLVMSetSection(variable, LOCAL_MARK);
}

static void take_name(LLVMValueRef to, LLVMValueRef from)
{
	const char *name = text_format("%s", ir_name(from));
	ir_set_name(from, "");
	ir_set_name(to, name);
}

static void copy_metadata(LLVMValueRef to, LLVMValueRef from)
{
	size_t count;
	LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
	for (unsigned i = 0; i < count; i++)
		LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
		                      LLVMValueMetadataEntriesGetMetadata(entries, i));
	LLVMDisposeValueMetadataEntries(entries);
}

static void place_local_variables(void)
{
	for (LLVMValueRef variable = LLVMGetFirstGlobal(unit.module), next; variable; variable = next) {
		next = LLVMGetNextGlobal(variable);
		const char *section = LLVMGetSection(variable);
		if (!section || strcmp(section, LOCAL_MARK) != 0)
			continue;
		LLVMTypeRef type = LLVMGlobalGetValueType(variable);
		LLVMValueRef placed = LLVMAddGlobalInAddressSpace(unit.module, type, "", LOCAL_ADDRESS_SPACE);
		LLVMSetInitializer(placed, LLVMGetUndef(type));
		LLVMSetLinkage(placed, LLVMInternalLinkage);
		LLVMSetAlignment(placed, MAX(LLVMGetAlignment(variable), LLVMABIAlignmentOfType(unit.layout, type)));
		take_name(placed, variable);
		copy_metadata(placed, variable);
		LLVMReplaceAllUsesWith(variable, LLVMConstAddrSpaceCast(placed, unit.pointer));
		LLVMDeleteGlobal(variable);
	}
}

static LLVMValueRef build_private(LLVMTypeRef type, LLVMValueRef count, unsigned alignment, const char *name)
{
	LLVMValueRef variable = LLVMBuildArrayAlloca(unit.builder, type, count, name);
	LLVMSetAlignment(variable, alignment);
	return LLVMBuildAddrSpaceCast(unit.builder, variable, unit.pointer, "");
}

static void place_private_variable(LLVMValueRef variable)
{
	build_before(variable);
	replace_instruction(variable, build_private(LLVMGetAllocatedType(variable), LLVMGetOperand(variable, 0),
	                                            LLVMGetAlignment(variable), ir_name(variable)));
}

/* NULL unless the parameter is a structure that is passed by value. */
static LLVMTypeRef structure_of(LLVMValueRef function, unsigned index)
{
	LLVMAttributeRef by_value = get_attribute(function, index + 1, "byval");
	return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

/* Makes the users of `parameter` use a copy of the structure at `source`, which may be the parameter itself. */
static void copy_structure(LLVMValueRef function, LLVMValueRef parameter, LLVMTypeRef type, unsigned alignment,
                           LLVMValueRef source)
{
	build_before(ir_first_instruction(function));
	LLVMValueRef copy = build_private(type, const_i32(1), alignment, "");
	LLVMReplaceAllUsesWith(parameter, copy);
	LLVMBuildMemCpy(unit.builder, copy, alignment, source, 1, const_i64((int64_t)size_of(type)));
}

static unsigned alignment_of_structure(LLVMValueRef function, unsigned index)
{
	LLVMAttributeRef aligned = get_attribute(function, index + 1, "align");
	return aligned ? LLVMGetEnumAttributeValue(aligned)
	               : LLVMABIAlignmentOfType(unit.layout, structure_of(function, index));
}

/* LLVM takes `byval` and `sret` only on private pointers. */
static void forget_passing(LLVMValueRef function_or_call, unsigned parameter_count)
{
	for (unsigned i = 0; i < parameter_count; i++) {
		remove_attribute(function_or_call, i + 1, "byval");
		remove_attribute(function_or_call, i + 1, "sret");
	}
}

static void adapt_ordinary_function(LLVMValueRef function)
{
	for (unsigned i = 0; i < LLVMCountParams(function) && !LLVMIsDeclaration(function); i++)
		if (structure_of(function, i))
			copy_structure(function, LLVMGetParam(function, i), structure_of(function, i),
			               alignment_of_structure(function, i), LLVMGetParam(function, i));
	forget_passing(function, LLVMCountParams(function));
}

static LLVMTypeRef argument_type(LLVMValueRef kernel, unsigned index)
{
	if (structure_of(kernel, index))
		return LLVMPointerTypeInContext(unit.context, CONSTANT_ADDRESS_SPACE);
	if (LLVMConstIntGetZExtValue(metadata_operands(kernel, "kernel_arg_addr_space")[index]) == LOCAL_ADDRESS_SPACE)
		return LLVMPointerTypeInContext(unit.context, LOCAL_ADDRESS_SPACE);
	return LLVMTypeOf(LLVMGetParam(kernel, index));
}

static void pass_argument(LLVMValueRef kernel, LLVMValueRef original, unsigned index)
{
	LLVMValueRef argument = LLVMGetParam(kernel, index), parameter = LLVMGetParam(original, index);
	LLVMTypeRef structure = structure_of(original, index);
	if (structure) {
		unsigned alignment = alignment_of_structure(original, index);
		unsigned kind = LLVMGetEnumAttributeKindForName("byref", strlen("byref"));
		LLVMAddAttributeAtIndex(kernel, index + 1, LLVMCreateTypeAttribute(unit.context, kind, structure));
		add_attribute(kernel, index + 1, "align", alignment);
		copy_structure(kernel, parameter, structure, alignment, argument);
		return;
	}
	copy_attributes(kernel, original, index + 1);
	build_before(ir_first_instruction(kernel));
	LLVMTypeRef type = LLVMTypeOf(parameter);
	LLVMReplaceAllUsesWith(parameter, LLVMTypeOf(argument) == type
	                                          ? argument
	                                          : LLVMBuildAddrSpaceCast(unit.builder, argument, type, ""));
}

static void limit_group_size(LLVMValueRef kernel)
{
	uint32_t sizes[DIMENSIONS] = { 0 };
	read_group_sizes(kernel, "reqd_work_group_size", sizes);
	uint32_t items = sizes[0] * sizes[1] * sizes[2];
	ir_set_function_attribute(kernel, "amdgpu-flat-work-group-size",
	                          text_format("%u,%u", MAX(items, 1), items ? items : DEFAULT_MAX_GROUP_SIZE));
}

static void rebuild_kernel(LLVMValueRef original)
{
	if (LLVMGetFirstUse(original)) {
		LLVMValueRef called = clone_function(original, "", NULL);
		LLVMSetLinkage(called, LLVMInternalLinkage);
		adapt_ordinary_function(called);
		LLVMReplaceAllUsesWith(original, called);
	}
	unsigned count = LLVMCountParams(original);
	LLVMTypeRef *types = scratch_new(LLVMTypeRef, count);
	for (unsigned i = 0; i < count; i++)
		types[i] = argument_type(original, i);
	LLVMValueRef kernel = new_function("", LLVMFunctionType(unit.none, types, count, false));
	LLVMSetFunctionCallConv(kernel, LLVMAMDGPUKERNELCallConv);
	take_name(kernel, original);
	copy_metadata(kernel, original);
	copy_attributes(kernel, original, LLVMAttributeFunctionIndex);
	move_body(kernel, original);
	for (unsigned i = 0; i < count; i++)
		pass_argument(kernel, original, i);
	LLVMDeleteFunction(original);
	limit_group_size(kernel);
}

static void allow_quick_division(LLVMValueRef division)
{
	LLVMMetadataRef ulps = LLVMValueAsMetadata(LLVMConstReal(LLVMFloatTypeInContext(unit.context), DIVISION_ULPS));
	LLVMSetMetadata(division, metadata_kind("fpmath"),
	                LLVMMetadataAsValue(unit.context, LLVMMDNodeInContext2(unit.context, &ulps, 1)));
}

static void adapt_instruction(LLVMValueRef instruction, const struct adoption *adoption)
{
	if (LLVMIsAAllocaInst(instruction))
		place_private_variable(instruction);
	else if (LLVMIsACallInst(instruction))
		forget_passing(instruction, LLVMGetNumArgOperands(instruction));
	else if (LLVMGetInstructionOpcode(instruction) == LLVMFDiv && !adoption->divides_exactly &&
	         is_kind(element_type(LLVMTypeOf(instruction)), LLVMFloatTypeKind))
		allow_quick_division(instruction);
}

void adapt_to_gpu(const struct adoption *adoption)
{
	LLVMAddModuleFlag(unit.module, LLVMModuleFlagBehaviorError, CODE_OBJECT_VERSION_FLAG,
	                  strlen(CODE_OBJECT_VERSION_FLAG), LLVMValueAsMetadata(const_i32(CODE_OBJECT_VERSION)));
	place_local_variables();
	struct array kernels = { 0 };
	ir_for_each_function (function, unit.module) {
		for_each_in_function (instruction, function)
			adapt_instruction(instruction, adoption);
		if (ir_is_kernel(function) && !LLVMIsDeclaration(function))
			array_push(&kernels, function);
		else
			adapt_ordinary_function(function);
	}
	array_for_each (LLVMValueRef, kernel, &kernels)
		rebuild_kernel(kernel);
}
