/* A wave puts off the work-items that leave a loop, or head for the kernel's end, until the others get there too. To
 * LLVM a trap is such a way out, so in a resident kernel it would wait for ever.
 *
 * So no trap may look like one. It becomes assembly that seems to return. And each branch into code that is sure to
 * trap gets a copy of that code, which seems to lead on to where the branch's other work-items go. The wave then has to
 * run the copy first. */
#include "compiler/amdgcn/traps.h"

#include <string.h>

#include "compiler/ir/edit.h"
#include "compiler/ir/target.h"
#include "util/config.h"

#define HIDDEN_QUEUE_OFFSET 200 /* of hidden_queue_ptr, among the hidden arguments */

/* The runtime's loader knows the starts of these two, and puts a jump to its handler behind the s_trap. */
#define TRAP_WITH_ROOM "s_trap 2\n s_nop 0\n s_nop 0\n s_nop 0\n s_nop 0\n s_nop 0\n s_nop 0\n s_endpgm"
/* Elsewhere, this tells KFD of an abort on the wave's doorbell, as LLVM's own trap does. */
#define TRAP_WITH_INTERRUPT                                                                                            \
	"s_trap 2\n s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)\n s_waitcnt lgkmcnt(0)\n"                      \
	"s_and_b32 s0, s0, 0x3ff\n s_or_b32 m0, s0, 0x400\n s_sendmsg sendmsg(MSG_INTERRUPT)\n"                        \
	"1: s_sethalt 5\n s_branch 1b"
#define PLAIN_TRAP "s_trap 2\n s_endpgm"

/* Sets of functions and of blocks. */
static struct map fatal;   /* a call soon traps */
static struct map endless; /* a call may not come back soon */

/* In a code object of version 5, LLVM 19 does not ask for the registers in which the packet processor passes it. */
static LLVMValueRef build_queue_address(void)
{
	if (TANDEM_LLVM_VERSION > 19)
		return LLVMBuildPtrToInt(unit.builder, build_intrinsic("llvm.amdgcn.queue.ptr", NULL, NULL), unit.i64,
		                         "");
	LLVMValueRef hidden = build_intrinsic("llvm.amdgcn.implicitarg.ptr", NULL, NULL);
	return LLVMBuildLoad2(unit.builder, unit.i64, build_offset(hidden, const_i64(HIDDEN_QUEUE_OFFSET)), "");
}

/* Up to gfx8 a handler learns the queue only from s[0:1]. LLVM may have moved it to vector registers by then. */
static void build_trap_with_queue(const char *text)
{
	LLVMValueRef bits = build_queue_address();
	LLVMValueRef halves[] = {
		LLVMBuildTrunc(unit.builder, bits, unit.i32, ""),
		LLVMBuildTrunc(unit.builder, LLVMBuildLShr(unit.builder, bits, const_i64(32), ""), unit.i32, ""),
	};
	build_assembly(unit.none, text_format("v_readfirstlane_b32 s0, $0\n v_readfirstlane_b32 s1, $1\n %s", text),
	               "v,v,~{memory}", true, halves, ARRAY_SIZE(halves));
}

static LLVMValueRef define_trap(const struct apu *apu)
{
	LLVMValueRef trap = new_function("trap", LLVMFunctionType(unit.none, NULL, 0, false));
	LLVMSetLinkage(trap, LLVMInternalLinkage);
	set_inlining(trap, true);
	build_at_end(LLVMAppendBasicBlockInContext(unit.context, trap, ""));
	if (apu->family <= GFX8)
		build_trap_with_queue(apu->skips_traps ? TRAP_WITH_ROOM : PLAIN_TRAP);
	else
		build_assembly(unit.none, apu->skips_traps ? TRAP_WITH_INTERRUPT : PLAIN_TRAP, "~{memory}", true, NULL,
		               0);
	LLVMBuildRetVoid(unit.builder);
	return trap;
}

static bool calls_one_of(LLVMValueRef instruction, const struct map *functions)
{
	LLVMValueRef callee = callee_of(instruction);
	return callee && map_get(functions, callee);
}

/* A loop needs an edge to a block that is no later. The built-in functions' loops all end. */
static bool may_be_endless(LLVMValueRef function)
{
	if (!strstr(ir_name(function), OWN_FUNCTION_SUFFIX) && !ir_is_kernel(function))
		return false;
	struct map earlier = { 0 };
	for_each_block (block, function) {
		map_set(&earlier, block, block);
		for_each_instruction (instruction, block)
			if (calls_one_of(instruction, &endless))
				return true;
		LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
		for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
			if (map_get(&earlier, LLVMGetSuccessor(end, i)))
				return true;
	}
	return false;
}

static bool is_doomed(LLVMBasicBlockRef block, const struct map *doomed)
{
	for_each_instruction (instruction, block) {
		if (calls_one_of(instruction, &fatal))
			return true;
		if (calls_one_of(instruction, &endless))
			return false;
	}
	LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
	for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
		if (!map_get(doomed, LLVMGetSuccessor(end, i)))
			return false;
	return LLVMGetNumSuccessors(end) > 0;
}

/* The blocks from which every path comes to a trap, with no loop on the way. Work-items that ran ahead into a loop
 * might keep the others from ever joining them. Returns whether there are any. */
static bool find_doomed(LLVMValueRef function, struct map *doomed)
{
	bool any = false;
	for (bool grew = true; grew;) {
		grew = false;
		for (LLVMBasicBlockRef block = LLVMGetLastBasicBlock(function); block;
		     block = LLVMGetPreviousBasicBlock(block)) {
			if (!map_get(doomed, block) && is_doomed(block, doomed)) {
				map_set(doomed, block, block);
				grew = any = true;
			}
		}
	}
	return any;
}

static bool is_fatal(LLVMValueRef function)
{
	struct map doomed = { 0 };
	return find_doomed(function, &doomed) && map_get(&doomed, LLVMGetEntryBasicBlock(function));
}

static void collect_functions(struct map *set, bool (*belongs)(LLVMValueRef function))
{
	for (bool grew = true; grew;) {
		grew = false;
		ir_for_each_function (function, unit.module) {
			if (!map_get(set, function) && belongs(function)) {
				map_set(set, function, function);
				grew = true;
			}
		}
	}
}

static void allow_return(LLVMValueRef function)
{
	remove_attribute(function, LLVMAttributeFunctionIndex, "noreturn");
	for_each_use (use, function)
		if (callee_of(LLVMGetUser(use)) == function)
			remove_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "noreturn");
}

/* It is the callers of a fatal function that know where the other work-items go. */
static void return_after_trap(LLVMBasicBlockRef block)
{
	LLVMValueRef trap = LLVMGetFirstInstruction(block);
	while (trap && !calls_one_of(trap, &fatal))
		trap = LLVMGetNextInstruction(trap);
	if (!trap)
		return;
	while (LLVMGetLastInstruction(block) != trap)
		LLVMInstructionEraseFromParent(LLVMGetLastInstruction(block));
	build_at_end(block);
	LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function_of(trap)));
	LLVMBuildRet(unit.builder, result == unit.none ? NULL : LLVMConstNull(result));
}

/* Copies a doomed block and those after it, each as far as its trap, from where they go on to `after`. */
static LLVMBasicBlockRef copy_to_trap(LLVMBasicBlockRef block, LLVMBasicBlockRef after, struct map *copies)
{
	LLVMBasicBlockRef copy = map_get(copies, block);
	if (copy)
		return copy;
	copy = LLVMInsertBasicBlockInContext(unit.context, after, "");
	map_set(copies, block, copy);
	build_at_end(copy);
	for_each_instruction (instruction, block) {
		LLVMValueRef twin = build_copy(instruction);
		map_set(copies, instruction, twin);
		for (int i = 0; i < LLVMGetNumOperands(twin); i++) {
			LLVMValueRef operand = LLVMGetOperand(twin, i);
			if (LLVMIsAInstruction(operand) && map_get(copies, operand))
				LLVMSetOperand(twin, i, map_get(copies, operand));
		}
		if (calls_one_of(instruction, &fatal)) {
			LLVMBuildBr(unit.builder, after);
			return copy;
		}
	}
	LLVMValueRef end = LLVMGetBasicBlockTerminator(copy);
	for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
		LLVMSetSuccessor(end, i, copy_to_trap(LLVMGetSuccessor(end, i), after, copies));
	return copy;
}

/* The edge to the original stays as well, since it may be a loop's only way on. */
static void trap_on_edge(LLVMValueRef branch, unsigned edge, struct array *ways_on)
{
	LLVMBasicBlockRef original = LLVMGetSuccessor(branch, edge);
	LLVMBasicBlockRef after = LLVMInsertBasicBlockInContext(unit.context, original, "");
	build_at_end(after);
	LLVMValueRef unknown = build_assembly(unit.i32, "", "=s", true, NULL, 0);
	LLVMValueRef choice = LLVMBuildSwitch(unit.builder, unknown, original, ways_on->count);
	array_for_each (LLVMBasicBlockRef, way, ways_on)
		LLVMAddCase(choice, const_i32(way_index), way);
	LLVMSetSuccessor(branch, edge, copy_to_trap(original, after, &(struct map){ 0 }));
}

static void trap_before_going_on(LLVMValueRef branch, const struct map *doomed)
{
	struct array ways_on = { 0 };
	for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
		if (!map_get(doomed, LLVMGetSuccessor(branch, i)))
			array_push(&ways_on, LLVMGetSuccessor(branch, i));
	for (unsigned i = 0; ways_on.count && i < LLVMGetNumSuccessors(branch); i++)
		if (map_get(doomed, LLVMGetSuccessor(branch, i)))
			trap_on_edge(branch, i, &ways_on);
}

static bool hasten_traps(LLVMValueRef function)
{
	if (!find_doomed(function, &(struct map){ 0 }))
		return true;
	/* With no phis, and no value but a variable used beyond its block, edges can come and go freely. */
	if (!run_function_passes(function, "reg2mem"))
		return false;
	if (map_get(&fatal, function)) {
		allow_return(function);
		for_each_block (block, function)
			return_after_trap(block);
		return true;
	}
	struct map doomed = { 0 };
	struct array branches = { 0 };
	find_doomed(function, &doomed);
	for_each_block (block, function)
		if (!map_get(&doomed, block))
			array_push(&branches, LLVMGetBasicBlockTerminator(block));
	array_for_each (LLVMValueRef, branch, &branches)
		trap_before_going_on(branch, &doomed);
	return true;
}

bool lower_traps(const struct apu *apu)
{
	LLVMValueRef intrinsic = LLVMGetNamedFunction(unit.module, "llvm.trap");
	if (!intrinsic)
		return true;
	LLVMValueRef trap = define_trap(apu);
	LLVMReplaceAllUsesWith(intrinsic, trap);
	allow_return(trap);
	map_set(&fatal, trap, trap);
	collect_functions(&endless, may_be_endless);
	collect_functions(&fatal, is_fatal);
	ir_for_each_function (function, unit.module)
		if (!hasten_traps(function))
			return false;
	return true;
}
