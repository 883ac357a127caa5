/* A damaged code object gets a status. */
#include <elf.h>
#include <stdlib.h>

#include "tests/runtime/loader/helpers.h"
#include "util/random.h"

#define MUTANTS_PER_OBJECT 1500
#define MAX_CHANGES 4

static const char *const objects[] = { "gfx90c", "imports", "host" };

static void expect_damage(struct blob bytes, const char *part)
{
	hsa_executable_t executable = new_executable();
	assert_refused(load_bytes(executable, stand_in_gpu("gfx90c", ""), bytes), HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
	               part);
	assert_ok(hsa_executable_destroy(executable));
}

/* Changes the byte at `offset` from the first occurrence of `mark`. */
static void expect_damage_at(const char *mark, size_t offset, uint8_t value, const char *part)
{
	struct blob bytes = read_object("gfx90c");
	uint8_t *place = memmem(bytes.data, bytes.size, mark, strlen(mark));
	assert_non_null(place);
	place[offset] = value;
	expect_damage(bytes, part);
	free(bytes.data);
}

static void the_cause_is_named(void **state)
{
	(void)state;
	const size_t last_byte = sizeof(uint64_t) - 1, first_load = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr);
	expect_damage((struct blob){ "kernel void k() {}", 18 }, "not an ELF file");
	expect_damage_at(ELFMAG, EI_ABIVERSION, 1, "version 3");
	expect_damage_at(ELFMAG, offsetof(Elf64_Ehdr, e_type), ET_REL, "ld.lld -shared");
	expect_damage_at(ELFMAG, offsetof(Elf64_Ehdr, e_machine), EM_AARCH64, "neither");
	expect_damage_at(ELFMAG, offsetof(Elf64_Ehdr, e_machine), EM_X86_64, "did not write");
	expect_damage_at(ELFMAG, first_load + offsetof(Elf64_Phdr, p_offset) + last_byte, 0xff, "outside the file");
	expect_damage_at(ELFMAG, first_load + offsetof(Elf64_Phdr, p_memsz) + last_byte, 0xff, "too large");
	expect_damage_at("AMDGPU", 8, 0xc1, "not MessagePack");
	expect_damage_at("global_buffer", 0, 'x', "unknown kind");
	expect_damage_at(".wavefront_size", strlen(".wavefront_size"), 0xc0, ".wavefront_size");
	expect_damage_at(".kernarg_segment_size", strlen(".kernarg_segment_size") + 1, 0, "outside its kernarg");
}

static void no_truncated_object_loads(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(objects); i++) {
		struct blob bytes = read_object(objects[i]);
		assert_true(exercise_loader(bytes.data, bytes.size) > 0);
		for (size_t size = bytes.size - 1; size > 0; size = size * 31 / 32) {
			bytes.data = realloc(bytes.data, size); // NOLINT(bugprone-suspicious-realloc-usage)
			assert_int_equal(exercise_loader(bytes.data, size), 0);
		}
		free(bytes.data);
	}
}

/* Changes go to bytes that are not zero, or next to them: most of a file is padding. */
static void mutate(uint8_t *bytes, size_t size, struct random *random)
{
	for (uint64_t changes = 1 + random_below(random, MAX_CHANGES); changes > 0;) {
		size_t at = random_below(random, size - sizeof(uint64_t));
		if (!bytes[at])
			continue;
		bytes[at + random_below(random, 2) * random_below(random, sizeof(uint64_t))] = random_next(random);
		changes--;
	}
}

static void mutants_do_no_harm(void **state)
{
	(void)state;
	struct random random = { 1 };
	for (size_t i = 0; i < ARRAY_SIZE(objects); i++) {
		struct blob bytes = read_object(objects[i]);
		uint8_t *mutant = malloc(bytes.size);
		unsigned refused = 0;
		for (int round = 0; round < MUTANTS_PER_OBJECT; round++) {
			mutate(memcpy(mutant, bytes.data, bytes.size), bytes.size, &random);
			refused += exercise_loader(mutant, bytes.size) == 0;
			assert_int_equal(stand_in.allocations, 0);
		}
		assert_in_range(refused, MUTANTS_PER_OBJECT / 20, MUTANTS_PER_OBJECT - MUTANTS_PER_OBJECT / 20);
		free(mutant);
		free(bytes.data);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_cause_is_named),
		cmocka_unit_test(no_truncated_object_loads),
		cmocka_unit_test(mutants_do_no_harm),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
