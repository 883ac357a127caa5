/* libhsa-runtime64.so.1: every function of ROCr, as a jump to the same one in libtandem. `tandem run` preloads it, so
 * it wins over a ROCr that a program finds by its RPATH or under another name. That puts it into shells and compilers
 * too, so it needs only libc, and loads libtandem at the first call. */
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "util/prefix.h"

#define RUNTIME_NAME "libtandem.so.1"
#define ROCR_STEM "libhsa-runtime64"

/* A function's jump goes through one of these. */
struct slot {
	_Atomic(void *) target;
	const char *name;
};

/* Called from the assembly below. Each returns where to jump. */
void *bind_slot(struct slot *slot);
void *redirect_dlopen(struct slot *unused, const char **path);

static hsa_status_t refuse(void)
{
	return HSA_STATUS_ERROR;
}

static void *open_runtime(void)
{
	char path[PATH_MAX];
	void *linked = dlopen(RUNTIME_NAME, RTLD_NOW | RTLD_NOLOAD);
	return linked ? linked : dlopen(prefix_path_or(TANDEM_LIBDIR "/" RUNTIME_NAME, RUNTIME_NAME, path), RTLD_NOW);
}

/* The name is looked up in libtandem alone. The dynamic linker would find a preloaded wrapper, which has called us. */
void *bind_slot(struct slot *slot)
{
	void *runtime = open_runtime();
	void *target = runtime ? dlsym(runtime, slot->name) : NULL;
	if (!target) {
		fprintf(stderr, "tandem: %s() fails, since the runtime cannot be loaded: %s\n", slot->name, dlerror());
		target = refuse;
	}
	slot->target = target;
	return target;
}

/* Whoever opens ROCr by a path, or by a name such as libhsa-runtime64-1a2b3c.so, gets this library. */
void *redirect_dlopen(struct slot *unused, const char **path)
{
	static _Atomic(void *) next;
	(void)unused;
	if (!next)
		next = dlsym(RTLD_NEXT, "dlopen");
	if (*path && !strncmp(basename(*path), ROCR_STEM, strlen(ROCR_STEM)))
		*path = ROCR_STEM ".so.1";
	return next;
}

/* Calls `function` with %r11 and the address of the first argument, and jumps to its result with the arguments in
 * place. None of them is a float. It must be a jump, since dlopen() searches the RPATH of whoever it returns to. */
#define DETOUR(name, function)                                                                                         \
	__asm__(".pushsection .text\n"                                                                                 \
	        ".type " #name ", @function\n" #name ": .cfi_startproc\n"                                              \
	        ".irp saved, r11, r9, r8, rcx, rdx, rsi, rdi\n"                                                        \
	        "push %\\saved; .cfi_adjust_cfa_offset 8\n"                                                            \
	        ".endr\n"                                                                                              \
	        "mov %r11, %rdi; mov %rsp, %rsi; call " #function "\n"                                                 \
	        ".irp saved, rdi, rsi, rdx, rcx, r8, r9, r11\n"                                                        \
	        "pop %\\saved; .cfi_adjust_cfa_offset -8\n"                                                            \
	        ".endr\n"                                                                                              \
	        "jmp *%rax; .cfi_endproc\n"                                                                            \
	        ".size " #name ", . - " #name "\n"                                                                     \
	        ".popsection\n");

DETOUR(first_call, bind_slot)
DETOUR(dlopen, redirect_dlopen)
__asm__(".globl dlopen");

#define FORWARD(name)                                                                                                  \
	__asm__(".pushsection .rodata\n"                                                                               \
	        "1: .asciz \"" #name "\"\n"                                                                            \
	        ".data; .balign 8\n"                                                                                   \
	        "2: .quad first_call, 1b\n"                                                                            \
	        ".text\n"                                                                                              \
	        ".globl forward_" #name "\n"                                                                           \
	        ".type forward_" #name ", @function\n"                                                                 \
	        "forward_" #name ": lea 2b(%rip), %r11; jmp *(%r11)\n"                                                 \
	        ".size forward_" #name ", . - forward_" #name "\n"                                                     \
	        ".symver forward_" #name ", " #name "@@ROCR_1\n"                                                       \
	        ".popsection\n");

#include "forwards.inc"

/* AddressSanitizer ends a program in which a library comes before its own. `tandem run` says in ASAN_OPTIONS that this
 * one may, for programs that define this function themselves. This is for those that are given other ASAN_OPTIONS. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
