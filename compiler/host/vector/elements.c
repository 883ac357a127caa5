/* Between the two orders of a value of vector type: lane after lane, as in memory, and element after element.
 *
 * LLVM would take any shuffle, but finds the cheap ways only if they are spelt out. Narrow elements are shifted out of
 * an integer. Others go through shuffles that stay within 16-byte pieces of a register. */
#include <limits.h>

#include "compiler/host/vector/widener.h"

#define PIECE_BYTES 16

LLVMValueRef build_joined(LLVMValueRef *vectors, unsigned count)
{
	if (count == 1)
		return vectors[0];
	unsigned half = divide_up(count, 2), each = element_count(LLVMTypeOf(vectors[0]));
	LLVMValueRef second = build_slice(build_joined(vectors + half, count - half), 0, half * each);
	int *picks = scratch_new(int, count *each);
	for (unsigned i = 0; i < count * each; i++)
		picks[i] = i;
	return build_shuffle(build_joined(vectors, half), second, picks, count * each);
}

static unsigned padded_count(LLVMTypeRef type)
{
	return size_of(type) / size_of(element_type(type));
}

/* The integer that holds a whole vector, with its padding. NULL if it is too wide for that. */
static LLVMTypeRef packed_type(LLVMTypeRef type)
{
	bool fits = is_vector(type) && fills_its_bytes(element_type(type)) && size_of(type) <= sizeof(uint64_t) &&
	            !is_kind(element_type(type), LLVMPointerTypeKind);
	return fits ? LLVMIntTypeInContext(unit.context, size_of(type) * CHAR_BIT) : NULL;
}

static bool is_shifted(LLVMTypeRef type)
{
	return packed_type(type) && is_kind(element_type(type), LLVMIntegerTypeKind) &&
	       size_of(type) <= sizeof(uint32_t);
}

/* Gives each lane `to` elements in place of `from`. */
static LLVMValueRef build_resized(LLVMValueRef wide, unsigned lanes, unsigned from, unsigned to)
{
	int *picks = scratch_new(int, lanes *to);
	for (unsigned i = 0; i < lanes * to; i++)
		picks[i] = i % to < from ? i / to * from + i % to : lanes * from;
	return from == to ? wide : build_shuffle(wide, LLVMConstNull(LLVMTypeOf(wide)), picks, lanes * to);
}

static LLVMValueRef build_unpacked(LLVMValueRef packed, LLVMTypeRef type)
{
	unsigned lanes = element_count(LLVMTypeOf(packed));
	packed = LLVMBuildBitCast(unit.builder, packed, LLVMVectorType(element_type(type), lanes * padded_count(type)),
	                          "");
	return build_resized(packed, lanes, padded_count(type), element_count(type));
}

LLVMValueRef build_from_lanes(const struct widener *widener, LLVMValueRef *values)
{
	LLVMTypeRef type = LLVMTypeOf(values[0]), packed = packed_type(type);
	if (is_vector(type) && !packed)
		return build_joined(values, widener->lanes);
	LLVMValueRef wide = LLVMGetPoison(wide_type(widener, packed ? packed : type));
	for (unsigned lane = 0; lane < widener->lanes; lane++) {
		LLVMValueRef value = values[lane];
		if (packed) {
			LLVMTypeRef bits = LLVMIntTypeInContext(unit.context, bytes_of(type) * CHAR_BIT);
			value = LLVMBuildBitCast(unit.builder, LLVMBuildFreeze(unit.builder, value, ""), bits, "");
			value = LLVMBuildZExtOrBitCast(unit.builder, value, packed, "");
		}
		wide = build_with_lane(wide, value, const_i64(lane));
	}
	return packed ? build_unpacked(wide, type) : wide;
}

static LLVMValueRef shift_of(LLVMTypeRef packed, LLVMTypeRef type, unsigned index)
{
	return const_like(packed, (int64_t)index * LLVMGetIntTypeWidth(element_type(type)));
}

/* How many elements make a piece, or 0 if pieces are of no use for the type. */
static unsigned per_piece(const struct widener *widener, LLVMTypeRef type)
{
	uint64_t bytes = size_of(element_type(type));
	bool fits = is_power_of_two(element_count(type)) && bytes >= sizeof(uint32_t) && bytes < PIECE_BYTES;
	return fits && widener->lanes % (PIECE_BYTES / bytes) == 0 ? PIECE_BYTES / bytes : 0;
}

/* Within each piece: the even or the odd elements of `a`, and then those of `b`. */
static LLVMValueRef build_unzip(LLVMValueRef a, LLVMValueRef b, unsigned piece, bool odd)
{
	unsigned count = element_count(LLVMTypeOf(a));
	int *picks = scratch_new(int, count);
	for (unsigned i = 0; i < count; i++)
		picks[i] = (i % piece < piece / 2 ? 0 : count) + i - i % piece + 2 * i % piece + odd;
	return build_shuffle(a, b, picks, count);
}

/* Within each piece: the lower or the upper halves of `a` and `b`, in turns. */
static LLVMValueRef build_zip(LLVMValueRef a, LLVMValueRef b, unsigned piece, bool upper)
{
	unsigned count = element_count(LLVMTypeOf(a));
	int *picks = scratch_new(int, count);
	for (unsigned i = 0; i < count; i++)
		picks[i] = i % 2 * count + i - i % piece + (i % piece + upper * piece) / 2;
	return build_shuffle(a, b, picks, count);
}

static LLVMValueRef *unzip_all(LLVMValueRef *vectors, unsigned count, unsigned piece)
{
	for (unsigned round = 1; round < count; round *= 2) {
		LLVMValueRef *next = scratch_new(LLVMValueRef, count);
		for (unsigned i = 0; i < count; i++)
			next[i] =
			        build_unzip(vectors[2 * i % count], vectors[2 * i % count + 1], piece, i >= count / 2);
		vectors = next;
	}
	return vectors;
}

static LLVMValueRef *zip_all(LLVMValueRef *vectors, unsigned count, unsigned piece)
{
	for (unsigned round = 1; round < count; round *= 2) {
		LLVMValueRef *next = scratch_new(LLVMValueRef, count);
		for (unsigned i = 0; i < count; i++)
			next[i] = build_zip(vectors[i / 2], vectors[i / 2 + count / 2], piece, i % 2);
		vectors = next;
	}
	return vectors;
}

/* With a `piece` of 1, these two are the whole way. `wide` has `count` elements for each lane. */
static LLVMValueRef *deal_pieces(const struct widener *widener, LLVMValueRef wide, unsigned count, unsigned piece)
{
	LLVMValueRef *vectors = scratch_new(LLVMValueRef, count);
	int *picks = scratch_new(int, widener->lanes);
	for (unsigned v = 0; v < count; v++) {
		for (unsigned i = 0; i < widener->lanes; i++)
			picks[i] = (i / piece * count + v) * piece + i % piece;
		vectors[v] = build_shuffle(wide, NULL, picks, widener->lanes);
	}
	return vectors;
}

static LLVMValueRef collect_pieces(const struct widener *widener, LLVMValueRef *vectors, unsigned count, unsigned piece)
{
	unsigned total = widener->lanes * count;
	int *picks = scratch_new(int, total);
	for (unsigned i = 0; i < total; i++)
		picks[i] = i / piece % count * widener->lanes + i / piece / count * piece + i % piece;
	return build_shuffle(build_joined(vectors, count), NULL, picks, total);
}

LLVMValueRef *build_elements(const struct widener *widener, LLVMValueRef wide, LLVMTypeRef type)
{
	unsigned count = element_count(type), piece = per_piece(widener, type);
	if (!is_shifted(type)) {
		LLVMValueRef *vectors = deal_pieces(widener, wide, count, MAX(piece, 1));
		return piece ? unzip_all(vectors, count, piece) : vectors;
	}
	/* Frozen, since an element that was never set would spoil the whole integer. */
	LLVMTypeRef packed = wide_type(widener, packed_type(type));
	wide = build_resized(LLVMBuildFreeze(unit.builder, wide, ""), widener->lanes, count, padded_count(type));
	wide = LLVMBuildBitCast(unit.builder, wide, packed, "");
	LLVMValueRef *elements = scratch_new(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++)
		elements[i] =
		        LLVMBuildTrunc(unit.builder, LLVMBuildLShr(unit.builder, wide, shift_of(packed, type, i), ""),
		                       wide_type(widener, element_type(type)), "");
	return elements;
}

/* The vector goes away if only the elements are used. */
struct form form_from_elements(const struct widener *widener, LLVMValueRef *elements, LLVMTypeRef type)
{
	unsigned count = element_count(type), piece = per_piece(widener, type);
	struct form form = { .elements = elements };
	if (!is_shifted(type)) {
		form.vector = collect_pieces(widener, piece ? zip_all(elements, count, piece) : elements, count,
		                             MAX(piece, 1));
		return form;
	}
	LLVMTypeRef packed = wide_type(widener, packed_type(type));
	LLVMValueRef bits = LLVMConstNull(packed);
	for (unsigned i = 0; i < count; i++) {
		LLVMValueRef element =
		        LLVMBuildZExt(unit.builder, LLVMBuildFreeze(unit.builder, elements[i], ""), packed, "");
		bits = LLVMBuildOr(unit.builder, bits,
		                   LLVMBuildShl(unit.builder, element, shift_of(packed, type, i), ""), "");
	}
	form.vector = build_unpacked(bits, type);
	return form;
}
