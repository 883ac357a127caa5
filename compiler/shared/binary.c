#include "compiler/shared/binary.h"

#include <elf.h>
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
	};
	memcpy(header.magic, OBJECT_MAGIC, sizeof(header.magic));
	snprintf(header.target, sizeof(header.target), "%s", bitcode_target(target));

	struct blob object = { malloc(sizeof(header) + bitcode.size), sizeof(header) + bitcode.size };
	if (!object.data)
		return object;
	memcpy(mempcpy(object.data, &header, sizeof(header)), bitcode.data, bitcode.size);
	header.checksum = checksum_around(object, offsetof(struct object_header, checksum));
	memcpy(object.data, &header, sizeof(header));
	return object;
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

static uint64_t object_checksum(struct blob object)
{
	if (object_header_of(object).format_version >= FIRST_SEALED_VERSION)
		return checksum_around(object, offsetof(struct object_header, checksum));
	struct blob bitcode = object_bitcode(object);
	return XXH3_64bits(bitcode.data, bitcode.size);
}

const char *object_problem(struct blob binary, const char *target)
{
	if (!blob_starts_with(binary, OBJECT_MAGIC))
		return "is not an object or library";
	if (binary.size < sizeof(struct object_header))
		return "is damaged";
	struct object_header header = object_header_of(binary);
	if (header.format_version > BINARY_FORMAT_VERSION)
		return "has a newer format than this Tandem knows";
	if (!header.format_version || (header.kind != BINARY_OBJECT && header.kind != BINARY_LIBRARY) ||
	    header.checksum != object_checksum(binary))
		return "is damaged";
	if (header.llvm_version > TANDEM_LLVM_VERSION)
		return "was made with a newer LLVM than this Tandem has";
	if (strncmp(header.target, bitcode_target(target), sizeof(header.target)) != 0)
		return "was made for another target";
	return NULL;
}

static bool is_code_object(struct blob binary, const char *target)
{
	Elf64_Ehdr header;
	if (!blob_starts_with(binary, ELFMAG) || binary.size < sizeof(header))
		return false;
	memcpy(&header, binary.data, sizeof(header));
	return header.e_type == ET_DYN && header.e_machine == (target_is_host(target) ? EM_X86_64 : EM_AMDGPU);
}

enum binary_kind binary_kind_for_target(struct blob binary, const char *target)
{
	if (!object_problem(binary, target))
		return (enum binary_kind)object_header_of(binary).kind;
	return is_code_object(binary, target) ? BINARY_CODE_OBJECT : BINARY_INVALID;
}

bool is_binary(struct blob file)
{
	return blob_starts_with(file, ELFMAG) || blob_starts_with(file, OBJECT_MAGIC);
}
