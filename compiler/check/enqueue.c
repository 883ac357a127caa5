/* Device-side enqueue. The driver still does the work, and the checker hears of each call before and after it. */
#include <string.h>

#include "compiler/check/pass.h"
#include "kernels/abi/device_enqueue.h"

#define LITERAL_HEADER_FIELDS 3

/* The arguments of __tandem_enqueue_kernel() in kernels/builtins/enqueue.cl. */
enum {
	AT_FLAGS = 1,
	AT_RANGE,
	AT_WAIT_COUNT,
	AT_WAITS,
	AT_EVENT,
	AT_BLOCK,
	AT_LITERAL,
	AT_LOCAL_COUNT,
	AT_LOCAL_BYTES,
};

static const char *block_name(LLVMValueRef number)
{
	const char *ending = text_format(BLOCK_KERNEL_INFIX "%llu", LLVMConstIntGetZExtValue(number));
	ir_for_each_function (function, unit.module) {
		const char *infix = strstr(ir_name(function), BLOCK_KERNEL_INFIX);
		if (infix && !strcmp(infix, ending))
			return text_format("%s", ir_name(function));
	}
	return NULL;
}

/* A null pointer is for the built-in function to judge. */
static void check_events(LLVMValueRef call, unsigned index, enum operation operation, LLVMValueRef count)
{
	build_before(call);
	LLVMValueRef events = LLVMGetOperand(call, index);
	LLVMValueRef bytes = LLVMBuildMul(unit.builder, as_word(count), const_i64(sizeof(uint64_t)), "");
	bytes = LLVMBuildSelect(unit.builder, LLVMBuildIsNull(unit.builder, events, ""), const_i64(0), bytes, "");
	LLVMSetOperand(call, index, check_range(call, events, bytes, (struct check_site){ .operation = operation }));
}

static void check_captures(LLVMValueRef literal, LLVMValueRef site)
{
	LLVMTypeRef type = LLVMIsAAllocaInst(literal) ? LLVMGetAllocatedType(literal) : NULL;
	if (!type || !is_kind(type, LLVMStructTypeKind))
		return;
	for (unsigned i = LITERAL_HEADER_FIELDS; i < LLVMCountStructElementTypes(type); i++) {
		if (!is_kind(LLVMStructGetTypeAtIndex(type, i), LLVMPointerTypeKind))
			continue;
		LLVMValueRef field = LLVMBuildStructGEP2(unit.builder, type, literal, i, "");
		CALL_HOOK(unit.none, capture, site, LLVMBuildLoad2(unit.builder, unit.i64, field, ""));
	}
}

static void report_outcome(LLVMValueRef call, LLVMValueRef child, unsigned at_event)
{
	build_after(call);
	CALL_HOOK(unit.none, enqueued, child, call, LLVMGetOperand(call, at_event));
}

static void instrument_kernel(LLVMValueRef call)
{
	check_events(call, AT_WAITS, OPERATION_READ, LLVMGetOperand(call, AT_WAIT_COUNT));
	check_events(call, AT_EVENT, OPERATION_WRITE, const_i64(1));
	LLVMValueRef site =
	        const_i64(site_add(call, (struct site){ .origin_name = block_name(LLVMGetOperand(call, AT_BLOCK)) }));
	check_captures(LLVMGetOperand(call, AT_LITERAL), site);

	LLVMValueRef range = build_variable(LLVMArrayType2(unit.i64, sizeof(struct check_range) / sizeof(uint64_t)));
	LLVMBuildMemCpy(unit.builder, range, 1, LLVMGetOperand(call, AT_RANGE), 1,
	                const_i64(sizeof(struct check_range)));
	LLVMSetOperand(call, AT_RANGE, range);
	LLVMValueRef child = CALL_HOOK(unit.pointer, enqueue, site, LLVMGetOperand(call, AT_WAIT_COUNT),
	                               LLVMGetOperand(call, AT_WAITS), range, LLVMGetOperand(call, AT_FLAGS),
	                               LLVMGetOperand(call, AT_LOCAL_COUNT), LLVMGetOperand(call, AT_LOCAL_BYTES));
	report_outcome(call, child, AT_EVENT);
}

static void instrument_marker(LLVMValueRef call)
{
	check_events(call, 2, OPERATION_READ, LLVMGetOperand(call, 1));
	check_events(call, 3, OPERATION_WRITE, const_i64(1));
	LLVMValueRef none = LLVMConstNull(unit.pointer), zero = const_i64(0);
	LLVMValueRef site = const_i64(site_add(call, (struct site){ .origin_name = NULL }));
	report_outcome(call,
	               CALL_HOOK(unit.pointer, enqueue, site, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2), none,
	                         zero, zero, none),
	               3);
}

bool instrument_enqueue_call(LLVMValueRef call, const char *name)
{
	if (!strcmp(name, "__tandem_enqueue_kernel")) {
		instrument_kernel(call);
	} else if (!strcmp(name, "enqueue_marker")) {
		instrument_marker(call);
	} else if (!strcmp(name, "create_user_event")) {
		build_after(call);
		CALL_HOOK(unit.none, make_user_event, call);
	} else if (!strcmp(name, "set_user_event_status")) {
		build_before(call);
		CALL_HOOK(unit.none, set_user_event, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1));
	} else {
		return false;
	}
	return true;
}
