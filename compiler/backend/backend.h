/* The steps of a build that use LLVM. */
#pragma once

#include "compiler/driver/build.h"

/* steps.c */
extern const struct backend_ops backend_ops;

/* translator.c: SPIR-V to an unoptimised module. */
LLVMModuleRef translate_spirv(const struct build *build);

/* objects.c: the outputs that hold bitcode. Linking sets the build's flags from those of the inputs. */
LLVMModuleRef parse_bitcode(const struct build *build, struct blob bitcode);
LLVMModuleRef parse_what_kernels_need(const struct build *build, struct blob bitcode);
struct blob pack_module(const struct build *build, LLVMModuleRef module, enum binary_kind kind);
LLVMModuleRef link_inputs(struct build *build);

/* code.c: a whole program to a code object. */
bool generate_code_object(const struct build *build, LLVMModuleRef module, struct blob *code_object);

/* linker.c: the one run of lld, which starts well before it gets its objects. */
void start_linker(const struct build *build);
bool link_objects(const struct blob *objects, unsigned count, struct blob *code_object);

/* libraries.c: links in the built-in functions that the module needs. The libraries that most programs need can be read
 * ahead, one with each call, until that returns false. */
bool read_library_ahead(const struct build *build);
bool link_builtins(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine);

/* printf.c: turns calls of printf into calls of our built-in function. */
void lower_printf(LLVMModuleRef module);

/* blocks.c: makes a kernel of each block that is enqueued. The first is for each source, whose wrappers of blocks must
 * not clash with another's in a link. */
void hide_block_wrappers(LLVMModuleRef module);
bool lower_blocks(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine);

/* c11_operators.c: makes the plain reads, writes and updates of atomic objects what they are in C11: each one
 * sequentially consistent step. The module must be as clang wrote it. False if the log says that one cannot be. */
bool c11_atomics_lower_operators(LLVMModuleRef module);
