/* Loads, stores and atomic updates for many lanes. No inactive lane may fault or write. */
#include <stdlib.h>
#include <string.h>

#include "compiler/host/kernel/cpu.h"
#include "compiler/host/vector/widener.h"
#include "util/config.h"

/* A strided load reads at most this many times what it needs. */
#define MAX_OVERREAD 4

static int64_t bytes_of(LLVMTypeRef type)
{
	return size_of(element_type(type)) * element_count(type);
}

enum access_pattern access_pattern(const struct divergence *divergence, LLVMValueRef access)
{
	struct shape shape = shape_of(divergence, accessed_pointer(access));
	LLVMTypeRef type = accessed_type(access);
	int64_t distance = llabs(shape.stride);
	if (shape.kind == SHAPE_VARYING)
		return ACCESS_SCATTERED;
	if (distance == 0)
		return ACCESS_SHARED;
	if (distance == bytes_of(type))
		return ACCESS_ADJACENT;
	bool is_dense = distance % size_of(element_type(type)) == 0 && distance <= MAX_OVERREAD * bytes_of(type);
	return LLVMIsALoadInst(access) && is_dense ? ACCESS_STRIDED : ACCESS_SCATTERED;
}

static bool has_word_elements(LLVMTypeRef type)
{
	return size_of(element_type(type)) >= sizeof(int32_t);
}

static bool has_masked_moves(LLVMTypeRef type)
{
	return cpu.x86_64_level >= 4 || (cpu.x86_64_level == 3 && has_word_elements(type));
}

/* llvm.masked.<operation>. `value` is what is stored, or what inactive lanes load. */
static LLVMValueRef build_masked(const char *operation, bool stores, LLVMValueRef value, LLVMValueRef pointer,
                                 LLVMValueRef mask)
{
	const char *name = text_format("llvm.masked.%s", operation);
	LLVMTypeRef overloads[] = { LLVMTypeOf(value), LLVMTypeOf(pointer) };
	LLVMValueRef function =
	        LLVMGetIntrinsicDeclaration(unit.module, LLVMLookupIntrinsicID(name, strlen(name)), overloads, 2);
	struct array arguments = { 0 };
	if (stores)
		array_push(&arguments, value);
	array_push(&arguments, pointer);
	if (TANDEM_LLVM_VERSION < 22)
		array_push(&arguments, const_i32(1)); /* the alignment */
	array_push(&arguments, mask);
	if (!stores)
		array_push(&arguments, value);
	LLVMValueRef call = build_call(function, (LLVMValueRef *)arguments.items);
	return stores ? NULL : call;
}

/* Loads a `type`, or stores `value`, with what is known of the aliasing of `access`. */
static LLVMValueRef build_move(LLVMValueRef access, LLVMTypeRef type, LLVMValueRef value, LLVMValueRef pointer)
{
	LLVMValueRef move =
	        value ? LLVMBuildStore(unit.builder, value, pointer) : LLVMBuildLoad2(unit.builder, type, pointer, "");
	LLVMSetAlignment(move, 1);
	LLVMSetMetadata(move, metadata_kind("tbaa"), LLVMGetMetadata(access, metadata_kind("tbaa")));
	return value ? NULL : move;
}

static LLVMValueRef stored_vector(const struct widener *widener, LLVMValueRef access)
{
	return LLVMIsAStoreInst(access) ? vector_of(widener, LLVMGetOperand(access, 0)) : NULL;
}

/* The memory from the lowest lane's address to the end of the highest one's value. */
struct window {
	LLVMValueRef start;
	LLVMTypeRef type;
	int *places; /* in the window, of each element of the lanes' vector */
	unsigned count;
};

static struct window window_of(const struct widener *widener, LLVMValueRef access)
{
	LLVMValueRef pointer = accessed_pointer(access);
	LLVMTypeRef type = accessed_type(access);
	int64_t stride = shape_of(widener->divergence, pointer).stride;
	int step = stride / (int64_t)size_of(element_type(type)), per_lane = element_count(type);
	int lowest_lane = stride < 0 ? widener->lanes - 1 : 0;
	struct window window = {
		.start = build_offset(scalar_of(widener, pointer), const_i64(stride * lowest_lane)),
		.type = LLVMVectorType(element_type(type), abs(step) * (widener->lanes - 1) + per_lane),
		.count = widener->lanes * per_lane,
	};
	window.places = scratch_new(int, window.count);
	for (int i = 0; i < (int)window.count; i++)
		window.places[i] = (i / per_lane - lowest_lane) * step + i % per_lane;
	return window;
}

/* Turns the lanes' order into the window's, or back. For adjacent lanes the two ways are the same. */
static LLVMValueRef reorder(const struct window *window, LLVMValueRef vector)
{
	return vector ? build_shuffle(vector, NULL, window->places, window->count) : NULL;
}

static LLVMValueRef access_window(struct widener *widener, LLVMValueRef access)
{
	struct window window = window_of(widener, access);
	LLVMValueRef value = reorder(&window, stored_vector(widener, access));
	return reorder(&window, build_move(access, window.type, value, window.start));
}

static LLVMValueRef access_window_masked(struct widener *widener, LLVMValueRef access)
{
	struct window window = window_of(widener, access);
	LLVMValueRef mask = reorder(&window, build_per_element(widener, widener->mask, accessed_type(access)));
	LLVMValueRef value = reorder(&window, stored_vector(widener, access));
	if (value)
		return build_masked("store", true, value, window.start, mask);
	return reorder(&window, build_masked("load", false, LLVMGetPoison(window.type), window.start, mask));
}

/* Of lanes that store to one address the last wins, as if they had run in turn. */
static LLVMValueRef access_shared(struct widener *widener, LLVMValueRef access)
{
	LLVMValueRef pointer = scalar_of(widener, accessed_pointer(access));
	if (LLVMIsALoadInst(access))
		return build_repeat(build_move(access, LLVMTypeOf(access), NULL, pointer), widener->lanes);
	LLVMValueRef lane = const_i64(widener->lanes - 1);
	if (widener->mask) {
		LLVMValueRef arguments[] = { build_mask_bits(widener, widener->mask), const_like(unit.i1, true) };
		LLVMValueRef above = build_intrinsic("llvm.ctlz", LLVMTypeOf(arguments[0]), arguments);
		lane = LLVMBuildSub(unit.builder, lane, LLVMBuildZExt(unit.builder, above, unit.i64, ""), "");
	}
	return build_move(access, NULL, lane_of(widener, LLVMGetOperand(access, 0), lane), pointer);
}

/* Inactive lanes use a spare variable, which is faster than a branch for each. */
static LLVMValueRef access_each_lane(struct widener *widener, LLVMValueRef access)
{
	LLVMTypeRef type = accessed_type(access);
	LLVMValueRef pointer = accessed_pointer(access);
	LLVMValueRef spare = LLVMBuildPointerCast(unit.builder, build_variable(type), LLVMTypeOf(pointer), "");
	LLVMValueRef addresses = LLVMBuildSelect(unit.builder, widener->mask, vector_of(widener, pointer),
	                                         build_repeat(spare, widener->lanes), "");
	LLVMValueRef result = LLVMIsALoadInst(access) ? LLVMGetPoison(wide_type(widener, type)) : NULL;
	for (unsigned i = 0; i < widener->lanes; i++) {
		LLVMValueRef lane = const_i64(i), address = LLVMBuildExtractElement(unit.builder, addresses, lane, "");
		if (result)
			result = build_with_lane(result, build_move(access, type, NULL, address), lane);
		else
			build_move(access, type, lane_of(widener, LLVMGetOperand(access, 0), lane), address);
	}
	return result;
}

static LLVMValueRef access_scattered(struct widener *widener, LLVMValueRef access)
{
	LLVMTypeRef type = accessed_type(access);
	LLVMValueRef pointer = accessed_pointer(access);
	bool has_instruction =
	        !is_vector(type) && has_word_elements(type) && cpu.x86_64_level >= (LLVMIsALoadInst(access) ? 3 : 4);
	if (!widener->mask && (!has_instruction || shape_of(widener->divergence, pointer).kind == SHAPE_LINEAR))
		return widen_lane_by_lane(widener, access);
	if (!has_instruction)
		return access_each_lane(widener, access);

	LLVMValueRef mask = widener->mask ? widener->mask : const_like(wide_type(widener, unit.i1), true);
	if (LLVMIsAStoreInst(access))
		return build_masked("scatter", true, stored_vector(widener, access), vector_of(widener, pointer), mask);
	return build_masked("gather", false, LLVMGetPoison(wide_type(widener, type)), vector_of(widener, pointer),
	                    mask);
}

typedef LLVMValueRef access_method(struct widener *widener, LLVMValueRef access);

/* `condition` is expected to hold, and NULL if it always does. */
static LLVMValueRef access_either(struct widener *widener, LLVMValueRef access, LLVMValueRef condition,
                                  access_method *usual, access_method *otherwise)
{
	if (!condition)
		return usual(widener, access);
	access_method *methods[] = { usual, otherwise };
	LLVMBasicBlockRef blocks[] = { new_block("usual"), new_block("otherwise") }, done = new_block("accessed");
	LLVMValueRef result = LLVMIsALoadInst(access) ? build_variable(wide_type(widener, LLVMTypeOf(access))) : NULL;
	build_likely_branch(condition, blocks[0], blocks[1]);
	for (unsigned i = 0; i < ARRAY_SIZE(methods); i++) {
		build_at_end(blocks[i]);
		LLVMValueRef value = methods[i](widener, access);
		if (result && value)
			LLVMBuildStore(unit.builder, value, result);
		LLVMBuildBr(unit.builder, done);
	}
	build_at_end(done);
	return result ? build_read(result) : NULL;
}

static LLVMValueRef all_active(const struct widener *widener)
{
	if (!widener->mask)
		return NULL;
	LLVMValueRef bits = build_mask_bits(widener, widener->mask);
	return LLVMBuildICmp(unit.builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}

/* AMD's cores take long over AVX2's masked stores. */
static LLVMValueRef access_adjacent_masked(struct widener *widener, LLVMValueRef access)
{
	if (LLVMIsAStoreInst(access) && cpu.x86_64_level < 4)
		return access_either(widener, access, all_active(widener), access_window, access_window_masked);
	return access_window_masked(widener, access);
}

LLVMValueRef widen_access(struct widener *widener, LLVMValueRef access)
{
	enum access_pattern pattern = access_pattern(widener->divergence, access);
	LLVMValueRef guard = guard_of(widener, accessed_pointer(access));
	if (pattern == ACCESS_SCATTERED)
		return access_scattered(widener, access);
	if (pattern == ACCESS_SHARED)
		return access_either(widener, access, guard, access_shared, widen_in_lane_loop);
	if (pattern == ACCESS_ADJACENT && widener->mask && has_masked_moves(accessed_type(access)))
		return access_either(widener, access, guard, access_adjacent_masked, widen_in_lane_loop);
	return access_either(widener, access, build_both(guard, all_active(widener)), access_window,
	                     widen_in_lane_loop);
}

/* Each lane's value plus those of the lanes before it. */
static LLVMValueRef running_sums(const struct widener *widener, LLVMValueRef values)
{
	int lanes = widener->lanes, *picks = scratch_new(int, lanes);
	for (int distance = 1; distance < lanes; distance *= 2) {
		for (int lane = 0; lane < lanes; lane++)
			picks[lane] = lane >= distance ? lane - distance : lanes;
		LLVMValueRef earlier = build_shuffle(values, LLVMConstNull(LLVMTypeOf(values)), picks, lanes);
		values = LLVMBuildAdd(unit.builder, values, earlier, "");
	}
	return values;
}

bool is_shared_addition(const struct divergence *divergence, LLVMValueRef instruction)
{
	return LLVMIsAAtomicRMWInst(instruction) && LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpAdd &&
	       is_uniform(divergence, accessed_pointer(instruction));
}

/* Additions to one counter become one, as if nobody had come between the lanes. */
LLVMValueRef widen_atomic_update(struct widener *widener, LLVMValueRef update)
{
	if (!is_shared_addition(widener->divergence, update))
		return widen_lane_by_lane(widener, update);
	LLVMValueRef terms = vector_of(widener, LLVMGetOperand(update, 1));
	terms = build_blend(widener, widener->mask, LLVMTypeOf(update), terms, LLVMConstNull(LLVMTypeOf(terms)));
	LLVMValueRef sums = running_sums(widener, terms);
	LLVMValueRef operands[] = {
		scalar_of(widener, accessed_pointer(update)),
		LLVMBuildExtractElement(unit.builder, sums, const_i32(widener->lanes - 1), ""),
	};
	LLVMValueRef before = build_repeat(build_copy_with(update, operands), widener->lanes);
	return LLVMBuildAdd(unit.builder, before, LLVMBuildSub(unit.builder, sums, terms, ""), "");
}
