/* The gathers, ballots and picks of kernel/sub_groups.h, in vector code whose lanes are one sub-group. */
#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/sub_groups.h"
#include "compiler/host/vector/widener.h"

#define PERMUTE "llvm.x86.avx2.permd"
#define PERMUTED_WORDS 8
#define LEVEL_WITH_PERMUTE 3

static LLVMValueRef build_lanes_of(const struct widener *widener, LLVMValueRef value, LLVMValueRef of_inactive)
{
	LLVMValueRef all = LLVMBuildFreeze(unit.builder, vector_of(widener, value), "");
	return build_blend(widener, widener->mask, LLVMTypeOf(value), all, vector_of(widener, of_inactive));
}

/* Each register of the result takes from both of `words`. */
static LLVMValueRef permute_words(LLVMValueRef words, LLVMValueRef indices)
{
	LLVMValueRef halves[2];
	for (unsigned half = 0; half < 2; half++) {
		LLVMValueRef own = build_slice(indices, half * PERMUTED_WORDS, PERMUTED_WORDS), from[2];
		for (unsigned source = 0; source < 2; source++) {
			LLVMValueRef offered = build_slice(words, source * PERMUTED_WORDS, PERMUTED_WORDS);
			from[source] = build_intrinsic(PERMUTE, NULL, (LLVMValueRef[]){ offered, own });
		}
		LLVMValueRef is_low =
		        LLVMBuildICmp(unit.builder, LLVMIntSLT, own, const_like(LLVMTypeOf(own), PERMUTED_WORDS), "");
		halves[half] = LLVMBuildSelect(unit.builder, is_low, from[0], from[1], "");
	}
	return build_joined(halves, 2);
}

static LLVMValueRef permute(LLVMValueRef values, LLVMValueRef indices)
{
	LLVMTypeRef type = LLVMTypeOf(values);
	if (cpu.x86_64_level >= LEVEL_WITH_PERMUTE && size_of(element_type(type)) == sizeof(uint32_t)) {
		LLVMValueRef words = LLVMBuildBitCast(unit.builder, values, LLVMTypeOf(indices), "");
		return LLVMBuildBitCast(unit.builder, permute_words(words, indices), type, "");
	}
	LLVMValueRef result = LLVMGetPoison(type);
	for (unsigned lane = 0; lane < element_count(type); lane++) {
		LLVMValueRef index = LLVMBuildExtractElement(unit.builder, indices, const_i32(lane), "");
		result = build_with_lane(result, LLVMBuildExtractElement(unit.builder, values, index, ""),
		                         const_i64(lane));
	}
	return result;
}

static LLVMValueRef wrap_index(const struct widener *widener, LLVMValueRef index)
{
	return LLVMBuildAnd(unit.builder, LLVMBuildFreeze(unit.builder, index, ""),
	                    const_like(LLVMTypeOf(index), widener->lanes - 1), "");
}

static struct form widen_pick(const struct widener *widener, LLVMValueRef pick)
{
	LLVMValueRef values = lane_of(widener, LLVMGetOperand(pick, 0), const_i64(0)), index = LLVMGetOperand(pick, 1);
	if (is_uniform(widener->divergence, pick)) {
		index = wrap_index(widener, scalar_of(widener, index));
		return (struct form){ .scalar = LLVMBuildExtractElement(unit.builder, values, index, "") };
	}
	if (index == LLVMGetParam(function_of(pick), ITEM_LANE))
		return (struct form){ .vector = values };
	return (struct form){ .vector = permute(values, wrap_index(widener, vector_of(widener, index))) };
}

struct form widen_across_lanes(const struct widener *widener, LLVMValueRef call)
{
	if (calls(call, LANES_PICK))
		return widen_pick(widener, call);
	LLVMValueRef value = LLVMGetOperand(call, 0);
	if (calls(call, LANES_GATHER))
		return (struct form){ .scalar = build_lanes_of(widener, value, LLVMGetOperand(call, 1)) };
	return (struct form){ .scalar = build_mask_bits(widener,
		                                        build_lanes_of(widener, value, const_like(unit.i1, false))) };
}
