/* The built-in functions that touch memory or gather a group. Their own code is linked later, and has no hooks. */
#include <stdlib.h>
#include <string.h>

#include "compiler/check/pass.h"

#define HALF_BYTES 2

const char *builtin_name(LLVMValueRef call)
{
	LLVMValueRef callee = callee_of(call);
	if (!callee || !LLVMIsDeclaration(callee))
		return NULL;
	const char *name = ir_overloaded_name(ir_name(callee));
	return name ? name : ir_name(callee);
}

/* Vectors of three take the room of four. */
static unsigned padded(unsigned count)
{
	return count == 3 ? 4 : count;
}

/* Reads the symbol: P, qualifiers such as V or U3AS1, perhaps Dv4_, and the element's letter. */
struct pointee first_pointee(LLVMValueRef call)
{
	char *at;
	long length = strtol(ir_name(callee_of(call)) + strlen("_Z"), &at, 10);
	for (at += length; *at && strchr("PVKrU", *at);) {
		if (*at++ != 'U')
			continue;
		length = strtol(at, &at, 10);
		at += length;
	}
	unsigned count = 1;
	if (text_starts_with(at, "Dv")) {
		count = padded(strtol(at + strlen("Dv"), &at, 10));
		at++;
	}
	unsigned bytes = strchr("cah", *at) ? 1 : strchr("stD", *at) ? 2 : strchr("ijf", *at) ? 4 : 8;
	return (struct pointee){ count * bytes, strchr("htjm", *at), strchr("Dfd", *at) };
}

static void check_operand(LLVMValueRef call, unsigned index, enum operation operation, LLVMValueRef bytes)
{
	struct check_site fields = { .operation = operation, .flags = SITE_IN_BULK };
	LLVMSetOperand(call, index, check_range(call, LLVMGetOperand(call, index), bytes, fields));
}

/* vload4(offset, p), vstorea_half3_rte(data, offset, p) and their kin. */
static void check_vector_move(LLVMValueRef call, const char *name)
{
	bool is_store = text_starts_with(name, "vstore");
	LLVMTypeRef type = LLVMTypeOf(is_store ? LLVMGetOperand(call, 0) : call);
	unsigned count = element_count(type), stride = strstr(name, "a_half") ? padded(count) : count;
	uint64_t element_bytes = strstr(name, "_half") ? HALF_BYTES : size_of(element_type(type));
	LLVMValueRef offset = LLVMGetOperand(call, is_store), pointer = LLVMGetOperand(call, is_store + 1);
	offset = LLVMBuildMul(unit.builder, offset, const_i64(stride * element_bytes), "");
	LLVMSetOperand(call, is_store, const_i64(0));
	LLVMSetOperand(call, is_store + 1, build_offset(pointer, offset));
	check_operand(call, is_store + 1, is_store ? OPERATION_WRITE : OPERATION_READ,
	              const_i64(count * element_bytes));
}

static bool is_one_of(const char *name, const char *const *names)
{
	while (*names && strcmp(name, *names) != 0)
		names++;
	return *names;
}

#define IS_ONE_OF(name, ...) is_one_of(name, (const char *const[]){ __VA_ARGS__, NULL })

static void check_second_result(LLVMValueRef call, uint64_t element_bytes)
{
	check_operand(call, LLVMGetNumArgOperands(call) - 1, OPERATION_WRITE,
	              const_i64(element_bytes * element_count(LLVMTypeOf(call))));
}

static void replace_async_copy(LLVMValueRef call)
{
	unsigned count = LLVMGetNumArgOperands(call);
	LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1), one = const_i64(1);
	LLVMValueRef stride = count > 4 ? LLVMGetOperand(call, 3) : one;
	bool gathers = LLVMGetPointerAddressSpace(LLVMTypeOf(to)) == LOCAL_ADDRESS_SPACE;
	struct site writing = { .fields.operation = OPERATION_WRITE };
	struct site reading = { .fields = { .operation = OPERATION_READ, .flags = SITE_IN_BULK } };
	LLVMValueRef fields[] = {
		to,
		find_origin(to, &writing),
		from,
		find_origin(from, &reading),
		gathers ? one : stride,
		gathers ? stride : one,
		LLVMGetOperand(call, 2),
		const_i64(first_pointee(call).bytes),
	};
	_Static_assert(sizeof(struct check_copy) == ARRAY_SIZE(fields) * sizeof(uint64_t), "one word for each field");
	LLVMValueRef copy = build_variable(LLVMArrayType2(unit.i64, ARRAY_SIZE(fields)));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		LLVMBuildStore(unit.builder, as_word(fields[i]), build_offset(copy, const_i64(i * sizeof(uint64_t))));
	CALL_HOOK(unit.none, copy, const_i64(site_add(call, writing)), copy);
	site_add(call, reading);
	replace_instruction(call, LLVMGetOperand(call, count - 1));
}

/* read_imagef(image, [sampler,] coordinates), write_imagef(image, coordinates, colour) and their kin. */
static void check_pixel(LLVMValueRef call, bool writes)
{
	bool has_sampler = !writes && LLVMGetNumArgOperands(call) > 2;
	LLVMValueRef image = LLVMGetOperand(call, 0), at = LLVMGetOperand(call, 1 + has_sampler), axes[DIMENSIONS];
	LLVMTypeRef type = LLVMTypeOf(at);
	for (unsigned d = 0; d < DIMENSIONS; d++)
		axes[d] = d >= element_count(type) ? const_i64(0)
		          : is_vector(type)        ? LLVMBuildExtractElement(unit.builder, at, const_i32(d), "")
		                                   : at;
	struct site site = { .fields.operation = writes ? OPERATION_WRITE : OPERATION_READ,
		             .origin_name = ir_name(image) };
	CALL_HOOK(unit.none, pixel, const_i64(site_add(call, site)), image,
	          has_sampler ? as_word(LLVMGetOperand(call, 1)) : const_i64(0),
	          const_i64(is_kind(element_type(type), LLVMFloatTypeKind)), axes[0], axes[1], axes[2]);
}

static void call_barrier(LLVMValueRef call, uint8_t site_flags, LLVMValueRef flags, LLVMValueRef scope)
{
	CALL_HOOK(unit.none, barrier, const_i64(site_add(call, (struct site){ .fields.flags = site_flags })), flags,
	          scope);
}

static bool needs_whole_sub_group(const char *name)
{
	return IS_ONE_OF(name, "sub_group_all", "sub_group_any", "sub_group_barrier", "sub_group_broadcast") ||
	       text_starts_with(name, "sub_group_reduce_") || text_starts_with(name, "sub_group_scan_") ||
	       text_starts_with(name, "__sub_group_");
}

static void announce_to_sub_group(LLVMValueRef call, const char *name)
{
	bool is_barrier = !strcmp(name, "sub_group_barrier");
	CALL_HOOK(unit.none, sub_group, const_i64(site_add(call, (struct site){ .origin_name = NULL })),
	          is_barrier ? LLVMGetOperand(call, 0) : const_i64(0),
	          is_barrier && LLVMGetNumArgOperands(call) > 1 ? LLVMGetOperand(call, 1) : const_i64(SCOPE_ITEM));
}

/* Returns whether a hook has taken the place of the call. */
static bool replace_by_hook(LLVMValueRef call, const char *name)
{
	LLVMValueRef group = const_i64(SCOPE_GROUP);
	if (IS_ONE_OF(name, "barrier", "work_group_barrier"))
		call_barrier(call, 0, LLVMGetOperand(call, 0),
		             LLVMGetNumArgOperands(call) > 1 ? LLVMGetOperand(call, 1) : group);
	else if (!strcmp(name, "wait_group_events"))
		call_barrier(call, SITE_ENDS_COPY, const_i64(FENCE_LOCAL | FENCE_GLOBAL), group);
	else if (!strcmp(name, "tandem_sleep"))
		CALL_HOOK(unit.none, sleep, LLVMGetOperand(call, 0));
	else if (!strcmp(name, "__tandem_futex_wait"))
		LLVMReplaceAllUsesWith(call, CALL_HOOK(unit.i32, doze, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
		                                       LLVMGetOperand(call, 2), LLVMGetOperand(call, 3)));
	else if (!strcmp(name, NOTE_FUNCTION))
		CALL_HOOK(unit.none, note, const_i64(site_add(call, (struct site){ .origin_name = NULL })),
		          LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), LLVMGetOperand(call, 2));
	else
		return false;
	return true;
}

void instrument_call(LLVMValueRef call)
{
	const char *name = builtin_name(call);
	if (!name || instrument_atomic_call(call, name) || instrument_enqueue_call(call, name))
		return;
	build_before(call);
	unsigned count = LLVMGetNumArgOperands(call);
	if (replace_by_hook(call, name))
		LLVMInstructionEraseFromParent(call);
	else if (text_starts_with(name, "work_group_") || text_starts_with(name, "__work_group_"))
		call_barrier(call, 0, const_i64(0), const_i64(SCOPE_GROUP));
	else if (needs_whole_sub_group(name))
		announce_to_sub_group(call, name);
	else if (text_starts_with(name, "async_work_group_"))
		replace_async_copy(call);
	else if (text_starts_with(name, "vload") || text_starts_with(name, "vstore"))
		check_vector_move(call, name);
	else if (text_starts_with(name, "read_image") || text_starts_with(name, "write_image"))
		check_pixel(call, name[0] == 'w');
	else if (IS_ONE_OF(name, "fract", "modf", "sincos"))
		check_second_result(call, size_of(element_type(LLVMTypeOf(call))));
	else if (IS_ONE_OF(name, "frexp", "lgamma_r", "remquo"))
		check_second_result(call, sizeof(int32_t));
	else if (!strcmp(name, "atomic_init"))
		check_operand(call, 0, OPERATION_WRITE, const_i64(first_pointee(call).bytes));
	else if (text_starts_with(name, "__read_pipe_") || text_starts_with(name, "__write_pipe_"))
		check_operand(call, count - 3, name[2] == 'r' ? OPERATION_WRITE : OPERATION_READ,
		              LLVMGetOperand(call, count - 2));
	else if (text_starts_with(name, "tandem_signal_"))
		CALL_HOOK(unit.none, signal, LLVMGetOperand(call, 0));
}
