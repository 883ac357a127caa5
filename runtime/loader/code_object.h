/* A code object, read and checked. Whatever is here may be used without further checks: every segment lies in the
 * file, and every symbol, entry point and relocation in the image. Offsets count from the start of the image. */
#pragma once

#include <msgpack.h>
#include <tandem/hsa_ext.h>

#include "runtime/core/agent.h"
#include "util/table.h"

#define KERNEL_SUFFIX ".kd"
#define IMAGE_PAGE_BYTES 4096

struct segment {
	uint64_t offset, bytes;
	uint64_t file_offset, file_bytes;
	bool writable, executable;
};

struct kernel_metadata {
	struct table_link link; /* keyed by the hash of `symbol` */
	const char *symbol;
	uint32_t kernarg_bytes, kernarg_alignment;
	tandem_kernel_info_t info;
};

struct definition {
	const char *name;
	hsa_symbol_kind_t kind;
	uint64_t offset, bytes;
	uint32_t alignment;
	bool read_only, weak;
	struct {
		uint32_t group_bytes, private_bytes, kernarg_bytes, kernarg_alignment;
		bool dynamic_stack;
		const tandem_kernel_info_t *info; /* NULL if the metadata leaves the kernel out */
	} kernel;
};

/* Stores `addend`, plus the address of the image or of an import, or half of that sum. */
struct relocation {
	uint64_t offset, addend;
	enum {
		STORE_ALL,
		STORE_LOW_HALF,
		STORE_HIGH_HALF
	} store;
	enum {
		FROM_ZERO,
		FROM_IMAGE,
		FROM_IMPORT,
		FROM_WEAK_IMPORT
	} origin;
	const char *import;
	bool is_call;
};

struct code_object {
	msgpack_zone *arena; /* holds everything that this structure points to, but for `file` */
	const uint8_t *file;
	size_t file_bytes;

	bool for_host;
	uint32_t version;
	uint32_t elf_flags;      /* for a GPU: the chip and its features */
	uint32_t x86_64_level;   /* for the host */
	const char *target_name; /* as in the metadata, or NULL */

	uint64_t image_bytes, image_alignment;
	uint64_t read_only_bytes; /* the pages before the first writable one */
	struct segment *segments;
	struct definition *definitions;
	struct relocation *relocations;
	size_t segment_count, definition_count, relocation_count;
	struct table metadata; /* of struct kernel_metadata */
};

/* The object keeps the pointer `file`, but only loading reads through it again. A failure leaves nothing behind. */
hsa_status_t code_object_read(struct code_object *object, const void *file, size_t file_bytes);
void code_object_release(struct code_object *object);

/* Why `agent` cannot run the object, as a phrase, or NULL if it can. */
const char *code_object_mismatch(const struct code_object *object, const struct agent *agent);

/* Answers the queries that symbols of code objects and of executables share; their numbers are the same. */
hsa_status_t definition_get_info(const struct definition *definition, hsa_code_symbol_info_t attribute, void *value);

/* Fails unless `module_name` is NULL or empty: ELF code objects have no modules. */
hsa_status_t refuse_module(const char *module_name);

uint64_t name_hash(const char *name);
