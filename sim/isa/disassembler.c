#include "sim/isa/disassembler.h"

#include <dlfcn.h>
#include <llvm-c/Disassembler.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "util/config.h"
#include "util/macros.h"

static struct {
	__typeof__(LLVMCreateDisasmCPUFeatures) *create;
	__typeof__(LLVMDisasmDispose) *dispose;
	__typeof__(LLVMDisasmInstruction) *disassemble;
	char failure[512]; /* empty once loaded */
} llvm;

static void *find_symbol(void *library, const char *name)
{
	void *symbol = dlsym(library, name);
	if (!symbol)
		snprintf(llvm.failure, sizeof(llvm.failure), "%s lacks %s", TANDEM_LLVM_LIBRARY, name);
	return symbol;
}

/* LLVM's symbols carry its version, so this copy and another, such as Mesa's, do not bind to each other. That spares
 * us RTLD_DEEPBIND, which the sanitizers refuse. */
static void load_llvm(void)
{
	static const char *const initialisers[] = { "LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
		                                    "LLVMInitializeAMDGPUDisassembler" };
	void *library = dlopen(TANDEM_LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
	if (!library) {
		snprintf(llvm.failure, sizeof(llvm.failure), "%s", dlerror());
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(initialisers); i++) {
		void (*initialise)(void) = find_symbol(library, initialisers[i]);
		if (!initialise)
			return;
		initialise();
	}
	llvm.create = find_symbol(library, "LLVMCreateDisasmCPUFeatures");
	llvm.dispose = find_symbol(library, "LLVMDisasmDispose");
	llvm.disassemble = find_symbol(library, "LLVMDisasmInstruction");
}

struct disassembler *disassembler_create(const char *chip, bool wave32, char *why, size_t why_capacity)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load_llvm);
	if (llvm.failure[0]) {
		snprintf(why, why_capacity, "cannot load LLVM to decode kernels: %s", llvm.failure);
		return NULL;
	}
	const char *features = wave32 ? "+wavefrontsize32" : "+wavefrontsize64";
	LLVMDisasmContextRef context = llvm.create("amdgcn-amd-amdhsa", chip, features, NULL, 0, NULL, NULL);
	if (!context)
		snprintf(why, why_capacity, "LLVM has no disassembler for %s", chip);
	return context;
}

void disassembler_destroy(struct disassembler *disassembler)
{
	if (disassembler)
		llvm.dispose(disassembler);
}

size_t disassemble(struct disassembler *disassembler, const void *code, size_t code_bytes, char *text,
                   size_t text_capacity)
{
	size_t size = llvm.disassemble(disassembler, (uint8_t *)code, code_bytes, 0, text, text_capacity);
	if (size) {
		text[strcspn(text, ";")] = '\0';
		const char *start = text + strspn(text, " \t");
		memmove(text, start, strlen(start) + 1);
	}
	return size;
}
