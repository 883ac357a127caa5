/* The pixels of images, which many lanes read or write in one call. */
#include <stddef.h>

#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/images.h"
#include "compiler/host/vector/widener.h"
#include "kernels/host/texels.h"

#define WIDEST_LANES 8

enum {
	ARGUMENT_IMAGE,
	ARGUMENT_POSITION,
	ARGUMENT_COLOR = ARGUMENT_POSITION + TEXEL_AXES,
};

static LLVMValueRef row_of_batch(struct widener *widener, size_t array_offset, unsigned row)
{
	if (!widener->texel_batch) {
		widener->texel_batch = build_variable(LLVMArrayType2(unit.i8, sizeof(struct texel_batch)));
		LLVMSetAlignment(widener->texel_batch, cpu.vector_bytes);
	}
	return build_offset(widener->texel_batch, const_i64(array_offset + sizeof(int32_t[MAX_TEXELS]) * row));
}

static void store_row(struct widener *widener, size_t array_offset, unsigned row, LLVMValueRef values)
{
	LLVMSetAlignment(LLVMBuildStore(unit.builder, values, row_of_batch(widener, array_offset, row)), 1);
}

static void call_for_batch(struct widener *widener, LLVMValueRef call)
{
	for (unsigned axis = 0; axis < TEXEL_AXES; axis++) {
		LLVMValueRef values = vector_of(widener, LLVMGetOperand(call, ARGUMENT_POSITION + axis));
		if (axis == 0 && writes_texel(call)) /* inactive lanes write outside the image */
			values = build_blend(widener, widener->mask, unit.i32, values,
			                     LLVMConstAllOnes(LLVMTypeOf(values)));
		store_row(widener, offsetof(struct texel_batch, position), axis,
		          LLVMBuildFreeze(unit.builder, values, ""));
	}
	LLVMValueRef image = scalar_of(widener, LLVMGetOperand(call, ARGUMENT_IMAGE));
	const char *name =
	        text_format("%ss%zu", ir_name(callee_of(call)), MIN(cpu.vector_bytes / sizeof(int32_t), WIDEST_LANES));
	LLVMTypeRef parameters[] = { LLVMTypeOf(image), unit.pointer, unit.i32 };
	build_call(declare_function(name, LLVMFunctionType(unit.none, parameters, ARRAY_SIZE(parameters), false)),
	           (LLVMValueRef[]){ image, widener->texel_batch, const_i32(widener->lanes) });
}

bool is_batched_texel_access(const struct divergence *divergence, LLVMValueRef instruction)
{
	return is_texel_access(instruction) && is_uniform(divergence, LLVMGetOperand(instruction, ARGUMENT_IMAGE));
}

struct form widen_texel_access(struct widener *widener, LLVMValueRef call)
{
	for (unsigned i = 0; writes_texel(call) && i < TEXEL_COMPONENTS; i++)
		store_row(widener, offsetof(struct texel_batch, color), i,
		          element_of(widener, LLVMGetOperand(call, ARGUMENT_COLOR), i));
	call_for_batch(widener, call);
	if (writes_texel(call))
		return (struct form){ 0 };

	LLVMValueRef *components = scratch_new(LLVMValueRef, TEXEL_COMPONENTS);
	for (unsigned i = 0; i < TEXEL_COMPONENTS; i++) {
		LLVMValueRef row = row_of_batch(widener, offsetof(struct texel_batch, color), i);
		components[i] = build_load(wide_type(widener, unit.i32), row);
	}
	return form_from_elements(widener, components, LLVMTypeOf(call));
}
