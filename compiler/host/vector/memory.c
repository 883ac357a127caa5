/* Loads and stores for many lanes. No inactive lane may fault or write. */
#include <stdlib.h>
#include <string.h>

#include "compiler/host/kernel/address_spaces.h"
#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/kernel.h"
#include "compiler/host/vector/widener.h"
#include "util/config.h"

/* A strided load reads at most this many times what it needs. */
#define MAX_OVERREAD 4
#define MAX_STRIDE_OF_VECTORS 16
#define SMALLEST_PAGE_BYTES 4096
#define MAX_GUESS_DEPTH 8

int64_t bytes_of(LLVMTypeRef type)
{
	return size_of(element_type(type)) * element_count(type);
}

bool touches_memory(LLVMValueRef instruction)
{
	if (LLVMIsACallInst(instruction))
		return !is_pure_call(instruction) && !is_mere_hint(instruction);
	return accessed_pointer(instruction) || LLVMIsAFenceInst(instruction);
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
	if (distance == bytes_of(type)) /* LLVM would reverse vectors of three element by element */
		return shape.stride > 0 || is_power_of_two(distance) ? ACCESS_ADJACENT : ACCESS_SCATTERED;
	bool is_dense = distance % size_of(element_type(type)) == 0 && distance <= MAX_OVERREAD * bytes_of(type) &&
	                (!is_vector(type) || distance < MAX_STRIDE_OF_VECTORS);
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

/* As two whole vectors that overlap. LLVM would load a vector of an odd length in ever smaller pieces. */
static LLVMValueRef load_odd_window(struct window *window, LLVMValueRef load)
{
	unsigned length = element_count(window->type), half = 1;
	while (2 * half < length)
		half *= 2;
	LLVMTypeRef type = LLVMVectorType(element_type(window->type), half);
	LLVMValueRef second = build_offset(window->start, const_i64(bytes_of(window->type) - bytes_of(type)));
	for (unsigned i = 0; i < window->count; i++)
		window->places[i] += window->places[i] < (int)half ? 0 : (int)(2 * half - length);
	LLVMValueRef halves[] = { build_move(load, type, NULL, window->start), build_move(load, type, NULL, second) };
	return build_shuffle(halves[0], halves[1], window->places, window->count);
}

static LLVMValueRef access_window(struct widener *widener, LLVMValueRef access)
{
	struct window window = window_of(widener, access);
	if (LLVMIsALoadInst(access) && element_count(window.type) % widener->lanes)
		return load_odd_window(&window, access);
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

/* Inactive lanes write back what is there, perhaps as another type, so nothing is said of its aliasing. */
static LLVMValueRef store_window_blended(struct widener *widener, LLVMValueRef store)
{
	struct window window = window_of(widener, store);
	LLVMValueRef mask = reorder(&window, build_per_element(widener, widener->mask, accessed_type(store)));
	LLVMValueRef old = build_load(window.type, window.start);
	LLVMValueRef blend = LLVMBuildSelect(unit.builder, mask, reorder(&window, stored_vector(widener, store)),
	                                     LLVMBuildFreeze(unit.builder, old, ""), "");
	LLVMSetAlignment(LLVMBuildStore(unit.builder, blend, window.start), 1);
	return NULL;
}

/* Of lanes that store to one address the last wins, as if they had run in turn. */
static LLVMValueRef access_shared(struct widener *widener, LLVMValueRef access)
{
	LLVMValueRef pointer = scalar_of(widener, accessed_pointer(access));
	if (LLVMIsALoadInst(access))
		return build_repeat(build_move(access, LLVMTypeOf(access), NULL, pointer), widener->lanes);
	return build_move(access, NULL, lane_of(widener, LLVMGetOperand(access, 0), build_last_active(widener)),
	                  pointer);
}

/* Inactive lanes use a spare variable, which is faster than a branch for each. */
static LLVMValueRef *lane_addresses(struct widener *widener, LLVMValueRef pointer, LLVMTypeRef type)
{
	LLVMValueRef *addresses = scratch_new(LLVMValueRef, widener->lanes), all = NULL;
	if (widener->mask) {
		LLVMValueRef spare = LLVMBuildPointerCast(unit.builder, build_variable(type), LLVMTypeOf(pointer), "");
		all = LLVMBuildSelect(unit.builder, widener->mask, vector_of(widener, pointer),
		                      build_repeat(spare, widener->lanes), "");
	}
	for (unsigned i = 0; i < widener->lanes; i++)
		addresses[i] = all ? LLVMBuildExtractElement(unit.builder, all, const_i64(i), "")
		                   : lane_of(widener, pointer, const_i64(i));
	return addresses;
}

LLVMValueRef load_each_lane(struct widener *widener, LLVMValueRef pointer, LLVMTypeRef type)
{
	LLVMValueRef *values = lane_addresses(widener, pointer, type);
	for (unsigned i = 0; i < widener->lanes; i++)
		values[i] = build_load(type, values[i]);
	return build_from_lanes(widener, values);
}

static LLVMValueRef access_each_lane(struct widener *widener, LLVMValueRef access)
{
	LLVMTypeRef type = accessed_type(access);
	if (LLVMIsALoadInst(access))
		return load_each_lane(widener, accessed_pointer(access), type);
	LLVMValueRef *addresses = lane_addresses(widener, accessed_pointer(access), type);
	for (unsigned i = 0; i < widener->lanes; i++)
		build_move(access, type, lane_of(widener, LLVMGetOperand(access, 0), const_i64(i)), addresses[i]);
	return NULL;
}

static bool has_gather_or_scatter(LLVMValueRef access)
{
	LLVMTypeRef type = accessed_type(access);
	return !is_vector(type) && has_word_elements(type) && cpu.x86_64_level >= (LLVMIsALoadInst(access) ? 3 : 4);
}

static LLVMValueRef gather_or_scatter(struct widener *widener, LLVMValueRef access)
{
	LLVMValueRef pointers = vector_of(widener, accessed_pointer(access));
	LLVMValueRef mask = widener->mask ? widener->mask : const_like(wide_type(widener, unit.i1), true);
	if (LLVMIsAStoreInst(access))
		return build_masked("scatter", true, stored_vector(widener, access), pointers, mask);
	return build_masked("gather", false, LLVMGetPoison(wide_type(widener, LLVMTypeOf(access))), pointers, mask);
}

static LLVMValueRef access_scattered(struct widener *widener, LLVMValueRef access)
{
	bool is_linear = shape_of(widener->divergence, accessed_pointer(access)).kind == SHAPE_LINEAR;
	bool has_instruction = has_gather_or_scatter(access) && (widener->mask || !is_linear);
	return has_instruction ? gather_or_scatter(widener, access) : access_each_lane(widener, access);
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

/* Not by a difference, which LLVM 22's InstCombine gets wrong for vectors of pointers with a common base. */
LLVMValueRef build_ends_by(LLVMValueRef start, int64_t bytes, LLVMValueRef limit)
{
	return LLVMBuildICmp(unit.builder, LLVMIntSLE,
	                     LLVMBuildAdd(unit.builder, start, const_like(LLVMTypeOf(start), bytes), ""), limit, "");
}

LLVMValueRef build_fits_page(LLVMValueRef pointers, uint64_t bytes)
{
	LLVMTypeRef type = with_element(LLVMTypeOf(pointers), unit.i64);
	LLVMValueRef offsets = LLVMBuildAnd(unit.builder, LLVMBuildPtrToInt(unit.builder, pointers, type, ""),
	                                    const_like(type, SMALLEST_PAGE_BYTES - 1), "");
	return LLVMBuildICmp(unit.builder, LLVMIntSLE, offsets, const_like(type, SMALLEST_PAGE_BYTES - (int64_t)bytes),
	                     "");
}

/* Some lane is active, so a window within one page cannot fault. */
static LLVMValueRef is_window_mapped(const struct widener *widener, LLVMValueRef access)
{
	struct window window = window_of(widener, access);
	return LLVMBuildOr(unit.builder, build_fits_page(window.start, bytes_of(window.type)), all_active(widener), "");
}

static bool all_origins_are(LLVMValueRef access, LLVMValueRef (*is_of_kind)(LLVMValueRef origin))
{
	struct array origins = pointer_origins(accessed_pointer(access), false);
	array_for_each (LLVMValueRef, origin, &origins)
		if (!is_of_kind(origin))
			return false;
	return true;
}

bool may_read_beyond(LLVMValueRef load)
{
	return all_origins_are(load, LLVMIsAArgument);
}

/* Whether no other thread can write beside it, and no `restrict` says that this one does not. */
static bool may_write_beyond(LLVMValueRef store)
{
	LLVMValueRef parameter = parameter_behind(accessed_pointer(store));
	if (!parameter)
		return false;
	return parameter_number(parameter) == ITEM_GROUP_SEGMENT ||
	       parameter_number(parameter) == ITEM_PRIVATE_SEGMENT ||
	       (LLVMGetPointerAddressSpace(LLVMTypeOf(parameter)) == LOCAL_ADDRESS_SPACE && !is_restricted(parameter));
}

/* The lanes' copies of a variable lie in one block, in their order. So if an active lane is within its own, then all
 * the adjacent addresses that rise from lane to lane are within the block. */
static bool is_in_copies_of_variable(const struct divergence *divergence, LLVMValueRef access)
{
	return all_origins_are(access, LLVMIsAAllocaInst) &&
	       shape_of(divergence, accessed_pointer(access)).stride == bytes_of(accessed_type(access));
}

/* A guess about an edge fails in every row. One about an overflow all but never does. */
static bool fails_at_edges(const struct divergence *divergence, LLVMValueRef value, unsigned depth)
{
	if (depth > MAX_GUESS_DEPTH || !shape_of(divergence, value).is_guess)
		return false;
	if (LLVMIsAPHINode(value))
		return is_join(divergence, cfg_block_of(&divergence->cfg, LLVMGetInstructionParent(value)));
	bool fails = guessed_choice(divergence, value) || shared_condition(divergence, value) ||
	             rounds_linear_value(divergence, value);
	for (int i = 0; !fails && i < LLVMGetNumOperands(value); i++)
		fails = fails_at_edges(divergence, LLVMGetOperand(value, i), depth + 1);
	return fails;
}

LLVMValueRef widen_access(struct widener *widener, LLVMValueRef access)
{
	enum access_pattern pattern = access_pattern(widener->divergence, access);
	if (pattern == ACCESS_SCATTERED)
		return access_scattered(widener, access);
	LLVMValueRef pointer = accessed_pointer(access), guard = guard_of(widener, pointer);
	bool gathers = has_gather_or_scatter(access) && fails_at_edges(widener->divergence, pointer, 0);
	access_method *otherwise = gathers ? gather_or_scatter : widen_in_lane_loop;
	if (pattern == ACCESS_SHARED || !widener->mask)
		return access_either(widener, access, guard, pattern == ACCESS_SHARED ? access_shared : access_window,
		                     otherwise);

	bool is_load = LLVMIsALoadInst(access);
	if (cpu.x86_64_level < 4 && is_in_copies_of_variable(widener->divergence, access))
		return access_either(widener, access, guard, is_load ? access_window : store_window_blended, otherwise);
	if (!is_load && cpu.x86_64_level < 4 && may_write_beyond(access))
		return access_either(widener, access, build_both(guard, is_window_mapped(widener, access)),
		                     store_window_blended, otherwise);
	if (pattern == ACCESS_ADJACENT && has_masked_moves(accessed_type(access)))
		return access_either(widener, access, guard, access_adjacent_masked, otherwise);
	LLVMValueRef is_safe =
	        is_load && may_read_beyond(access) ? is_window_mapped(widener, access) : all_active(widener);
	return access_either(widener, access, build_both(guard, is_safe), access_window, otherwise);
}

void widen_prefetch(const struct widener *widener, LLVMValueRef prefetch)
{
	LLVMValueRef pointer = LLVMGetOperand(prefetch, 0);
	int64_t stride = shape_of(widener->divergence, pointer).stride;
	for (int64_t offset = 0; stride <= MAX_STRIDE_OF_VECTORS && offset < stride * widener->lanes;
	     offset += CACHE_LINE_BYTES) {
		LLVMValueRef line = build_offset(scalar_of(widener, pointer), const_i64(offset));
		LLVMSetOperand(build_copy(prefetch), 0, line);
	}
}
