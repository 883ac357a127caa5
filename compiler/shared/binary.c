#include "compiler/shared/binary.h"

#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "compiler/shared/host_targets.h"
#include "util/config.h"

bool blob_starts_with(struct blob blob, const char *prefix)
{
	return blob.size >= strlen(prefix) && !memcmp(blob.data, prefix, strlen(prefix));
}

static bool target_is_host(const char *target)
{
	return !strcmp(target, HOST_TARGET) || level_of_host_target(target);
}

/* Bitcode is the same for every x86-64 level. */
static const char *bitcode_target(const char *target)
{
	return target_is_host(target) ? HOST_TARGET : target;
}

struct blob object_pack(enum binary_kind kind, const char *target, uint32_t flags, struct blob bitcode)
{
	struct object_header header = {
		.format_version = BINARY_FORMAT_VERSION,
		.llvm_version = TANDEM_LLVM_VERSION,
		.kind = kind,
		.flags = flags,
		.bitcode_hash = XXH3_64bits(bitcode.data, bitcode.size),
	};
	memcpy(header.magic, OBJECT_MAGIC, sizeof(header.magic));
	snprintf(header.target, sizeof(header.target), "%s", bitcode_target(target));

	char *data = malloc(sizeof(header) + bitcode.size);
	if (data)
		memcpy(mempcpy(data, &header, sizeof(header)), bitcode.data, bitcode.size);
	return (struct blob){ data, sizeof(header) + bitcode.size };
}

struct object_header object_header_of(struct blob object)
{
	struct object_header header;
	memcpy(&header, object.data, sizeof(header));
	return header;
}

struct blob object_bitcode(struct blob object)
{
	return (struct blob){ (char *)object.data + sizeof(struct object_header),
		              object.size - sizeof(struct object_header) };
}

const char *object_problem(struct blob binary, const char *target)
{
	if (!blob_starts_with(binary, OBJECT_MAGIC))
		return "is not an object or library";
	if (binary.size < sizeof(struct object_header))
		return "is damaged";
	struct object_header header = object_header_of(binary);
	struct blob bitcode = object_bitcode(binary);
	if (header.format_version != BINARY_FORMAT_VERSION)
		return "has a format that this Tandem does not know";
	if ((header.kind != BINARY_OBJECT && header.kind != BINARY_LIBRARY) ||
	    header.bitcode_hash != XXH3_64bits(bitcode.data, bitcode.size))
		return "is damaged";
	if (header.llvm_version > TANDEM_LLVM_VERSION)
		return "was made with a newer LLVM than this Tandem has";
	if (strncmp(header.target, bitcode_target(target), sizeof(header.target)) != 0)
		return "was made for another target";
	return NULL;
}

static bool notes_name_another_version(Elf_Data *notes)
{
	const uint32_t ours = BINARY_FORMAT_VERSION;
	GElf_Nhdr note;
	size_t owner_at, value_at;
	for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &owner_at, &value_at));) {
		const char *bytes = notes->d_buf;
		if (note.n_type == BINARY_NOTE_VERSION && note.n_namesz == sizeof(BINARY_NOTE_OWNER) &&
		    !memcmp(bytes + owner_at, BINARY_NOTE_OWNER, sizeof(BINARY_NOTE_OWNER)))
			return note.n_descsz != sizeof(ours) || memcmp(bytes + value_at, &ours, sizeof(ours)) != 0;
	}
	return false;
}

/* One without our note comes from another compiler, and is welcome. */
static bool is_code_object(Elf *elf, const char *target)
{
	GElf_Ehdr header;
	if (!gelf_getehdr(elf, &header) || header.e_type != ET_DYN ||
	    header.e_machine != (target_is_host(target) ? EM_X86_64 : EM_AMDGPU))
		return false;
	for (int i = 0; i < header.e_phnum; i++) {
		GElf_Phdr segment;
		if (!gelf_getphdr(elf, i, &segment))
			return false;
		if (segment.p_type != PT_NOTE)
			continue;
		Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_NHDR);
		if (!notes || notes_name_another_version(notes))
			return false;
	}
	return true;
}

enum binary_kind binary_kind_for_target(struct blob binary, const char *target)
{
	if (!object_problem(binary, target))
		return (enum binary_kind)object_header_of(binary).kind;

	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(binary.data, binary.size);
	bool usable = elf && is_code_object(elf, target);
	elf_end(elf);
	return usable ? BINARY_CODE_OBJECT : BINARY_INVALID;
}

bool is_binary(struct blob file)
{
	return blob_starts_with(file, ELFMAG) || blob_starts_with(file, OBJECT_MAGIC);
}
