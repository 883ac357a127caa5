/* What differs between compiling for the GPU and for the host. A build goes:
 *
 *   clang (front end only) -> link the user's modules -> prepare -> link built-ins -> lower
 *     -> finish and emit each part -> lld
 *
 * The compiler is a process of its own: a step that cannot go on writes to standard error, which becomes the build
 * log, and returns false. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#define AMDGCN_TRIPLE "amdgcn-amd-amdhsa"

/* By the time of lower(), this ends the name of each function of the program that is not a kernel. */
#define OWN_FUNCTION_SUFFIX ".own"

/* What the user's options ask of the steps after the front end. */
struct codegen_options {
	const char *target; /* an x86-64 level, or a chip */
	bool optimize, explains;
	bool sub_groups_never_wait; /* for each other */
	bool denormals_are_zero, finite_math_only, unsafe_math, correctly_rounded_divide_sqrt;
};

struct target_ops {
	/* The bitcode files that define the built-in functions, earlier ones overriding later ones: ours, ours for
	 * halves and for vectors, the scalar functions of the distribution's, and the distribution's own. Each is in
	 * the data folder. Ends with NULL. */
	const char *const *builtin_libraries;
	/* Ours for the functions with "sub_group" in their names, which goes before them all. */
	const char *sub_group_library;
	/* A folder with extracts of the distribution's functions for vectors, to be tried before its own files. May be
	 * NULL. */
	const char *vector_extracts;
	LLVMTargetMachineRef (*create_machine)(const struct codegen_options *options);
	/* Makes a module fit for linking: the user's, and each lazily loaded library. */
	void (*prepare)(LLVMModuleRef module, LLVMTargetMachineRef machine);
	/* Turns the whole program into optimised code, descriptors and metadata. */
	bool (*lower)(LLVMModuleRef module, LLVMTargetMachineRef machine, const struct codegen_options *options);
	/* The last steps before code is emitted. A target that has them may get only a part of the module (parts.h), in
	 * a copy of the process. With NULL the module is emitted whole. */
	bool (*finish_part)(const struct codegen_options *options);
	/* Ends the symbol of each of the program's variables, if not NULL. */
	const char *variable_suffix;
	/* An archive in the data folder, with machine code that built-in functions call. May be NULL. */
	const char *native_library;
	/* For lld, beyond -shared and the files. Ends with NULL. */
	const char *const *linker_arguments;
};

extern const struct target_ops amdgcn_target;
extern const struct target_ops host_target;
