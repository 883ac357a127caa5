/* This runs before the C library has been initialised, and at first the program's malloc() must not be called. */
#include "check/host/takeover.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check/host/thread.h"

#define INTERCEPTOR "__interceptor_"
#define PAGE_BYTES 4096

/* The functions of a loaded file. */
struct symbols {
	const Elf64_Ehdr *file;
	size_t file_bytes;
	uintptr_t base;
	const Elf64_Sym *first, *end;
	const char *names;
};

/* The C library's wrappers may be the sanitizer's. */
static long system_call(long number, long a, long b, long c, long d, long e)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = 0;
	__asm__ volatile("syscall"
	                 : "+a"(number)
	                 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
	                 : "rcx", "r11", "memory");
	return number;
}

/* So may its string functions. Returns what follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
	while (*prefix && *text == *prefix)
		text++, prefix++;
	return *prefix ? NULL : text;
}

static bool read_symbols(const char *path, uintptr_t base, struct symbols *symbols)
{
	long fd = system_call(SYS_open, (long)path, O_RDONLY | O_CLOEXEC, 0, 0, 0);
	long bytes = system_call(SYS_lseek, fd, 0, SEEK_END, 0, 0);
	long address = system_call(SYS_mmap, 0, bytes, PROT_READ, MAP_PRIVATE, fd);
	system_call(SYS_close, fd, 0, 0, 0, 0);
	if (address < 0)
		return false;
	*symbols = (struct symbols){ .file = (void *)address, .file_bytes = bytes, .base = base };
	const Elf64_Shdr *sections = (void *)(address + symbols->file->e_shoff);
	for (const Elf64_Shdr *section = sections; section < sections + symbols->file->e_shnum; section++) {
		if (section->sh_type != SHT_SYMTAB && (section->sh_type != SHT_DYNSYM || symbols->first))
			continue;
		symbols->first = (void *)(address + section->sh_offset);
		symbols->end = symbols->first + section->sh_size / sizeof(Elf64_Sym);
		symbols->names = (char *)address + sections[section->sh_link].sh_offset;
	}
	return true;
}

static bool is_function(const Elf64_Sym *symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

static void *find(const struct symbols *symbols, const char *name)
{
	for (const Elf64_Sym *symbol = symbols->first; symbol < symbols->end; symbol++) {
		bool is_global = is_function(symbol) && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL;
		const char *rest = is_global ? after(symbols->names + symbol->st_name, name) : NULL;
		if (rest && !*rest)
			return (void *)(symbols->base + symbol->st_value);
	}
	return NULL;
}

/* Functions are aligned to 16 bytes, so even the shortest has room. */
static void redirect(uintptr_t function, void *target)
{
	struct __attribute__((packed)) jump {
		uint16_t move_to_r11;
		void *target;
		uint8_t jump_to_r11[3];
	};
	long page = function / PAGE_BYTES * PAGE_BYTES, bytes = function + sizeof(struct jump) - page;
	if (!target || system_call(SYS_mprotect, page, bytes, PROT_READ | PROT_WRITE | PROT_EXEC, 0, 0))
		return;
	*(struct jump *)function = (struct jump){ 0xbb49, target, { 0x41, 0xff, 0xe3 } };
	system_call(SYS_mprotect, page, bytes, PROT_READ | PROT_EXEC, 0, 0);
}

/* For one that the checker does not have. */
static void *replacement(const char *name, const char *intercepted)
{
	if (intercepted && after(intercepted, "trampoline_"))
		return NULL;
	if (intercepted && after(intercepted, "atexit"))
		return (void *)atexit; /* which only the static part of the C library has */
	bool is_new = after(name, "_Znw") || after(name, "_Zna"),
	     is_delete = after(name, "_Zdl") || after(name, "_Zda");
	bool is_setjmp = after(name, "setjmp") || after(name, "_setjmp") || after(name, "__sigsetjmp");
	if (!intercepted && !is_new && !is_delete && !is_setjmp && !after(name, "__cxa_guard_"))
		return NULL;
	void *next = find_next(intercepted ? intercepted : name);
	return next ? next : is_new ? (void *)malloc : is_delete ? (void *)free : NULL;
}

static void redirect_all(const struct symbols *program, const struct symbols *checker, bool to_checker)
{
	for (const Elf64_Sym *symbol = program->first; symbol < program->end; symbol++) {
		const char *name = program->names + symbol->st_name, *intercepted = after(name, INTERCEPTOR);
		if (!is_function(symbol))
			continue;
		bool may_be_ours = intercepted || after(name, "__tsan_") || after(name, "__cxa_guard_");
		void *ours = may_be_ours ? find(checker, intercepted ? intercepted : name) : NULL;
		if (to_checker || !ours)
			redirect(program->base + symbol->st_value, to_checker ? ours : replacement(name, intercepted));
	}
}

static void close_symbols(const struct symbols *symbols)
{
	system_call(SYS_munmap, (long)symbols->file, symbols->file_bytes, 0, 0, 0);
}

void take_over_sanitizer(void)
{
	Dl_info self, allocator;
	struct symbols program, checker;
	if (!dladdr((void *)take_over_sanitizer, &self) || !dladdr(dlsym(RTLD_DEFAULT, "malloc"), &allocator) ||
	    allocator.dli_fbase == self.dli_fbase || !read_symbols("/proc/self/exe", _r_debug.r_map->l_addr, &program))
		return;
	if (find(&program, "__tsan_init") && read_symbols(self.dli_fname, (uintptr_t)self.dli_fbase, &checker)) {
		/* The checker's first, since a look-up that fails allocates its message. */
		redirect_all(&program, &checker, true);
		redirect_all(&program, &checker, false);
		close_symbols(&checker);
	}
	close_symbols(&program);
}
