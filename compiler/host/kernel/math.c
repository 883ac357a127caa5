#include "compiler/host/kernel/math.h"
#include "compiler/host/kernel/cpu.h"

#include <string.h>

/* A placeholder's name is this, the function's name, a dot, and something that makes it unique. */
#define PLACEHOLDER "__tandem_math."
#define SSE_BYTES 16
#define AVX2_BYTES 32
/* Up to here the products are within 3 ulp, and so no worse than the library's power. */
#define MAX_MULTIPLIED_EXPONENT 4

/* glibc promises 4 ulp, which OpenCL allows for most. Where it allows only 3, we take the variants that measure
 * better than that, which leaves out those for AVX-512. */
static const struct math_function {
	const char *name;
	bool is_measured, not_for_float, not_for_double;
	bool is_ours_for_float; /* in kernels/host/, with its native_ and half_ forms */
} functions[] = {
	{ .name = "acos" },
	{ .name = "acosh" },
	{ .name = "asin" },
	{ .name = "asinh" },
	{ .name = "atan" },
	{ .name = "atan2" },
	{ .name = "atanh" },
	{ .name = "cos" },
	{ .name = "cosh" },
	{ .name = "erf" },
	{ .name = "erfc" },
	{ .name = "hypot", .is_ours_for_float = true },
	{ .name = "pow" },
	{ .name = "sin" },
	{ .name = "sinh" },
	{ .name = "tan" },
	{ .name = "tanh" },
	{ .name = "exp10", .is_measured = true },
	{ .name = "exp2", .is_measured = true, .is_ours_for_float = true },
	{ .name = "expm1", .is_measured = true, .not_for_double = true },
	{ .name = "log", .is_measured = true, .not_for_float = true },
	{ .name = "log10", .is_measured = true },
	{ .name = "log2", .is_measured = true },
};

static const struct math_function *find_function(const char *name)
{
	for (unsigned i = 0; i < ARRAY_SIZE(functions); i++)
		if (!strcmp(name, functions[i].name))
			return &functions[i];
	return NULL;
}

static bool is_float(LLVMTypeRef type)
{
	return is_kind(element_type(type), LLVMFloatTypeKind);
}

static bool has_operands_like_result(LLVMValueRef function, LLVMTypeRef result)
{
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		if (LLVMTypeOf(LLVMGetParam(function, i)) != result)
			return false;
	return is_float(result) || is_kind(element_type(result), LLVMDoubleTypeKind);
}

static const char *replacement_for(LLVMValueRef function)
{
	const char *name = ir_overloaded_name(ir_name(function));
	if (!name)
		return NULL;
	bool is_approximate = text_starts_with(name, "native_") || text_starts_with(name, "half_");
	if (is_approximate)
		name = strchr(name, '_') + 1;
	const struct math_function *known = find_function(name_starts_with(function, "_Z11native_powr") ? "pow" : name);
	LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
	if (!known || !has_operands_like_result(function, type) || (known->is_ours_for_float && is_float(type)))
		return NULL;
	bool is_too_rough = is_float(type) ? known->not_for_float : known->not_for_double;
	return is_approximate || !is_too_rough ? known->name : NULL;
}

static void mark_pure(LLVMValueRef function)
{
	static const char *const attributes[] = { "memory", "nofree", "nosync", "nounwind", "willreturn" };
	for (unsigned i = 0; i < ARRAY_SIZE(attributes); i++)
		add_attribute(function, LLVMAttributeFunctionIndex, attributes[i], 0);
}

void claim_math_functions(LLVMModuleRef module)
{
	ir_for_each_function (function, module) {
		const char *name = LLVMIsDeclaration(function) ? replacement_for(function) : NULL;
		if (!name)
			continue;
		ir_set_name(function, text_format(PLACEHOLDER "%s.%s", name, ir_name(function)));
		mark_pure(function);
	}
}

bool is_math_call(LLVMValueRef value)
{
	return calls(value, PLACEHOLDER);
}

static LLVMValueRef build_power(LLVMValueRef base, unsigned exponent)
{
	if (exponent == 1)
		return base;
	LLVMValueRef root = build_power(base, exponent / 2), square = LLVMBuildFMul(unit.builder, root, root, "");
	return exponent % 2 ? LLVMBuildFMul(unit.builder, square, base, "") : square;
}

static void multiply_if_small(LLVMValueRef power)
{
	for (unsigned exponent = 1; exponent <= MAX_MULTIPLIED_EXPONENT; exponent++) {
		if (LLVMGetOperand(power, 1) != LLVMConstReal(LLVMTypeOf(power), exponent))
			continue;
		build_before(power);
		replace_instruction(power, build_power(LLVMGetOperand(power, 0), exponent));
		return;
	}
}

void multiply_small_powers(void)
{
	ir_for_each_function (function, unit.module)
		for_each_in_function (instruction, function)
			if (calls(instruction, PLACEHOLDER "pow."))
				multiply_if_small(instruction);
}

static const char *function_name(LLVMValueRef placeholder)
{
	const char *name = ir_name(placeholder) + strlen(PLACEHOLDER);
	return text_format("%.*s", (int)strcspn(name, "."), name);
}

static LLVMValueRef declare_like(LLVMValueRef placeholder, const char *name, LLVMTypeRef type)
{
	LLVMTypeRef parameters[] = { type, type };
	LLVMValueRef function =
	        declare_function(name, LLVMFunctionType(type, parameters, LLVMCountParams(placeholder), false));
	mark_pure(function);
	return function;
}

LLVMValueRef math_function_for(LLVMValueRef placeholder, LLVMTypeRef type)
{
	const char *name = text_format(PLACEHOLDER "%s.%u%s", function_name(placeholder), element_count(type),
	                               is_float(type) ? "f" : "d");
	return declare_like(placeholder, name, type);
}

/* Named by the x86-64 vector function ABI. Always of one width, since the library's widths round differently. */
static LLVMValueRef library_function(LLVMValueRef placeholder, LLVMTypeRef element)
{
	unsigned bytes = cpu.vector_bytes;
	if (find_function(function_name(placeholder))->is_measured)
		bytes = MIN(bytes, AVX2_BYTES);
	unsigned count = bytes / size_of(element);
	int instruction_set = bytes == SSE_BYTES ? 'b' : bytes == AVX2_BYTES ? 'd' : 'e';
	const char *name = text_format("_ZGV%cN%u%.*s_%s%s", instruction_set, count, (int)LLVMCountParams(placeholder),
	                               "vv", function_name(placeholder), is_float(element) ? "f" : "");
	return declare_like(placeholder, name, LLVMVectorType(element, count));
}

/* The elements of `whole` up to `first`, and then those of `part`. */
static LLVMValueRef build_continuation(LLVMValueRef whole, LLVMValueRef part, unsigned first)
{
	unsigned count = element_count(LLVMTypeOf(whole));
	int *picks = scratch_new(int, count);
	for (unsigned i = 0; i < count; i++)
		picks[i] = i < first ? i : count + i - first;
	return build_shuffle(whole, build_slice(part, 0, count), picks, count);
}

static void lower_call(LLVMValueRef call)
{
	LLVMTypeRef type = LLVMTypeOf(call), element = element_type(type);
	LLVMValueRef function = library_function(callee_of(call), element);
	unsigned width = element_count(LLVMTypeOf(LLVMGetParam(function, 0)));
	build_before(call);
	LLVMValueRef result = LLVMGetPoison(LLVMVectorType(element, element_count(type)));
	for (unsigned first = 0; first < element_count(type); first += width) {
		LLVMValueRef arguments[2];
		for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
			arguments[i] = build_slice(build_repeat(LLVMGetOperand(call, i), 1), first, width);
		result = build_continuation(result, build_call(function, arguments), first);
	}
	replace_instruction(call,
	                    is_vector(type) ? result : LLVMBuildExtractElement(unit.builder, result, const_i32(0), ""));
}

void lower_math_calls(void)
{
	ir_for_each_function (function, unit.module)
		for_each_in_function (instruction, function)
			if (is_math_call(instruction))
				lower_call(instruction);
}
