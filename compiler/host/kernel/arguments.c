/* What the front end says of a kernel, and where its arguments lie in the kernarg segment. */
#include "compiler/host/kernel/kernel.h"

#define HIDDEN_ALIGNMENT 8

static const char *argument_text(LLVMValueRef function, const char *kind, unsigned index)
{
	LLVMValueRef *operands = metadata_operands(function, kind);
	unsigned length = 0;
	const char *text = operands ? LLVMGetMDString(operands[index], &length) : "";
	return text_format("%.*s", (int)length, text);
}

static const char *scalar_type_name(LLVMTypeRef type, bool is_signed)
{
	bool is_integer = is_kind(type, LLVMIntegerTypeKind);
	const char *sign = is_integer && !is_signed ? "u" : "";
	switch (size_of(type)) {
	case sizeof(int8_t):
		return text_format("%schar", sign);
	case sizeof(int16_t):
		return is_integer ? text_format("%sshort", sign) : "half";
	case sizeof(int32_t):
		return is_integer ? text_format("%sint", sign) : "float";
	default:
		return is_integer ? text_format("%slong", sign) : "double";
	}
}

static const char *read_vector_type_hint(LLVMValueRef function)
{
	LLVMValueRef *operands = metadata_operands(function, "vec_type_hint");
	if (!operands)
		return NULL;
	LLVMTypeRef type = LLVMTypeOf(operands[0]);
	const char *name = scalar_type_name(element_type(type), LLVMConstIntGetZExtValue(operands[1]));
	return is_vector(type) ? text_format("%s%u", name, element_count(type)) : name;
}

/* Returns the end of the argument, which begins at `offset` or after it. */
static uint32_t place_argument(struct kernel_argument *argument, LLVMValueRef source, unsigned index, uint32_t offset)
{
	LLVMAttributeRef by_value = get_attribute(source, index + 1, "byval");
	LLVMAttributeRef aligned = get_attribute(source, index + 1, "align");
	LLVMTypeRef stored = by_value ? LLVMGetTypeAttributeValue(by_value) : argument->type;
	if (argument->address_space == SPACE_LOCAL) {
		stored = unit.i32;
		argument->pointee_alignment = aligned ? LLVMGetEnumAttributeValue(aligned) : 1;
	}
	uint32_t alignment =
	        by_value && aligned ? LLVMGetEnumAttributeValue(aligned) : LLVMABIAlignmentOfType(unit.layout, stored);
	argument->is_by_reference = by_value;
	argument->offset = align_up(offset, alignment);
	argument->size = size_of(stored);
	return argument->offset + argument->size;
}

void kernel_describe(struct kernel *kernel, LLVMValueRef source)
{
	kernel->name = text_format("%s", ir_name(source));
	kernel->argument_count = LLVMCountParams(source);
	kernel->arguments = scratch_new(struct kernel_argument, kernel->argument_count);
	LLVMValueRef *spaces = metadata_operands(source, "kernel_arg_addr_space");
	uint32_t end = 0;
	for (unsigned i = 0; i < kernel->argument_count; i++) {
		kernel->arguments[i] = (struct kernel_argument){
			.type = LLVMTypeOf(LLVMGetParam(source, i)),
			.address_space = LLVMConstIntGetZExtValue(spaces[i]),
			.name = argument_text(source, "kernel_arg_name", i),
			.type_name = argument_text(source, "kernel_arg_type", i),
			.base_type_name = argument_text(source, "kernel_arg_base_type", i),
			.access = argument_text(source, "kernel_arg_access_qual", i),
			.qualifiers = argument_text(source, "kernel_arg_type_qual", i),
		};
		end = place_argument(&kernel->arguments[i], source, i, end);
	}
	kernel->hidden_offset = align_up(end, HIDDEN_ALIGNMENT);
	read_group_sizes(source, "reqd_work_group_size", kernel->required_size);
	read_group_sizes(source, "work_group_size_hint", kernel->size_hint);
	kernel->vector_type_hint = read_vector_type_hint(source);
	kernel->needs_uniform_groups = needs_uniform_groups(source);
}
