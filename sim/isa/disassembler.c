#include "sim/isa/disassembler.h"

#include <dlfcn.h>
#include <llvm-c/Disassembler.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/isa/gfx7.h"
#include "sim/isa/syntax.h"
#include "util/config.h"
#include "util/macros.h"
#include "util/prefix.h"

struct disassembler {
	LLVMDisasmContextRef context;
	bool is_gfx7;
};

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
		snprintf(llvm.failure, sizeof(llvm.failure), "LLVM lacks %s", name);
	return symbol;
}

/* LLVM's symbols carry its version, so this copy and another, such as Mesa's, do not bind to each other. That spares
 * us RTLD_DEEPBIND, which the sanitizers refuse. */
static void load_llvm(void)
{
	static const char *const initialisers[] = { "LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
		                                    "LLVMInitializeAMDGPUDisassembler" };
	char path[PATH_MAX];
	void *library = dlopen(prefix_path_or(PREFIX_LLVM_LIBRARY, TANDEM_LLVM_LIBRARY, path), RTLD_LAZY | RTLD_LOCAL);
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
	struct disassembler *disassembler = calloc(1, sizeof(*disassembler));
	if (!disassembler) {
		snprintf(why, why_capacity, "out of memory");
		return NULL;
	}
	disassembler->is_gfx7 = after_prefix(chip, "gfx7") != NULL;
	disassembler->context = llvm.create("amdgcn-amd-amdhsa", disassembler->is_gfx7 ? GFX7_LIKENESS_CHIP : chip,
	                                    wave32 ? "+wavefrontsize32" : "+wavefrontsize64", NULL, 0, NULL, NULL);
	if (disassembler->context)
		return disassembler;
	snprintf(why, why_capacity, "LLVM has no disassembler for %s", chip);
	free(disassembler);
	return NULL;
}

void disassembler_destroy(struct disassembler *disassembler)
{
	if (disassembler)
		llvm.dispose(disassembler->context);
	free(disassembler);
}

static size_t print(LLVMDisasmContextRef context, const void *code, size_t code_bytes, char *text, size_t text_capacity)
{
	size_t size = llvm.disassemble(context, (uint8_t *)code, code_bytes, 0, text, text_capacity);
	if (size) {
		text[strcspn(text, ";")] = '\0';
		/* LLVM 22 has stopped reading lanes into M0, and marks that as invalid. Chips do it, for older
		 * compilers. */
		text_replace(text, text_capacity, "m0/*Invalid register, operand has 'SReg_32_XM0' register class*/",
		             "m0");
		const char *start = text + strspn(text, " \t");
		memmove(text, start, strlen(start) + 1);
	}
	return size;
}

static size_t print_gfx7(LLVMDisasmContextRef context, const void *code, size_t code_bytes, char *text,
                         size_t text_capacity)
{
	uint32_t dwords[2] = { 0 };
	memcpy(dwords, code, MIN(code_bytes, sizeof(dwords)));
	struct gfx7_likeness likeness;
	enum gfx7_verdict verdict = gfx7_translate(dwords, &likeness);
	if (verdict == GFX7_ILLEGAL)
		return 0;
	if (verdict == GFX7_TRANSLATED) {
		size_t size = print(context, likeness.code, sizeof(likeness.code), text, text_capacity);
		if (!size || size - likeness.extra_bytes > code_bytes)
			return 0;
		if (gfx7_respell(&likeness, text, text_capacity))
			return size - likeness.extra_bytes;
	}
	snprintf(text, text_capacity, ".long 0x%08x", dwords[0]);
	return sizeof(*dwords);
}

size_t disassemble(struct disassembler *disassembler, const void *code, size_t code_bytes, char *text,
                   size_t text_capacity)
{
	return (disassembler->is_gfx7 ? print_gfx7 : print)(disassembler->context, code, code_bytes, text,
	                                                    text_capacity);
}
