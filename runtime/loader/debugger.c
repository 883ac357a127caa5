/* The debugger takes every address in an announced file as final. So it gets a copy in which the sections, the
 * symbols and the addresses in the debug sections have been moved to where the image is. The last of these are found
 * through the relocations that `ld.lld --emit-relocs` keeps; without them the debugger knows function names only. */
#include "runtime/loader/debugger.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/loader/reading.h"

/* The layouts, values and two names below are the debugger's. */
struct debug_entry {
	struct debug_entry *next, *previous;
	char *file;
	uint64_t file_bytes;
};

enum debug_action {
	DEBUG_REGISTER = 1,
	DEBUG_UNREGISTER = 2,
};

struct {
	uint32_t version;
	uint32_t action;
	struct debug_entry *subject, *first;
} __jit_debug_descriptor = { .version = 1 };

/* The debugger keeps a breakpoint here. */
__attribute__((noinline)) void __jit_debug_register_code(void)
{
	__asm__ volatile("" ::: "memory");
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct mover {
	struct debug_entry *entry;
	Elf *original;
	uint64_t base;
};

static void move_address_at(const struct mover *mover, uint64_t file_offset)
{
	uint64_t address;
	if (!range_fits(file_offset, sizeof(address), mover->entry->file_bytes))
		return;
	memcpy(&address, mover->entry->file + file_offset, sizeof(address));
	address += mover->base;
	memcpy(mover->entry->file + file_offset, &address, sizeof(address));
}

static bool section_is_loaded(Elf *elf, size_t index)
{
	GElf_Shdr header;
	return index < SHN_LORESERVE && gelf_getshdr(elf_getscn(elf, index), &header) && (header.sh_flags & SHF_ALLOC);
}

static void move_symbols(const struct mover *mover, Elf_Data *symbols, const GElf_Shdr *header)
{
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
		if (section_is_loaded(mover->original, symbol.st_shndx))
			move_address_at(mover,
			                header->sh_offset + i * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_value));
}

static void move_debug_addresses(const struct mover *mover, Elf_Data *relocations, const GElf_Shdr *header)
{
	GElf_Shdr target;
	if (!gelf_getshdr(elf_getscn(mover->original, header->sh_info), &target) ||
	    (target.sh_flags & (SHF_ALLOC | SHF_COMPRESSED)))
		return;
	Elf_Data *symbols = elf_getdata(elf_getscn(mover->original, header->sh_link), NULL);
	GElf_Rela relocation;
	GElf_Sym symbol;
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
		if (GELF_R_TYPE(relocation.r_info) == R_X86_64_64 &&
		    gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
		    section_is_loaded(mover->original, symbol.st_shndx))
			move_address_at(mover, target.sh_offset + relocation.r_offset);
}

static void move_file(const struct mover *mover)
{
	GElf_Ehdr file_header;
	if (!gelf_getehdr(mover->original, &file_header))
		return;
	for (size_t i = 0; i < file_header.e_phnum; i++)
		move_address_at(mover, file_header.e_phoff + i * sizeof(Elf64_Phdr) + offsetof(Elf64_Phdr, p_vaddr));

	GElf_Shdr header;
	for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(mover->original, section), &header);) {
		uint64_t header_offset = file_header.e_shoff + elf_ndxscn(section) * sizeof(Elf64_Shdr);
		if (header.sh_flags & SHF_ALLOC)
			move_address_at(mover, header_offset + offsetof(Elf64_Shdr, sh_addr));
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			move_symbols(mover, elf_getdata(section, NULL), &header);
		else if (header.sh_type == SHT_RELA && !(header.sh_flags & SHF_ALLOC))
			move_debug_addresses(mover, elf_getdata(section, NULL), &header);
	}
}

static void notify(enum debug_action action, struct debug_entry *entry)
{
	__jit_debug_descriptor.action = action;
	__jit_debug_descriptor.subject = entry;
	__jit_debug_register_code();
}

struct debug_entry *debugger_announce(const void *file, size_t file_bytes, uint64_t base)
{
	struct debug_entry *entry = malloc(sizeof(*entry) + file_bytes);
	if (!entry)
		return NULL;
	*entry = (struct debug_entry){ .file = memcpy(entry + 1, file, file_bytes), .file_bytes = file_bytes };
	struct mover mover = { entry, elf_memory((char *)file, file_bytes), base };
	move_file(&mover);
	elf_end(mover.original);

	pthread_mutex_lock(&lock);
	entry->next = __jit_debug_descriptor.first;
	if (entry->next)
		entry->next->previous = entry;
	__jit_debug_descriptor.first = entry;
	notify(DEBUG_REGISTER, entry);
	pthread_mutex_unlock(&lock);
	return entry;
}

void debugger_withdraw(struct debug_entry *entry)
{
	pthread_mutex_lock(&lock);
	if (entry->next)
		entry->next->previous = entry->previous;
	if (entry->previous)
		entry->previous->next = entry->next;
	else
		__jit_debug_descriptor.first = entry->next;
	notify(DEBUG_UNREGISTER, entry);
	pthread_mutex_unlock(&lock);
	free(entry);
}
