/* Each call lays its arguments out as items (kernels/abi/printf.h) in private memory, and hands them to
 * __tandem_printf() in kernels/builtins/printf.cl. */
#include <llvm-c/Target.h>
#include <string.h>

#include "compiler/backend/backend.h"
#include "compiler/ir/edit.h"
#include "kernels/abi/printf.h"

#define BUILTIN_NAME "__tandem_printf"
/* A code object lists hidden_printf_buffer among its arguments if the module has metadata of this name. */
#define USES_PRINTF_METADATA "llvm.printf.fmts"

struct lowering {
	LLVMModuleRef module;
	LLVMValueRef printf;
	LLVMBuilderRef builder;
	LLVMTypeRef word;
};

static bool is_printf_call(const struct lowering *lowering, LLVMValueRef instruction)
{
	return LLVMIsACallInst(instruction) && LLVMGetCalledValue(instruction) == lowering->printf;
}

/* What printf cannot print becomes an item without bytes. */
static struct printf_item describe(const struct lowering *lowering, LLVMTypeRef type)
{
	bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
	LLVMTypeRef element = is_vector ? LLVMGetElementType(type) : type;
	struct printf_item item = { .kind = PRINTF_INTEGER };
	switch (LLVMGetTypeKind(element)) {
	case LLVMPointerTypeKind:
		return (struct printf_item){ PRINTF_POINTER, PRINTF_WORD_BYTES, PRINTF_WORD_BYTES };
	case LLVMHalfTypeKind:
	case LLVMFloatTypeKind:
	case LLVMDoubleTypeKind:
		item.kind = PRINTF_FLOAT;
		break;
	case LLVMIntegerTypeKind:
		break;
	default:
		return item;
	}
	item.element_bytes = LLVMStoreSizeOfType(LLVMGetModuleDataLayout(lowering->module), element);
	item.bytes = item.element_bytes * (is_vector ? LLVMGetVectorSize(type) : 1);
	return item;
}

static unsigned words_of_call(const struct lowering *lowering, LLVMValueRef call)
{
	unsigned words = 0;
	for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
		words += printf_item_words(describe(lowering, LLVMTypeOf(LLVMGetOperand(call, i))).bytes);
	return words;
}

static void store_at(const struct lowering *lowering, LLVMValueRef items, unsigned word, LLVMValueRef value)
{
	LLVMValueRef index = LLVMConstInt(lowering->word, word, false);
	LLVMValueRef address = LLVMBuildInBoundsGEP2(lowering->builder, lowering->word, items, &index, 1, "");
	LLVMSetAlignment(LLVMBuildStore(lowering->builder, value, address), PRINTF_WORD_BYTES);
}

static LLVMValueRef generic_address(const struct lowering *lowering, LLVMValueRef pointer)
{
	LLVMTypeRef generic = LLVMPointerTypeInContext(LLVMGetModuleContext(lowering->module), GENERIC_ADDRESS_SPACE);
	return LLVMBuildPtrToInt(lowering->builder, LLVMBuildPointerCast(lowering->builder, pointer, generic, ""),
	                         lowering->word, "");
}

static unsigned store_arguments(const struct lowering *lowering, LLVMValueRef call, LLVMValueRef items)
{
	unsigned words = 0;
	for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
		LLVMValueRef value = LLVMGetOperand(call, i);
		struct printf_item item = describe(lowering, LLVMTypeOf(value));
		store_at(lowering, items, words, LLVMConstInt(lowering->word, printf_item_encode(item), false));
		if (item.bytes)
			store_at(lowering, items, words + 1,
			         item.kind == PRINTF_POINTER ? generic_address(lowering, value) : value);
		words += printf_item_words(item.bytes);
	}
	return words;
}

static void replace_call(const struct lowering *lowering, LLVMValueRef call, LLVMValueRef items)
{
	LLVMPositionBuilderBefore(lowering->builder, call);
	LLVMValueRef words = LLVMConstInt(lowering->word, store_arguments(lowering, call, items), false);
	LLVMValueRef arguments[] = { LLVMGetOperand(call, 0), items, words };
	LLVMTypeRef parameters[] = { LLVMTypeOf(arguments[0]), LLVMTypeOf(items), lowering->word };
	LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), parameters, ARRAY_SIZE(parameters), false);

	LLVMValueRef builtin = LLVMGetNamedFunction(lowering->module, BUILTIN_NAME);
	if (!builtin)
		builtin = LLVMAddFunction(lowering->module, BUILTIN_NAME, type);
	LLVMReplaceAllUsesWith(call,
	                       LLVMBuildCall2(lowering->builder, type, builtin, arguments, ARRAY_SIZE(arguments), ""));
	LLVMInstructionEraseFromParent(call);
}

/* The calls of a function share one array, to keep its stack small. */
static void lower_function(const struct lowering *lowering, LLVMValueRef function)
{
	unsigned capacity = 0;
	ir_for_each_instruction (instruction, function)
		if (is_printf_call(lowering, instruction))
			capacity = MAX(capacity, 1 + words_of_call(lowering, instruction));
	if (!capacity)
		return;

	LLVMPositionBuilderBefore(lowering->builder, ir_first_instruction(function));
	LLVMValueRef items =
	        LLVMBuildAlloca(lowering->builder, LLVMArrayType2(lowering->word, capacity), "printf.items");
	for (LLVMValueRef instruction = items, next; instruction; instruction = next) {
		next = ir_next_instruction(instruction);
		if (is_printf_call(lowering, instruction))
			replace_call(lowering, instruction, items);
	}
}

void lower_printf(LLVMModuleRef module)
{
	LLVMValueRef printf = LLVMGetNamedFunction(module, "printf");
	if (!printf || !LLVMIsDeclaration(printf))
		return;
	LLVMContextRef context = LLVMGetModuleContext(module);
	struct lowering lowering = {
		.module = module,
		.printf = printf,
		.builder = LLVMCreateBuilderInContext(context),
		.word = LLVMInt64TypeInContext(context),
	};
	ir_for_each_function (function, module)
		lower_function(&lowering, function);
	LLVMDisposeBuilder(lowering.builder);
	LLVMGetOrInsertNamedMetadata(module, USES_PRINTF_METADATA, strlen(USES_PRINTF_METADATA));
}
