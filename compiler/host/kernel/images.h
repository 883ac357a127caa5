/* The calls by which a program reaches the pixels of images: see kernels/host/texels.h. */
#pragma once

#include "compiler/ir/edit.h"
#include "kernels/host/texels.h"

static inline bool reads_texel(LLVMValueRef value)
{
	return calls(value, TEXEL_READER);
}

static inline bool writes_texel(LLVMValueRef value)
{
	return calls(value, TEXEL_WRITER);
}

static inline bool is_texel_access(LLVMValueRef value)
{
	return reads_texel(value) || writes_texel(value);
}
