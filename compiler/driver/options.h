/* The user's options. Only known ones get through to clang, so that none can load or run anything. */
#pragma once

#include "compiler/ir/text.h"
#include "compiler/shared/request.h"

struct options {
	uint32_t flags;           /* enum object_flag */
	bool has_feature_macros;  /* the language is OpenCL C 3.0 */
	struct text_list clang;   /* arguments for it, without the include folders */
	struct text_list folders; /* from -I */
};

bool options_parse(const char *text, enum compile_step step, struct options *options);
