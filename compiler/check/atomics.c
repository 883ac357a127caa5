/* Atomics and fences, which the checker does itself, so that each is one step with its bookkeeping. */
#include <string.h>

#include "compiler/check/pass.h"

struct atomic {
	enum operation operation;
	unsigned bytes;
	LLVMValueRef pointer, operand, expected, order, failure_order, scope;
};

static LLVMValueRef or_zero(LLVMValueRef value)
{
	return value ? as_word(value) : const_i64(0);
}

/* Returns the value before, as a word. */
static LLVMValueRef call_atomic(LLVMValueRef instruction, const struct atomic *atomic)
{
	struct site site = { .fields = { .operation = atomic->operation, .atomic_bytes = atomic->bytes } };
	describe_loop(instruction, &site.fields);
	LLVMValueRef origin = find_origin(atomic->pointer, &site);
	build_before(instruction);
	return CALL_HOOK(unit.i64, atomic, const_i64(site_add(instruction, site)), atomic->pointer, origin,
	                 or_zero(atomic->operand), or_zero(atomic->expected), atomic->order,
	                 or_zero(atomic->failure_order), atomic->scope);
}

static void replace_by_word(LLVMValueRef instruction, LLVMValueRef word)
{
	if (LLVMTypeOf(instruction) != unit.none)
		LLVMReplaceAllUsesWith(instruction, from_word(word, LLVMTypeOf(instruction)));
	LLVMInstructionEraseFromParent(instruction);
}

static LLVMValueRef order_of(LLVMAtomicOrdering ordering)
{
	static const enum order orders[] = {
		[LLVMAtomicOrderingAcquire] = ORDER_ACQUIRE,
		[LLVMAtomicOrderingRelease] = ORDER_RELEASE,
		[LLVMAtomicOrderingAcquireRelease] = ORDER_ACQ_REL,
		[LLVMAtomicOrderingSequentiallyConsistent] = ORDER_SEQ_CST,
	};
	return const_i64(orders[ordering]);
}

static enum operation operation_of_update(LLVMValueRef update)
{
	static const enum operation operations[] = {
		[LLVMAtomicRMWBinOpXchg] = OPERATION_EXCHANGE,
		[LLVMAtomicRMWBinOpAdd] = OPERATION_ADD,
		[LLVMAtomicRMWBinOpSub] = OPERATION_SUBTRACT,
		[LLVMAtomicRMWBinOpAnd] = OPERATION_AND,
		[LLVMAtomicRMWBinOpNand] = OPERATION_NAND,
		[LLVMAtomicRMWBinOpOr] = OPERATION_OR,
		[LLVMAtomicRMWBinOpXor] = OPERATION_XOR,
		[LLVMAtomicRMWBinOpMax] = OPERATION_MAX,
		[LLVMAtomicRMWBinOpMin] = OPERATION_MIN,
		[LLVMAtomicRMWBinOpUMax] = OPERATION_UNSIGNED_MAX,
		[LLVMAtomicRMWBinOpUMin] = OPERATION_UNSIGNED_MIN,
		[LLVMAtomicRMWBinOpFAdd] = OPERATION_FLOAT_ADD,
		[LLVMAtomicRMWBinOpFSub] = OPERATION_FLOAT_SUBTRACT,
		[LLVMAtomicRMWBinOpFMax] = OPERATION_FLOAT_MAX,
		[LLVMAtomicRMWBinOpFMin] = OPERATION_FLOAT_MIN,
	};
	LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(update);
	return kind < ARRAY_SIZE(operations) ? operations[kind] : OPERATION_NONE;
}

static LLVMValueRef were_equal(LLVMValueRef found, LLVMValueRef expected)
{
	return LLVMBuildICmp(unit.builder, LLVMIntEQ, found, as_word(expected), "");
}

static void replace_compare_exchange(LLVMValueRef exchange, struct atomic *atomic)
{
	atomic->operation = OPERATION_COMPARE_EXCHANGE;
	atomic->expected = LLVMGetOperand(exchange, 1);
	atomic->operand = LLVMGetOperand(exchange, 2);
	atomic->bytes = size_of(LLVMTypeOf(atomic->operand));
	atomic->order = order_of(LLVMGetCmpXchgSuccessOrdering(exchange));
	atomic->failure_order = order_of(LLVMGetCmpXchgFailureOrdering(exchange));
	LLVMValueRef found = call_atomic(exchange, atomic), pair = LLVMGetPoison(LLVMTypeOf(exchange));
	pair = LLVMBuildInsertValue(unit.builder, pair, from_word(found, LLVMTypeOf(atomic->operand)), 0, "");
	replace_instruction(exchange,
	                    LLVMBuildInsertValue(unit.builder, pair, were_equal(found, atomic->expected), 1, ""));
}

static void replace_by_fence(LLVMValueRef instruction, LLVMValueRef flags, LLVMValueRef order, LLVMValueRef scope)
{
	build_before(instruction);
	CALL_HOOK(unit.none, fence, const_i64(site_add(instruction, (struct site){ .origin_name = NULL })), flags,
	          order, scope);
	LLVMInstructionEraseFromParent(instruction);
}

/* These come from cl_amd_c11_atomics and from clang's own built-in functions, and have the scope of the system. */
bool instrument_atomic_instruction(LLVMValueRef instruction)
{
	struct atomic atomic = { .pointer = accessed_pointer(instruction), .scope = const_i64(SCOPE_SYSTEM) };
	if (LLVMIsAFenceInst(instruction)) {
		replace_by_fence(instruction, const_i64(FENCE_LOCAL | FENCE_GLOBAL),
		                 order_of(LLVMGetOrdering(instruction)), atomic.scope);
		return true;
	}
	if (LLVMIsAAtomicCmpXchgInst(instruction)) {
		replace_compare_exchange(instruction, &atomic);
		return true;
	}
	if (!atomic.pointer || LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic)
		return false;
	if (LLVMIsALoadInst(instruction)) {
		atomic.operation = OPERATION_LOAD;
	} else {
		bool is_store = LLVMIsAStoreInst(instruction);
		atomic.operation = is_store ? OPERATION_STORE : operation_of_update(instruction);
		atomic.operand = LLVMGetOperand(instruction, !is_store);
	}
	atomic.bytes = size_of(LLVMTypeOf(atomic.operand ? atomic.operand : instruction));
	atomic.order = order_of(LLVMGetOrdering(instruction));
	if (atomic.operation)
		replace_by_word(instruction, call_atomic(instruction, &atomic));
	return true;
}

static bool instrument_fence(LLVMValueRef call, const char *name)
{
	static const struct {
		const char *name;
		enum order order;
	} old_fences[] = {
		{ "mem_fence", ORDER_ACQ_REL },
		{ "read_mem_fence", ORDER_ACQUIRE },
		{ "write_mem_fence", ORDER_RELEASE },
	};
	LLVMValueRef flags = LLVMGetOperand(call, 0);
	if (!strcmp(name, "atomic_work_item_fence")) {
		replace_by_fence(call, flags, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2));
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(old_fences); i++) {
		if (!strcmp(name, old_fences[i].name)) {
			replace_by_fence(call, flags, const_i64(old_fences[i].order), const_i64(SCOPE_GROUP));
			return true;
		}
	}
	return false;
}

#define NO_CONSTANT (-1)

static const struct atomic_function {
	const char *name; /* after "atomic_" or "atom_", and without "_explicit" */
	enum operation operation;
	bool is_c11;
	int constant; /* the operand of a function that takes none */
} atomic_functions[] = {
	{ "load", OPERATION_LOAD, true, 0 },
	{ "store", OPERATION_STORE, true, NO_CONSTANT },
	{ "exchange", OPERATION_EXCHANGE, true, NO_CONSTANT },
	{ "compare_exchange_strong", OPERATION_COMPARE_EXCHANGE, true, NO_CONSTANT },
	{ "compare_exchange_weak", OPERATION_COMPARE_EXCHANGE, true, NO_CONSTANT },
	{ "fetch_add", OPERATION_ADD, true, NO_CONSTANT },
	{ "fetch_sub", OPERATION_SUBTRACT, true, NO_CONSTANT },
	{ "fetch_and", OPERATION_AND, true, NO_CONSTANT },
	{ "fetch_or", OPERATION_OR, true, NO_CONSTANT },
	{ "fetch_xor", OPERATION_XOR, true, NO_CONSTANT },
	{ "fetch_min", OPERATION_MIN, true, NO_CONSTANT },
	{ "fetch_max", OPERATION_MAX, true, NO_CONSTANT },
	{ "flag_test_and_set", OPERATION_EXCHANGE, true, 1 },
	{ "flag_clear", OPERATION_STORE, true, 0 },
	{ "add", OPERATION_ADD, false, NO_CONSTANT },
	{ "sub", OPERATION_SUBTRACT, false, NO_CONSTANT },
	{ "inc", OPERATION_ADD, false, 1 },
	{ "dec", OPERATION_SUBTRACT, false, 1 },
	{ "xchg", OPERATION_EXCHANGE, false, NO_CONSTANT },
	{ "cmpxchg", OPERATION_COMPARE_EXCHANGE, false, NO_CONSTANT },
	{ "and", OPERATION_AND, false, NO_CONSTANT },
	{ "or", OPERATION_OR, false, NO_CONSTANT },
	{ "xor", OPERATION_XOR, false, NO_CONSTANT },
	{ "min", OPERATION_MIN, false, NO_CONSTANT },
	{ "max", OPERATION_MAX, false, NO_CONSTANT },
};

static const struct atomic_function *find_function(const char *name)
{
	if (!name || (!text_starts_with(name, "atomic_") && !text_starts_with(name, "atom_")))
		return NULL;
	name = strchr(name, '_') + 1;
	for (const struct atomic_function *function = atomic_functions;
	     function < atomic_functions + ARRAY_SIZE(atomic_functions); function++) {
		size_t length = strlen(function->name);
		if (!strncmp(name, function->name, length) && (!name[length] || !strcmp(name + length, "_explicit")))
			return function;
	}
	return NULL;
}

enum operation atomic_operation_of(LLVMValueRef instruction)
{
	if (callee_of(instruction)) {
		const struct atomic_function *function = find_function(builtin_name(instruction));
		return function ? function->operation : OPERATION_NONE;
	}
	if (LLVMIsAAtomicCmpXchgInst(instruction))
		return OPERATION_COMPARE_EXCHANGE;
	if (LLVMIsAAtomicRMWInst(instruction))
		return operation_of_update(instruction);
	if (!accessed_pointer(instruction) || LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic)
		return OPERATION_NONE;
	return LLVMIsALoadInst(instruction) ? OPERATION_LOAD : OPERATION_STORE;
}

static LLVMValueRef next_argument(LLVMValueRef call, unsigned *index, int otherwise)
{
	return *index < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, (*index)++) : const_i64(otherwise);
}

/* C11's form takes the expected value through a pointer, and writes there only if it fails. */
static void compare_through_pointer(LLVMValueRef call, struct atomic *atomic)
{
	LLVMValueRef place = atomic->expected;
	LLVMTypeRef type = LLVMTypeOf(atomic->operand);
	build_before(call);
	atomic->expected = LLVMBuildLoad2(unit.builder, type, place, "");
	instrument_access(atomic->expected);
	LLVMValueRef found = call_atomic(call, atomic), equal = were_equal(found, atomic->expected);
	LLVMValueRef spare = LLVMBuildPointerCast(unit.builder, build_variable(type), LLVMTypeOf(place), "");
	LLVMValueRef store = LLVMBuildStore(unit.builder, from_word(found, type),
	                                    LLVMBuildSelect(unit.builder, equal, spare, place, ""));
	replace_by_word(call, as_word(equal));
	instrument_access(store);
}

static enum operation for_floats(enum operation operation)
{
	switch (operation) {
	case OPERATION_ADD:
		return OPERATION_FLOAT_ADD;
	case OPERATION_SUBTRACT:
		return OPERATION_FLOAT_SUBTRACT;
	case OPERATION_MIN:
		return OPERATION_FLOAT_MIN;
	case OPERATION_MAX:
		return OPERATION_FLOAT_MAX;
	default:
		return operation;
	}
}

bool instrument_atomic_call(LLVMValueRef call, const char *name)
{
	const struct atomic_function *function = find_function(name);
	if (!function)
		return instrument_fence(call, name);
	struct pointee pointee = first_pointee(call);
	struct atomic atomic = { function->operation, pointee.bytes, .pointer = LLVMGetOperand(call, 0) };
	if (pointee.is_float)
		atomic.operation = for_floats(atomic.operation);
	if (pointee.is_unsigned && (atomic.operation == OPERATION_MIN || atomic.operation == OPERATION_MAX))
		atomic.operation += OPERATION_UNSIGNED_MIN - OPERATION_MIN;

	bool compares = atomic.operation == OPERATION_COMPARE_EXCHANGE;
	unsigned index = 1;
	if (compares)
		atomic.expected = LLVMGetOperand(call, index++);
	atomic.operand =
	        function->constant == NO_CONSTANT ? LLVMGetOperand(call, index++) : const_i64(function->constant);
	enum order usual = function->is_c11 ? ORDER_SEQ_CST : ORDER_RELAXED;
	atomic.order = next_argument(call, &index, usual);
	if (compares)
		atomic.failure_order = next_argument(call, &index, usual);
	atomic.scope = next_argument(call, &index, SCOPE_DEVICE);
	if (compares && function->is_c11)
		compare_through_pointer(call, &atomic);
	else
		replace_by_word(call, call_atomic(call, &atomic));
	return true;
}
