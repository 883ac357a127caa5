#include "compiler/host/kernel/addresses.h"

#include "compiler/host/kernel/loops.h"

#define MAX_DEPTH 12
#define ADDRESS_BITS 64

/* What operand `index` of a getelementptr is multiplied by. For a member of a structure it is 0, and `member_offset`
 * says where that lies. */
static uint64_t index_factor(LLVMValueRef address, int index, uint64_t *member_offset)
{
	LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
	*member_offset = 0;
	for (int i = 2; i <= index; i++) {
		if (!is_kind(type, LLVMStructTypeKind)) {
			type = LLVMGetElementType(type);
			continue;
		}
		unsigned member = LLVMConstIntGetZExtValue(LLVMGetOperand(address, i));
		if (i == index) {
			*member_offset = LLVMOffsetOfElement(unit.layout, type, member);
			return 0;
		}
		type = LLVMStructGetTypeAtIndex(type, member);
	}
	return size_of(type);
}

static void add_term(struct address *address, struct term term)
{
	for (unsigned i = 0; i < MIN(address->term_count, MAX_ADDRESS_TERMS); i++) {
		if (address->terms[i].value == term.value && address->terms[i].extension == term.extension) {
			address->terms[i].factor += term.factor;
			return;
		}
	}
	if (address->term_count++ < MAX_ADDRESS_TERMS)
		address->terms[address->term_count - 1] = term;
}

static uint64_t constant_of(LLVMValueRef value, enum extension extension)
{
	return extension == ZERO_EXTENDED ? LLVMConstIntGetZExtValue(value) : (uint64_t)LLVMConstIntGetSExtValue(value);
}

/* The operation, if it gives the same whether its operands are extended or its result is. */
static LLVMOpcode exact_opcode(struct term term)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(term.value);
	if (opcode == LLVMOr)
		return LLVMGetIsDisjoint(term.value) ? LLVMAdd : 0;
	if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul && opcode != LLVMShl)
		return 0;
	bool may_wrap = term.extension == SIGN_EXTENDED ? !LLVMGetNSW(term.value) : !LLVMGetNUW(term.value);
	return term.extension != NOT_EXTENDED && may_wrap ? 0 : opcode;
}

static void add_integer(struct address *address, struct term term, unsigned depth)
{
	if (LLVMIsAConstantInt(term.value)) {
		address->offset = (int64_t)(address->offset + term.factor * constant_of(term.value, term.extension));
		return;
	}
	bool is_extension = LLVMIsASExtInst(term.value) || LLVMIsAZExtInst(term.value);
	LLVMOpcode opcode = depth < MAX_DEPTH ? exact_opcode(term) : 0;
	LLVMValueRef right = opcode ? LLVMGetOperand(term.value, 1) : NULL;
	if (is_extension && term.extension == NOT_EXTENDED) {
		term.extension = LLVMIsASExtInst(term.value) ? SIGN_EXTENDED : ZERO_EXTENDED;
	} else if (opcode == LLVMAdd || opcode == LLVMSub) {
		add_integer(address,
		            (struct term){ right, term.extension, opcode == LLVMAdd ? term.factor : -term.factor },
		            depth + 1);
	} else if (opcode && LLVMIsAConstantInt(right)) {
		uint64_t constant = constant_of(right, term.extension);
		term.factor *= opcode == LLVMMul ? constant : UINT64_C(1) << constant % ADDRESS_BITS;
	} else {
		add_term(address, term);
		return;
	}
	term.value = LLVMGetOperand(term.value, 0);
	add_integer(address, term, depth + 1);
}

struct address address_of(LLVMValueRef pointer)
{
	struct address address = { 0 };
	for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0)) {
		for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
			uint64_t member_offset;
			struct term term = { LLVMGetOperand(pointer, i), NOT_EXTENDED,
				             index_factor(pointer, i, &member_offset) };
			if (size_of(LLVMTypeOf(term.value)) < sizeof(int64_t))
				term.extension = SIGN_EXTENDED;
			address.offset = (int64_t)(address.offset + member_offset);
			add_integer(&address, term, 0);
		}
	}
	add_term(&address, (struct term){ pointer, NOT_EXTENDED, 1 });
	return address;
}

bool differ_only_in_offset(const struct address *a, const struct address *b)
{
	if (a->term_count != b->term_count || a->term_count > MAX_ADDRESS_TERMS)
		return false;
	struct address difference = *a;
	for (unsigned i = 0; i < b->term_count; i++)
		add_term(&difference, (struct term){ b->terms[i].value, b->terms[i].extension, -b->terms[i].factor });
	for (unsigned i = 0; i < a->term_count; i++)
		if (difference.terms[i].factor)
			return false;
	return difference.term_count == a->term_count;
}

static bool is_invariant(const struct stepping *stepping, LLVMValueRef value)
{
	return is_loop_invariant(stepping->cfg, stepping->loop, value);
}

static LLVMValueRef as_step(const struct stepping *stepping, LLVMValueRef invariant)
{
	return stepping->builds || LLVMIsAConstantInt(invariant)
	               ? LLVMBuildIntCast2(unit.builder, invariant, unit.i64, true, "")
	               : LLVMGetPoison(unit.i64);
}

static LLVMValueRef combine(LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
	return a && b ? LLVMBuildBinOp(unit.builder, opcode, a, b, "") : NULL;
}

static LLVMValueRef step_of_phi(const struct stepping *stepping, LLVMValueRef phi, enum extension extension)
{
	if (LLVMGetInstructionParent(phi) != stepping->loop->llvm)
		return NULL;
	LLVMValueRef next = incoming_value(phi, loop_latch(stepping->loop)->llvm);
	LLVMOpcode opcode = LLVMIsAGetElementPtrInst(next)
	                            ? LLVMGetElementPtr
	                            : exact_opcode((struct term){ .value = next, .extension = extension });
	if ((opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMGetElementPtr) || LLVMGetNumOperands(next) != 2)
		return NULL;
	unsigned place = opcode == LLVMAdd && LLVMGetOperand(next, 1) == phi;
	if (LLVMGetOperand(next, place) != phi || !is_invariant(stepping, LLVMGetOperand(next, !place)))
		return NULL;
	int64_t factor = opcode == LLVMGetElementPtr ? (int64_t)size_of(LLVMGetGEPSourceElementType(next))
	                                             : (opcode == LLVMSub ? -1 : 1);
	return combine(LLVMMul, as_step(stepping, LLVMGetOperand(next, !place)), const_i64(factor));
}

static LLVMValueRef find_step(struct stepping *stepping, LLVMValueRef value, enum extension extension, unsigned depth)
{
	if (is_invariant(stepping, value))
		return const_i64(0);
	if (depth++ > MAX_DEPTH || is_vector(LLVMTypeOf(value)))
		return NULL;
	if (LLVMIsAPHINode(value))
		return step_of_phi(stepping, value, extension);
	LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
	if (opcode == LLVMSExt || opcode == LLVMZExt) {
		array_push(&stepping->extensions, value);
		if (stepping->must_hold && opcode == LLVMZExt && !LLVMGetNNeg(value))
			return NULL;
		extension = stepping->must_hold ? SIGN_EXTENDED : NOT_EXTENDED;
	} else if (opcode != LLVMGetElementPtr && (opcode != LLVMTrunc || stepping->must_hold)) {
		opcode = exact_opcode((struct term){ .value = value, .extension = extension });
	}
	if (!opcode)
		return NULL;

	unsigned place = opcode == LLVMMul && is_invariant(stepping, LLVMGetOperand(value, 0));
	LLVMValueRef step = find_step(stepping, LLVMGetOperand(value, place), extension, depth);
	for (int i = 1; opcode == LLVMGetElementPtr && i < LLVMGetNumOperands(value); i++) {
		LLVMValueRef index = LLVMGetOperand(value, i);
		if (is_invariant(stepping, index))
			continue;
		LLVMValueRef index_step =
		        LLVMTypeOf(index) == unit.i64 ? find_step(stepping, index, extension, depth) : NULL;
		step = combine(LLVMAdd, step,
		               combine(LLVMMul, index_step, const_i64(index_factor(value, i, &(uint64_t){ 0 }))));
	}
	if (opcode == LLVMAdd || opcode == LLVMSub)
		return combine(opcode, step, find_step(stepping, LLVMGetOperand(value, 1), extension, depth));
	if (opcode != LLVMMul && opcode != LLVMShl)
		return step;
	LLVMValueRef other = LLVMGetOperand(value, !place);
	return is_invariant(stepping, other) ? combine(opcode, step, as_step(stepping, other)) : NULL;
}

LLVMValueRef step_of(struct stepping *stepping, LLVMValueRef value)
{
	return find_step(stepping, value, NOT_EXTENDED, 0);
}
