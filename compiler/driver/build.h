/* The steps of a build. One that fails has written to the build log, and returns false or NULL.
 *
 * Loading LLVM takes half as long as clang does for a small program. So all that uses LLVM is in a library, the back
 * end, which is loaded while clang runs. */
#pragma once

#include "compiler/driver/options.h"
#include "compiler/ir/target.h"
#include "compiler/shared/binary.h"
#include "compiler/shared/request.h"

struct build {
	struct compile_request request;
	const char *cache_entry; /* a path beside which files may be kept, or NULL */
	struct options options;

	/* The back end's. */
	const struct target_ops *target;
	LLVMContextRef context;
	bool llvm_failed; /* LLVM reports some errors only to a handler, and carries on */
};

/* targets.c */
bool target_check(const char *name);
void target_tell_clang(const char *name, struct text_list *arguments);
struct codegen_options build_codegen_options(const struct build *build);

struct compiled_source {
	const char *name;
	struct blob text, bitcode;
	bool has_c11_atomics;
};

/* frontend.c */
bool compile_source(struct build *build, struct compiled_source *compiled);

struct backend_ops {
	/* Does one piece of the work that needs no program yet. False if none is left. */
	bool (*work_ahead)(struct build *build);
	/* `source` is NULL unless the request has OpenCL C. */
	bool (*finish)(struct build *build, const struct compiled_source *source, struct blob *output);
};

/* loader.c: ends the build if it cannot. */
const struct backend_ops *load_backend(void);
