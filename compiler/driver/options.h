/* The user's options. Only known ones get through to clang, so that none can load or run anything. */
#pragma once

#include "compiler/ir/text.h"
#include "compiler/shared/request.h"

struct options {
	uint32_t flags;                       /* enum object_flag */
	const char *standard;                 /* the last -cl-std=, or the default */
	struct text_list clang;               /* other switches for it, each once */
	struct text_list macros_and_warnings; /* -D, -U and -W, in their order */
	struct text_list folders;             /* from -I */
	bool is_checked; /* no flag: an object that was compiled for the checker can be linked without it */
};

bool options_parse(const char *text, enum compile_step step, struct options *options);
