#include "compiler/host/vector/neighbours.h"

#include "compiler/host/kernel/address_spaces.h"
#include "compiler/host/kernel/addresses.h"
#include "compiler/host/vector/widener.h"

#define MERGED_BYTES 16
/* How many accesses apart two may stand. */
#define MAX_DISTANCE 48

struct access {
	LLVMValueRef instruction; /* NULL once it is merged */
	struct address address;
	int64_t bytes;
	bool is_plain, is_store, is_candidate;
};

static struct access *describe(const struct divergence *divergence, LLVMValueRef instruction)
{
	struct access *access = scratch_new(struct access, 1);
	access->instruction = instruction;
	access->is_plain = is_plain_access(instruction);
	if (!access->is_plain)
		return access;
	LLVMTypeRef type = accessed_type(instruction);
	enum access_pattern pattern = access_pattern(divergence, instruction);
	access->address = address_of(accessed_pointer(instruction));
	access->bytes = bytes_of(type);
	access->is_store = LLVMIsAStoreInst(instruction);
	access->is_candidate = (pattern == ACCESS_STRIDED || pattern == ACCESS_SCATTERED) &&
	                       access->bytes < MERGED_BYTES && !is_kind(element_type(type), LLVMPointerTypeKind);
	return access;
}

static bool conflicts_with_any(const struct access *access, const struct array *others)
{
	array_for_each (const struct access *, other, others)
		if ((access->is_store || other->is_store) &&
		    access->address.offset < other->address.offset + other->bytes &&
		    other->address.offset < access->address.offset + access->bytes)
			return true;
	return false;
}

/* Those from number `start` on that differ from it only in their offsets, as far as its kind may be moved among them.
 */
static struct array find_relatives(const struct array *accesses, unsigned start)
{
	const struct access *first = accesses->items[start];
	struct array relatives = { 0 };
	for (unsigned i = start; i < MIN(accesses->count, start + MAX_DISTANCE); i++) {
		struct access *access = accesses->items[i];
		if (!access->instruction)
			continue;
		if (!access->is_plain)
			break;
		if (differ_only_in_offset(&first->address, &access->address)) {
			if (conflicts_with_any(access, &relatives))
				break;
			array_push(&relatives, access);
		} else if ((first->is_store || access->is_store) &&
		           !are_apart(accessed_pointer(first->instruction), accessed_pointer(access->instruction))) {
			break;
		}
	}
	return relatives;
}

static LLVMTypeRef element_type_of(const struct access *access)
{
	return element_type(accessed_type(access->instruction));
}

/* The accesses that become one, from `start` up to `end`. */
struct run {
	struct array members;
	int64_t start, end;
};

static struct run find_run(const struct array *relatives)
{
	struct access *first = relatives->items[0];
	struct run run = { .start = first->address.offset, .end = first->address.offset + first->bytes };
	array_push(&run.members, first);
	for (unsigned count = 0; count != run.members.count;) {
		count = run.members.count;
		array_for_each (struct access *, access, relatives) {
			int64_t start = access->address.offset, end = start + access->bytes;
			if (!access->is_candidate || access->is_store != first->is_store ||
			    (start != run.end && end != run.start) ||
			    size_of(element_type_of(access)) != size_of(element_type_of(first)) ||
			    run.end - run.start + access->bytes > MERGED_BYTES)
				continue;
			run.start = MIN(run.start, start);
			run.end = MAX(run.end, end);
			array_push(&run.members, access);
		}
	}
	return run;
}

static LLVMValueRef build_part(LLVMValueRef whole, unsigned first, LLVMTypeRef type)
{
	LLVMValueRef part = is_vector(type) ? LLVMGetPoison(type) : NULL;
	for (unsigned i = 0; i < element_count(type); i++) {
		LLVMValueRef element = LLVMBuildExtractElement(unit.builder, whole, const_i32(first + i), "");
		element = LLVMBuildBitCast(unit.builder, element, element_type(type), "");
		part = part ? LLVMBuildInsertElement(unit.builder, part, element, const_i32(i), "") : element;
	}
	return part;
}

static LLVMValueRef build_with_part(LLVMValueRef whole, unsigned first, LLVMValueRef part)
{
	for (unsigned i = 0; i < element_count(LLVMTypeOf(part)); i++) {
		LLVMValueRef element = is_vector(LLVMTypeOf(part))
		                               ? LLVMBuildExtractElement(unit.builder, part, const_i32(i), "")
		                               : part;
		element = LLVMBuildBitCast(unit.builder, element, element_type(LLVMTypeOf(whole)), "");
		whole = LLVMBuildInsertElement(unit.builder, whole, element, const_i32(first + i), "");
	}
	return whole;
}

/* Loads move up to the first of them, and stores down to the last. That one's record then stands for all. */
static void merge(const struct run *run, const struct array *relatives)
{
	struct access *anchor = run->members.items[0];
	array_for_each (struct access *, access, relatives)
		array_for_each (struct access *, member, &run->members)
			if (member == access && anchor->is_store)
				anchor = access;
	int64_t element_bytes = size_of(element_type_of(anchor));
	LLVMTypeRef type = LLVMVectorType(element_type_of(anchor), (run->end - run->start) / element_bytes);
	build_before(anchor->instruction);
	LLVMValueRef pointer =
	        build_offset(accessed_pointer(anchor->instruction), const_i64(run->start - anchor->address.offset));
	LLVMValueRef whole = anchor->is_store ? LLVMGetPoison(type) : LLVMBuildLoad2(unit.builder, type, pointer, "");
	array_for_each (struct access *, member, &run->members) {
		unsigned first = (member->address.offset - run->start) / element_bytes;
		if (anchor->is_store)
			whole = build_with_part(whole, first, LLVMGetOperand(member->instruction, 0));
		else
			LLVMReplaceAllUsesWith(member->instruction,
			                       build_part(whole, first, LLVMTypeOf(member->instruction)));
	}
	LLVMValueRef merged = anchor->is_store ? LLVMBuildStore(unit.builder, whole, pointer) : whole;
	LLVMSetAlignment(merged, 1);
	array_for_each (struct access *, member, &run->members) {
		LLVMInstructionEraseFromParent(member->instruction);
		member->instruction = NULL;
	}
	anchor->instruction = merged;
	anchor->address.offset = run->start;
	anchor->bytes = run->end - run->start;
	anchor->is_candidate = false;
}

static bool merge_in_block(const struct array *accesses)
{
	bool changed = false;
	array_for_each (struct access *, access, accesses) {
		if (!access->instruction || !access->is_candidate)
			continue;
		struct array relatives = find_relatives(accesses, access_index);
		struct run run = relatives.count > 1 ? find_run(&relatives) : (struct run){ 0 };
		if (run.members.count > 1)
			merge(&run, &relatives);
		changed |= run.members.count > 1;
	}
	return changed;
}

/* All are described before any is merged, since the analysis knows nothing of new instructions. */
bool merge_neighbouring_accesses(const struct divergence *divergence)
{
	const struct cfg *cfg = &divergence->cfg;
	struct array *accesses = scratch_new(struct array, cfg->count);
	for (unsigned i = 0; i < cfg->count; i++)
		for_each_instruction (instruction, cfg->blocks[i]->llvm)
			if (touches_memory(instruction))
				array_push(&accesses[i], describe(divergence, instruction));
	bool changed = false;
	for (unsigned i = 0; i < cfg->count; i++)
		changed |= merge_in_block(&accesses[i]);
	return changed;
}
