/* Builds code objects with plain clang, which unlike Tandem's compiler offers both wave sizes, and loads them. */
#include <elf.h>
#include <libelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/sim/isa/machine.h"
#include "tests/support/test.h"
#include "util/config.h"

#define PAGE_BYTES 4096
#define CLANG_FOR_GPU TANDEM_CLANG " -target amdgcn-amd-amdhsa -nogpulib -mcode-object-version=5"
#define KEEP_DENORMALS "-Xclang -fdenormal-fp-math-f32=ieee" /* clang's default for gfx700 flushes them */
#define LINK_LIBRARY(name) " -Xclang -mlink-builtin-bitcode -Xclang " DEVICE_LIBRARIES "/" name

static int run_clang(const char *command, const char *prelude, const char *source)
{
	FILE *clang = popen(command, "w"); // NOLINT(bugprone-command-processor): the command is our own
	if (!clang)
		return -1;
	fputs(prelude, clang);
	fputs(source, clang);
	return pclose(clang);
}

static void build(struct machine *machine, const char *options, const char *prelude, const char *source)
{
	char folder[] = "./isa-test-XXXXXX", path[64], *command;
	const struct target *target = machine->target;
	assert_non_null(mkdtemp(folder));
	snprintf(path, sizeof(path), "%s/kernels.co", folder);
	assert_true(asprintf(&command, "%s -mcpu=%s %s %s - -o %s", CLANG_FOR_GPU, target->chip,
	                     target->lanes == 64 ? "-mwavefrontsize64" : "", options, path) > 0);
	int status = run_clang(command, prelude, source);
	free(command);
	free(machine->code_object.data);
	machine->code_object = (struct blob){ 0 };
	int error = blob_read_file(path, &machine->code_object);
	unlink(path);
	rmdir(folder);
	assert_int_equal(status, 0);
	assert_int_equal(error, 0);
}

static Elf *open_elf(const struct machine *machine)
{
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(machine->code_object.data, machine->code_object.size);
	assert_non_null(elf);
	return elf;
}

static void relocate(struct machine *machine, Elf *elf)
{
	enum {
		ABSOLUTE64 = 3,
		RELATIVE64 = 13
	};
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		if (header->sh_type != SHT_RELA)
			continue;
		const Elf64_Rela *entries = elf_getdata(section, NULL)->d_buf;
		const Elf64_Sym *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL)->d_buf;
		for (const Elf64_Rela *entry = entries; entry < entries + header->sh_size / sizeof(*entry); entry++) {
			assert_true(ELF64_R_TYPE(entry->r_info) == ABSOLUTE64 ||
			            ELF64_R_TYPE(entry->r_info) == RELATIVE64);
			uint8_t *target =
			        machine->image + symbols[ELF64_R_SYM(entry->r_info)].st_value + entry->r_addend;
			memcpy(machine->image + entry->r_offset, &target, sizeof(target));
		}
	}
}

static void load(struct machine *machine)
{
	Elf *elf = open_elf(machine);
	const Elf64_Phdr *segments = elf64_getphdr(elf);
	size_t count = elf64_getehdr(elf)->e_phnum, size = 0;
	for (size_t i = 0; i < count; i++)
		size = MAX(size, align_up(segments[i].p_vaddr + segments[i].p_memsz, PAGE_BYTES));
	free(machine->image);
	machine->image = aligned_alloc(PAGE_BYTES, size + PAGE_BYTES);
	memset(machine->image, 0, size + PAGE_BYTES);
	for (size_t i = 0; i < count; i++)
		if (segments[i].p_type == PT_LOAD)
			memcpy(machine->image + segments[i].p_vaddr,
			       (char *)machine->code_object.data + segments[i].p_offset, segments[i].p_filesz);
	relocate(machine, elf);
	elf_end(elf);
	isa_core_invalidate_code(machine->core);
}

void machine_load_opencl(struct machine *machine, const char *source, const char *options)
{
	char *prelude, *all_options;
	assert_true(asprintf(&prelude,
	                     "constant int __oclc_ISA_version = %u, __oclc_ABI_version = 500;\n"
	                     "constant bool __oclc_wavefrontsize64 = %d, __oclc_correctly_rounded_sqrt32 = 1,\n"
	                     "__oclc_daz_opt = 0, __oclc_finite_only_opt = 0, __oclc_unsafe_math_opt = 0;\n#line 1\n",
	                     machine->target->family * 1000, machine->target->lanes == 64) > 0);
	assert_true(asprintf(&all_options, "-x cl -cl-std=CL2.0 -O2 -w " KEEP_DENORMALS " %s %s",
	                     LINK_LIBRARY("opencl.bc") LINK_LIBRARY("ocml.bc") LINK_LIBRARY("ockl.bc"), options) > 0);
	build(machine, all_options, prelude, source);
	free(prelude);
	free(all_options);
	load(machine);
}

void machine_load_assembly(struct machine *machine, const char *source)
{
	char prelude[64];
	snprintf(prelude, sizeof(prelude), "FAMILY = %u\nLANES = %u\n", machine->target->family,
	         machine->target->lanes);
	build(machine, "-x assembler -Wno-unused-command-line-argument", prelude, source);
	load(machine);
}

void *machine_symbol(const struct machine *machine, const char *name)
{
	Elf *elf = open_elf(machine);
	void *found = NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		if (header->sh_type != SHT_SYMTAB)
			continue;
		const Elf64_Sym *symbols = elf_getdata(section, NULL)->d_buf;
		for (size_t i = 0; i < header->sh_size / sizeof(*symbols); i++)
			if (!strcmp(elf_strptr(elf, header->sh_link, symbols[i].st_name), name))
				found = machine->image + symbols[i].st_value;
	}
	elf_end(elf);
	if (!found)
		fail_msg("the code object has no symbol %s", name);
	return found;
}
