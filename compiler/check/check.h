/* Building for `tandem check`: compiler/shared/check_abi.h says what comes out. */
#pragma once

#include "compiler/ir/target.h"
#include "util/blob.h"

/* For clang. Its lines name `folder`, by which check_keep_source() tells sources of the same name apart. */
const char *const *check_frontend_arguments(struct blob source);
/* The folder in which its lines say that it was compiled, which tells one nameless source from another. */
const char *check_folder_of(struct blob source);
/* Keeps a text that is in no file, for reports to quote. */
void check_keep_source(LLVMModuleRef module, struct blob source, const char *name, struct blob text);
/* For a module that was compiled for the checker and is now linked without it. */
void check_undo(LLVMModuleRef module, bool keeps_lines);

/* Before the built-in functions are linked, while orders and scopes are still arguments. */
bool check_instrument(LLVMModuleRef module, LLVMTargetMachineRef machine);
/* In place of the host target's lower(). */
bool check_lower(LLVMModuleRef module, LLVMTargetMachineRef machine, const struct codegen_options *options);
