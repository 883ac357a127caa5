#include "compiler/host/kernel/debug_variables.h"

#include <llvm-c/DebugInfo.h>

#include "compiler/host/kernel/kernel.h"
#include "compiler/host/kernel/private_arrays.h"
#include "util/config.h"

#define SIGNPOST_MARK "tandem.signpost"
#define DW_OP_DEREF 0x06

/* The operands of a DIGlobalVariable. */
enum {
	VARIABLE_SCOPE,
	VARIABLE_NAME,
	VARIABLE_FILE,
	VARIABLE_TYPE,
	VARIABLE_DISPLAY_NAME,
};

struct declaration {
	LLVMValueRef function, address;
	LLVMMetadataRef variable, location;
};

static void declare(struct array *declarations, struct declaration declaration)
{
	struct declaration *kept = scratch_new(struct declaration, 1);
	*kept = declaration;
	array_push(declarations, kept);
}

static LLVMValueRef operand_of(LLVMValueRef node, unsigned index)
{
	LLVMValueRef *operands = scratch_new(LLVMValueRef, LLVMGetMDNodeNumOperands(node));
	LLVMGetMDNodeOperands(node, operands);
	return index < LLVMGetMDNodeNumOperands(node) ? operands[index] : NULL;
}

#if TANDEM_LLVM_VERSION >= 22
static void find_declarations(struct array *declarations, const struct array *functions)
{
	array_for_each (LLVMValueRef, function, functions)
		for_each_in_function (instruction, function)
			for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record;
			     record = LLVMGetNextDbgRecord(record))
				if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare)
					declare(declarations,
					        (struct declaration){ function,
					                              LLVMDbgVariableRecordGetValue(record, 0),
					                              LLVMDbgVariableRecordGetVariable(record),
					                              LLVMDbgRecordGetDebugLoc(record) });
}
#else
/* These versions show a declaration to C only in the form of a call, and LLVM 21 no longer has that form. */
static void find_declarations(struct array *declarations, const struct array *functions)
{
	LLVMSetIsNewDbgInfoFormat(unit.module, false);
	array_for_each (LLVMValueRef, function, functions)
		for_each_in_function (call, function)
			if (calls(call, "llvm.dbg.declare"))
				declare(declarations,
				        (struct declaration){ function, operand_of(LLVMGetOperand(call, 0), 0),
				                              LLVMValueAsMetadata(LLVMGetOperand(call, 1)),
				                              LLVMInstructionGetDebugLoc(call) });
	LLVMSetIsNewDbgInfoFormat(unit.module, true);
}
#endif

/* Those with debug information that call a barrier, directly or not. */
static struct array find_functions_with_barriers(void)
{
	struct array reaching = { 0 }, debugged = { 0 };
	ir_for_each_function (function, unit.module)
		if (name_starts_with(function, BARRIER_FUNCTION))
			array_push(&reaching, function);
	add_callers(&reaching);
	array_for_each (LLVMValueRef, function, &reaching)
		if (LLVMIsAFunction(function) && LLVMGetSubprogram(function))
			array_push(&debugged, function);
	return debugged;
}

/* The front end describes it as a static variable of its kernel, whose address no work-group has. */
static void declare_local_variable(struct array *declarations, LLVMDIBuilderRef builder, LLVMValueRef global,
                                   LLVMMetadataRef variable)
{
	LLVMMetadataRef scope = LLVMDIVariableGetScope(variable);
	LLVMValueRef node = LLVMMetadataAsValue(unit.context, variable);
	unsigned line = LLVMDIVariableGetLine(variable), length;
	const char *name = LLVMGetMDString(operand_of(node, VARIABLE_NAME), &length);
	LLVMMetadataRef automatic = LLVMDIBuilderCreateAutoVariable(
	        builder, scope, name, length, LLVMDIVariableGetFile(variable), line,
	        LLVMValueAsMetadata(operand_of(node, VARIABLE_TYPE)), false, LLVMDIFlagZero, 0);
	LLVMReplaceMDNodeOperandWith(node, VARIABLE_NAME, NULL);
	LLVMReplaceMDNodeOperandWith(node, VARIABLE_DISPLAY_NAME, NULL);
	LLVMMetadataRef location = LLVMDIBuilderCreateDebugLocation(unit.context, line, 0, scope, NULL);
	ir_for_each_function (function, unit.module)
		if (LLVMGetSubprogram(function) == scope)
			declare(declarations, (struct declaration){ function, global, automatic, location });
}

static void find_local_variables(struct array *declarations, LLVMDIBuilderRef builder)
{
	for (LLVMValueRef global = LLVMGetFirstGlobal(unit.module); global; global = LLVMGetNextGlobal(global)) {
		if (!refers_to_local_variable(global))
			continue;
		size_t count;
		LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
		for (unsigned i = 0; i < count; i++)
			if (LLVMValueMetadataEntriesGetKind(entries, i) == metadata_kind("dbg"))
				declare_local_variable(declarations, builder, global,
				                       LLVMDIGlobalVariableExpressionGetVariable(
				                               LLVMValueMetadataEntriesGetMetadata(entries, i)));
		LLVMDisposeValueMetadataEntries(entries);
	}
}

static void add_signpost(LLVMDIBuilderRef builder, const struct declaration *declaration)
{
	LLVMValueRef address = declaration->address;
	if (LLVMIsAInstruction(address))
		build_after(address);
	else
		build_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(declaration->function)));
	LLVMSetCurrentDebugLocation2(unit.builder, NULL);
	LLVMValueRef signpost = LLVMBuildAlloca(unit.builder, LLVMTypeOf(address), "");
	set_mark(signpost, SIGNPOST_MARK);
	LLVMValueRef store = LLVMBuildStore(unit.builder, address, signpost);
	LLVMSetVolatile(store, true);
	LLVMMetadataRef through = LLVMDIBuilderCreateExpression(builder, (uint64_t[]){ DW_OP_DEREF }, 1);
	LLVMDIBuilderInsertDeclareRecordBefore(builder, signpost, declaration->variable, through, declaration->location,
	                                       store);
}

bool has_debug_information(void)
{
	return LLVMGetNamedMetadataNumOperands(unit.module, "llvm.dbg.cu") != 0;
}

void add_signposts(void)
{
	if (!has_debug_information())
		return;
	LLVMDIBuilderRef builder = LLVMCreateDIBuilder(unit.module);
	struct array declarations = { 0 }, functions = find_functions_with_barriers();
	find_declarations(&declarations, &functions);
	find_local_variables(&declarations, builder);
	array_for_each (struct declaration *, declaration, &declarations)
		if (declaration->address &&
		    (!LLVMIsAInstruction(declaration->address) || LLVMIsAAllocaInst(declaration->address)))
			add_signpost(builder, declaration);
	LLVMDisposeDIBuilder(builder);
}

bool is_signpost(LLVMValueRef variable)
{
	return LLVMGetMetadata(variable, metadata_kind(SIGNPOST_MARK));
}

static struct array signposts_of(LLVMValueRef function)
{
	struct array variables = variables_of(function), signposts = { 0 };
	array_for_each (LLVMValueRef, variable, &variables)
		if (is_signpost(variable))
			array_push(&signposts, variable);
	return signposts;
}

static bool is_known_at_entry(LLVMValueRef value)
{
	if (!LLVMIsAInstruction(value))
		return true;
	for (int i = 0; is_simple_operation(value) && i < LLVMGetNumOperands(value); i++)
		if (!is_known_at_entry(LLVMGetOperand(value, i)))
			return false;
	return is_simple_operation(value);
}

static LLVMValueRef compute_again(LLVMValueRef value)
{
	if (!LLVMIsAInstruction(value))
		return value;
	LLVMValueRef *operands = scratch_new(LLVMValueRef, LLVMGetNumOperands(value));
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		operands[i] = compute_again(LLVMGetOperand(value, i));
	LLVMValueRef copy = build_copy_with(value, operands);
	if (LLVMIsAInstruction(copy))
		LLVMInstructionSetDebugLoc(copy, NULL);
	return copy;
}

/* Null if it is not known from the start, so that the debugger shows nothing false. */
static LLVMValueRef address_in(LLVMValueRef signpost)
{
	for_each_use (use, signpost)
		if (LLVMIsAStoreInst(LLVMGetUser(use)) && is_known_at_entry(LLVMGetOperand(LLVMGetUser(use), 0)))
			return LLVMGetOperand(LLVMGetUser(use), 0);
	return LLVMConstNull(LLVMGetAllocatedType(signpost));
}

/* Moves the signpost to the builder's place, and sets it there and nowhere else. */
static void set_here(LLVMValueRef signpost, LLVMValueRef address)
{
	struct array users = users_of(signpost);
	LLVMSetCurrentDebugLocation2(unit.builder, NULL);
	LLVMInstructionRemoveFromParent(signpost);
	LLVMInsertIntoBuilder(unit.builder, signpost);
	LLVMSetVolatile(LLVMBuildStore(unit.builder, address, signpost), true);
	array_for_each (LLVMValueRef, user, &users)
		LLVMInstructionEraseFromParent(user);
}

void gather_signposts(LLVMValueRef function)
{
	struct array signposts = signposts_of(function);
	array_for_each (LLVMValueRef, signpost, &signposts) {
		LLVMValueRef address = address_in(signpost);
		LLVMValueRef before = LLVMIsAInstruction(address)
		                              ? LLVMGetNextInstruction(address)
		                              : LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
		build_before(before == signpost ? LLVMGetNextInstruction(before) : before);
		set_here(signpost, address);
	}
}

/* If `original` is the variable of one of the kernel's arguments, `address` gets that argument before the first region.
 */
static void fill_argument(LLVMValueRef original, LLVMValueRef address, LLVMValueRef is_first)
{
	struct array users = users_of(original);
	array_for_each (LLVMValueRef, user, &users) {
		if (LLVMIsAStoreInst(user) && LLVMIsAArgument(LLVMGetOperand(user, 0)) &&
		    LLVMGetOperand(user, 1) == original) {
			LLVMValueRef argument = LLVMGetOperand(user, 0);
			LLVMValueRef present = LLVMBuildLoad2(unit.builder, LLVMTypeOf(argument), address, "");
			LLVMBuildStore(unit.builder, LLVMBuildSelect(unit.builder, is_first, argument, present, ""),
			               address);
			return;
		}
	}
}

void hoist_signposts(LLVMValueRef function)
{
	struct array signposts = signposts_of(function);
	if (!signposts.count)
		return;
	LLVMValueRef choice = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function));
	LLVMInstructionSetDebugLoc(choice, NULL);
	build_before(choice);
	LLVMValueRef is_first = LLVMBuildIsNull(unit.builder, LLVMGetParam(function, ITEM_REGION), "");
	array_for_each (LLVMValueRef, signpost, &signposts) {
		LLVMValueRef original = address_in(signpost), address = compute_again(original);
		set_here(signpost, address);
		if (LLVMIsAInstruction(original) && !LLVMGetPointerAddressSpace(LLVMTypeOf(original)))
			fill_argument(original, address, is_first);
	}
	/* A breakpoint on the kernel lands on the first instruction that has a line. */
	LLVMMetadataRef kernel = LLVMGetSubprogram(function);
	if (kernel)
		LLVMInstructionSetDebugLoc(choice, LLVMDIBuilderCreateDebugLocation(unit.context,
		                                                                    LLVMDISubprogramGetLine(kernel), 0,
		                                                                    kernel, NULL));
}
