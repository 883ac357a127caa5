/* The steps of a build. One that fails has written to the build log, and returns false or NULL. */
#pragma once

#include "compiler/driver/options.h"
#include "compiler/ir/target.h"
#include "compiler/shared/binary.h"
#include "compiler/shared/request.h"

struct build {
	struct compile_request request;
	const char *cache_entry; /* a path beside which files may be kept, or NULL */
	const struct target_ops *target;
	struct options options;
	LLVMContextRef context;
	bool llvm_failed; /* LLVM reports some errors only to a handler, and carries on */
};

/* targets.c */
const struct target_ops *target_find(const char *name);
struct codegen_options build_codegen_options(const struct build *build);

/* frontend.c: source to an unoptimised module. */
LLVMModuleRef compile_source(const struct build *build);

/* translator.c: the same from SPIR-V. */
LLVMModuleRef translate_spirv(const struct build *build);

/* objects.c: the outputs that hold bitcode. Linking sets the build's flags from those of the inputs. */
LLVMModuleRef parse_bitcode(const struct build *build, struct blob bitcode);
struct blob pack_module(const struct build *build, LLVMModuleRef module, enum binary_kind kind);
LLVMModuleRef link_inputs(struct build *build);

/* backend.c: a whole program to a code object. */
bool generate_code_object(const struct build *build, LLVMModuleRef module, struct blob *code_object);

/* linker.c: the one run of lld, which starts well before it gets its objects. */
void start_linker(const struct build *build);
bool link_objects(const struct blob *objects, unsigned count, struct blob *code_object);

/* libraries.c: links in the built-in functions that the module needs. */
bool link_builtins(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine);

/* printf.c: turns calls of printf into calls of our built-in function. */
void lower_printf(LLVMModuleRef module);

/* blocks.c: makes a kernel of each block that is enqueued. The first is for each source, whose wrappers of blocks must
 * not clash with another's in a link. */
void hide_block_wrappers(LLVMModuleRef module);
bool lower_blocks(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine);
