/* Control flow for many lanes, in the turns that divergence.h describes.
 *
 * The lanes that wait at a block, and the values of its phis, are kept in variables, which LLVM makes registers. */
#include "compiler/host/kernel/sub_groups.h"
#include "compiler/host/vector/widener.h"

struct turn {
	LLVMBasicBlockRef test; /* goes on to the body if the block has lanes, else to the next test */
	LLVMValueRef lanes;     /* a variable */
};

struct control {
	struct widener widener;
	struct turn *turns;
	struct map phi_variables; /* a struct form of variables */
};

void decline_unless(struct widener *widener, LLVMValueRef condition)
{
	if (!condition)
		return;
	LLVMBasicBlockRef holds = new_block("assumed");
	build_likely_branch(LLVMBuildFreeze(unit.builder, condition, ""), holds, widener->decline);
	build_at_end(holds);
}

static const struct form *phi_variables(struct control *control, LLVMValueRef phi)
{
	struct form *variables = map_get(&control->phi_variables, phi);
	if (variables)
		return variables;
	struct shape shape = shape_of(control->widener.divergence, phi);
	variables = scratch_new(struct form, 1);
	if (shape.kind != SHAPE_VARYING)
		variables->scalar = build_variable(LLVMTypeOf(phi));
	if (shape.is_guess)
		variables->guard = build_variable(unit.i1);
	if (shape.is_guess || shape.kind == SHAPE_VARYING)
		variables->vector = build_variable(wide_type(&control->widener, LLVMTypeOf(phi)));
	map_set(&control->phi_variables, phi, variables);
	return variables;
}

static struct form read_phi(struct control *control, LLVMValueRef phi)
{
	const struct form *variables = phi_variables(control, phi);
	return (struct form){
		.scalar = variables->scalar ? build_read(variables->scalar) : NULL,
		.guard = variables->guard ? build_read(variables->guard) : NULL,
		.vector = variables->vector ? build_read(variables->vector) : NULL,
	};
}

/* A guess about lanes that meet holds if those that come agree with those that wait. */
static void meet_guess(const struct widener *widener, const struct form *variables, struct form *coming,
                       LLVMValueRef mask, LLVMValueRef waiting)
{
	LLVMValueRef is_first = LLVMBuildIsNull(unit.builder, build_mask_bits(widener, waiting), "");
	LLVMValueRef is_empty = LLVMBuildIsNull(unit.builder, build_mask_bits(widener, mask), "");
	LLVMValueRef known = build_read(variables->scalar);
	LLVMValueRef agrees =
	        build_both(coming->guard, LLVMBuildICmp(unit.builder, LLVMIntEQ, known, coming->scalar, ""));
	LLVMValueRef holds = build_both(build_read(variables->guard), LLVMBuildOr(unit.builder, is_empty, agrees, ""));
	coming->guard = LLVMBuildSelect(unit.builder, is_first, coming->guard, holds, "");
	coming->scalar = LLVMBuildSelect(unit.builder, is_first, coming->scalar, known, "");
}

/* The lanes outside `only`, unless that is NULL, keep what they have. They are those in the variable `waiting`. */
static void write_phi(struct control *control, LLVMValueRef phi, LLVMValueRef value, LLVMValueRef only,
                      LLVMValueRef waiting)
{
	const struct widener *widener = &control->widener;
	const struct form *variables = phi_variables(control, phi);
	struct form form = { .scalar = scalar_of(widener, value), .guard = guard_of(widener, value) };
	if (variables->guard) {
		form.scalar = LLVMBuildFreeze(unit.builder, form.scalar, "");
		form.guard = form.guard ? form.guard : const_like(unit.i1, true);
		if (only)
			meet_guess(widener, variables, &form, only, build_read(waiting));
		LLVMBuildStore(unit.builder, form.guard, variables->guard);
	}
	if (variables->scalar)
		LLVMBuildStore(unit.builder, form.scalar, variables->scalar);
	if (variables->vector) {
		LLVMValueRef vector = build_blend(widener, only, LLVMTypeOf(phi), vector_of(widener, value),
		                                  build_read(variables->vector));
		LLVMBuildStore(unit.builder, vector, variables->vector);
	}
}

static void send_lanes(struct control *control, const struct cfg_block *from, const struct cfg_block *to,
                       LLVMValueRef mask)
{
	if (!to->llvm)
		return;
	LLVMValueRef lanes = control->turns[to->index].lanes;
	bool meets_others = may_wait_at(control->widener.divergence, from, to);
	for_each_phi (phi, to->llvm)
		write_phi(control, phi, incoming_value(phi, from->llvm), meets_others ? mask : NULL, lanes);
	if (!mask)
		mask = LLVMConstAllOnes(LLVMGetAllocatedType(lanes));
	LLVMBuildStore(unit.builder, meets_others ? LLVMBuildOr(unit.builder, build_read(lanes), mask, "") : mask,
	               lanes);
}

static void follow_edge(struct control *control, const struct cfg_block *from, struct cfg_block *to)
{
	send_lanes(control, from, to, control->widener.mask);
	const struct cfg_block *next = next_turn(control->widener.divergence, from, to);
	LLVMBuildBr(unit.builder, next == to ? control->widener.bodies[next->index] : control->turns[next->index].test);
}

static void widen_branch(struct control *control, const struct cfg_block *block)
{
	struct widener *widener = &control->widener;
	if (block->successors.count == 1) {
		follow_edge(control, block, block->successors.items[0]);
		return;
	}
	LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->llvm), condition = LLVMGetCondition(branch);
	struct cfg_block *taken = cfg_block_of(&widener->divergence->cfg, LLVMGetSuccessor(branch, 0));
	struct cfg_block *other = cfg_block_of(&widener->divergence->cfg, LLVMGetSuccessor(branch, 1));
	if (branch_diverges(widener->divergence, block)) {
		LLVMValueRef takes = vector_of(widener, condition);
		send_lanes(control, block, taken, build_both(widener->mask, takes));
		send_lanes(control, block, other, build_both(widener->mask, LLVMBuildNot(unit.builder, takes, "")));
		LLVMBuildBr(unit.builder, control->turns[next_turn(widener->divergence, block, NULL)->index].test);
		return;
	}
	LLVMBasicBlockRef to_taken = new_block("edge"), to_other = new_block("edge");
	LLVMBuildCondBr(unit.builder, scalar_of(widener, condition), to_taken, to_other);
	build_at_end(to_taken);
	follow_edge(control, block, taken);
	build_at_end(to_other);
	follow_edge(control, block, other);
}

static LLVMValueRef copy_once(const struct widener *widener, LLVMValueRef instruction)
{
	LLVMValueRef *operands = scratch_new(LLVMValueRef, LLVMGetNumOperands(instruction));
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		operands[i] = scalar_of(widener, LLVMGetOperand(instruction, i));
	return build_copy_with(instruction, operands);
}

static bool has_uniform_operands(const struct widener *widener, LLVMValueRef instruction)
{
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		if (!is_uniform(widener->divergence, LLVMGetOperand(instruction, i)))
			return false;
	return true;
}

static struct form widen_instruction(struct control *control, LLVMValueRef instruction)
{
	struct widener *widener = &control->widener;
	if (LLVMIsAPHINode(instruction))
		return read_phi(control, instruction);
	if (calls(instruction, LANES_PREFIX))
		return widen_across_lanes(widener, instruction);
	if (shape_of(widener->divergence, instruction).kind == SHAPE_VARYING)
		return widen_varying(widener, instruction);
	if (has_uniform_operands(widener, instruction))
		return (struct form){ .scalar = copy_once(widener, instruction) };
	if (LLVMIsAICmpInst(instruction))
		return (struct form){ .scalar = widen_assumed_comparison(widener, instruction) };
	return widen_linear(widener, instruction);
}

static void widen_block(struct control *control, const struct cfg_block *block)
{
	struct widener *widener = &control->widener;
	const struct turn *turn = &control->turns[block->index];
	const struct cfg_block *waiting = first_waiting(widener->divergence, block);
	build_at_end(turn->test);
	if (waiting) {
		LLVMValueRef has_lanes =
		        LLVMBuildIsNotNull(unit.builder, build_mask_bits(widener, build_read(turn->lanes)), "");
		LLVMBuildCondBr(unit.builder, has_lanes, widener->bodies[block->index],
		                control->turns[waiting->index].test);
	} else {
		LLVMBuildBr(unit.builder, widener->bodies[block->index]);
	}

	build_at_end(widener->bodies[block->index]);
	if (!block->llvm) {
		LLVMBuildRet(unit.builder, const_like(unit.i1, true));
		return;
	}
	widener->mask = waiting ? build_read(turn->lanes) : NULL;
	LLVMBuildStore(unit.builder, LLVMConstNull(LLVMGetAllocatedType(turn->lanes)), turn->lanes);
	for_each_instruction (instruction, block->llvm) {
		if (calls(instruction, "llvm.prefetch"))
			widen_prefetch(widener, instruction);
		else if (!LLVMIsATerminatorInst(instruction) && !is_mere_hint(instruction))
			set_form(widener, instruction, widen_instruction(control, instruction));
	}
	widen_branch(control, block);
}

LLVMValueRef widen_function(const struct divergence *divergence, LLVMValueRef source, const char *name)
{
	const struct cfg *cfg = &divergence->cfg;
	struct control control = {
		.widener = { .divergence = divergence,
		             .lanes = divergence->lanes,
		             .bodies = scratch_new(LLVMBasicBlockRef, cfg->count + 1) },
		.turns = scratch_new(struct turn, cfg->count + 1),
	};
	struct widener *widener = &control.widener;
	LLVMValueRef function = new_function_like(source, name, unit.i1);
	for (unsigned i = 0; i < LLVMCountParams(source); i++)
		set_form(widener, LLVMGetParam(source, i), (struct form){ .scalar = LLVMGetParam(function, i) });

	build_at_end(LLVMAppendBasicBlockInContext(unit.context, function, "entry"));
	LLVMTypeRef mask_type = wide_type(widener, unit.i1);
	for (unsigned i = 0; i <= cfg->count; i++) {
		control.turns[i] = (struct turn){ new_block("test"), build_variable(mask_type) };
		widener->bodies[i] = new_block("body");
		LLVMBuildStore(unit.builder, LLVMConstNull(mask_type), control.turns[i].lanes);
	}
	LLVMBuildBr(unit.builder, widener->bodies[0]);
	widener->decline = new_block("decline");
	build_at_end(widener->decline);
	LLVMBuildRet(unit.builder, const_like(unit.i1, false));

	for (unsigned i = 0; i <= cfg->count; i++)
		widen_block(&control, cfg->blocks[i]);
	return function;
}
