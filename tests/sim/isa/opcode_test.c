/* Usage: test_isa_opcode [TARGET MACHINE_CODE]
 * Walks every opcode that LLVM knows for each instruction set. Each is modelled, or of a kind that OpenCL C never
 * becomes. So an instruction that a new LLVM starts to emit cannot be missing.
 * With a file it checks the instructions in that instead, of which none may be left out. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/isa/decode.h"
#include "sim/isa/disassembler.h"
#include "tests/sim/isa/snippet.h"
#include "tests/support/test.h"

/* clang-format off */
static const char *const left_out[] = {
	/* Graphics and images */
	"exp *", "lds_*_load *", "v_interp_*", "v_cube*", "v_mullit_*", "v_screen_*", "v_cvt_pkaccum_*", "s_wqm_*",
	"s_quadmask_*", "s_bitreplicate_*", "s_wait_event *", "s_endpgm_ordered_*", "image_*", "ds_bvh_*", "*_gs_reg_*",
	"*buffer_*_format_*", "s_buffer_*", "v_???_legacy_f32_e*",
	/* GDS, and forms of memory access that only assembly or an AMD built-in asks for */
	"* gds*", "ds_gws_sema_*", "ds_ordered_*", "ds_append*", "ds_consume*", "ds_wrap_*", "ds_condxchg32_*", "ds_*_src2_*",
	"ds_wrxchg2*", "ds_storexchg_2addr_*", "*_addtid*", "* lds*", "* tfe*", "buffer_*_lds_*", "s_scratch_*",
	"s_atc_*", "s_dcache_discard*",
	/* bfloat16 outside matrices, and motion search */
	"*_dot2*_bf16*", "v_*qsad_*",
	/* Debuggers, the driver's own handler, and control flow that LLVM does not use */
	"s_cbranch_cdbg*", "s_ttracedata*", "s_setkill *", "s_sendmsghalt *", "s_endpgm_saved*", "s_rfe_restore_*",
	"v_clrexcp*", "s_cbranch_?_fork *", "s_cbranch_join *", "s_setvskip *", "s_subvector_*", "s_set_gpr_idx_mode *",
	"s_get_waveid_*", "?_movrelsd_2_*", "v_swaprel_*",
	/* gfx7's approximations for old graphics interfaces */
	"v_???_clamp_f??_e*",
	/* The high word of a source that has 32 bits */
	"v_align*op_sel:?*1*,0,0?", "v_mad_?32_?16 *op_sel:?0,0,1*", "v_cvt_f16_f32*op_sel:?1*", "v_sat_pk_*op_sel:?1*",
};
/* clang-format on */

/* Where the opcode lies in the first dword. */
static const struct encoding {
	unsigned targets;
	uint32_t prefix;
	unsigned shift, bits;
} encodings[] = {
	{ ON_ALL, 0x00000000, 25, 6 },      /* VOP2 */
	{ ON_ALL, 0x7c000000, 17, 8 },      /* VOPC */
	{ ON_ALL, 0x7e000000, 9, 8 },       /* VOP1 */
	{ ON_ALL, 0x80000000, 23, 7 },      /* SOP2 and SOPK */
	{ ON_ALL, 0xbe800000, 8, 8 },       /* SOP1 */
	{ ON_ALL, 0xbf000000, 16, 8 },      /* SOPC and SOPP */
	{ ON_GFX7, 0xc0000000, 22, 5 },     /* SMRD */
	{ ON_GFX7, 0xc00000ff, 22, 4 },     /* with a literal offset */
	{ ON_GFX7, 0xd0000000, 17, 9 },     /* VOP3 */
	{ ON_GFX7, 0xd8000000, 18, 8 },     /* DS */
	{ ON_GFX7, 0xdc000000, 18, 7 },     /* FLAT */
	{ ON_GFX7, 0xe0000000, 18, 7 },     /* MUBUF */
	{ ON_GFX7, 0xe0008000, 18, 6 },     /* with addr64 */
	{ FROM_GFX8, 0xc0000000, 16, 14 },  /* all that have two dwords */
	{ FROM_GFX8, 0xdc000000, 14, 12 },  /* FLAT, with its choice of segment */
	{ FROM_GFX10, 0xd4000800, 16, 10 }, /* VOP3, with the high word of each source in turn */
	{ FROM_GFX10, 0xd4001000, 16, 10 }, { FROM_GFX10, 0xd4002000, 16, 10 },
};

#define FIRST_LONG_PREFIX 0xc0000000
#define SOURCE_V0 0x100
#define SOURCE_ZERO 0x80
#define SOURCE_LITERAL 0xff

/* The first that LLVM takes is used: VOP3's sources from three down to none, and then FLAT with no scalar address. */
static const uint32_t second_dwords[] = {
	SOURCE_V0 | SOURCE_V0 << 9 | SOURCE_ZERO << 18, SOURCE_V0 | SOURCE_V0 << 9, SOURCE_V0, 0, 0x7c0000, 0x7d0000,
};

static bool is_left_out(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(left_out); i++)
		if (!fnmatch(left_out[i], text, 0))
			return true;
	return false;
}

static struct disassembler *open_disassembler(const struct target *target)
{
	char why[256];
	struct disassembler *disassembler = disassembler_create(target->chip, target->lanes == 32, why, sizeof(why));
	if (!disassembler)
		fail_msg("%s", why);
	return disassembler;
}

/* An instruction of the walk, or of a listing. */
struct sample {
	uint32_t code[4], opcode_mask;
	char text[MAX_TEXT_BYTES];
};

struct samples {
	struct sample *items;
	size_t count;
};

static bool find_operands(struct disassembler *disassembler, const struct encoding *encoding, uint32_t opcode,
                          struct sample *sample)
{
	sample->opcode_mask = UINT32_MAX << encoding->shift;
	for (size_t i = 0; i < ARRAY_SIZE(second_dwords); i++) {
		sample->code[0] = encoding->prefix | opcode << encoding->shift;
		if (encoding->prefix < FIRST_LONG_PREFIX && encoding->shift > 8)
			sample->code[0] |= second_dwords[i] & SOURCE_V0;
		sample->code[1] = second_dwords[i];
		if (disassemble(disassembler, sample->code, sizeof(sample->code), sample->text, sizeof(sample->text)) &&
		    !strstr(sample->text, "/*"))
			return !after_prefix(sample->text, ".long");
	}
	return false;
}

static struct samples walk(const struct target *target)
{
	struct disassembler *disassembler = open_disassembler(target);
	struct samples samples = { 0 };
	for (const struct encoding *encoding = encodings; encoding < encodings + ARRAY_SIZE(encodings); encoding++) {
		if (!target_is_in(target, encoding->targets))
			continue;
		samples.items =
		        reallocarray(samples.items, samples.count + (1u << encoding->bits), sizeof(struct sample));
		assert_non_null(samples.items);
		for (uint32_t opcode = 0; opcode < 1u << encoding->bits; opcode++) {
			samples.items[samples.count] = (struct sample){ 0 };
			samples.count += find_operands(disassembler, encoding, opcode, &samples.items[samples.count]);
		}
	}
	disassembler_destroy(disassembler);
	assert_true(samples.count > 1000);
	return samples;
}

/* Says so if it is not. */
static bool is_modelled(const struct target *target, const char *text, uint32_t first_dword)
{
	struct instruction *decoded = instruction_decode(target->family, target->lanes, text, first_dword);
	bool modelled = !decoded->problem;
	if (!modelled)
		print_error("%s: %s\n", target->name, decoded->problem);
	instruction_destroy(decoded);
	return modelled;
}

static void every_opcode_is_modelled_or_left_out(void **state)
{
	static const char *const instruction_sets[] = { "gfx700", "gfx801", "gfx90c", "gfx1013", "gfx1035", "gfx1151" };
	(void)state;
	unsigned missing = 0;
	for (size_t i = 0; i < ARRAY_SIZE(instruction_sets); i++) {
		const struct target *target = target_named(instruction_sets[i]);
		struct samples samples = walk(target);
		for (const struct sample *sample = samples.items; sample < samples.items + samples.count; sample++)
			missing += !is_left_out(sample->text) && !is_modelled(target, sample->text, sample->code[0]);
		free(samples.items);
	}
	assert_int_equal(missing, 0);
}

/* The next line such as `s_nop 0 ; encoding: [0x00,0x00,0x80,0xbf]`. Returns its size in bytes, or 0 at the end. */
static size_t read_listed(FILE *listing, struct sample *listed)
{
	static const char marker[] = "; encoding: ";
	char line[1024], *at = NULL;
	while (!at && fgets(line, sizeof(line), listing))
		at = strstr(line, marker);
	if (!at)
		return 0;
	*listed = (struct sample){ 0 };
	const char *start = line + strspn(line, " \t");
	int length = (int)(at - start);
	while (start[length - 1] == ' ')
		length--;
	snprintf(listed->text, sizeof(listed->text), "%.*s", length, start);
	size_t size = 0;
	for (at += strlen(marker); at && size < sizeof(listed->code); at = strchr(at + 1, ','))
		((uint8_t *)listed->code)[size++] = (uint8_t)strtoul(at + 1, NULL, 0);
	return size;
}

/* Says so if it is not. */
static bool is_printed_as_listed(struct disassembler *disassembler, const struct sample *listed, size_t size)
{
	char text[MAX_TEXT_BYTES] = "";
	if (disassemble(disassembler, listed->code, size, text, sizeof(text)) == size && !strcmp(text, listed->text))
		return true;
	print_error("`%s` is printed as `%s`\n", listed->text, text);
	return false;
}

/* The listing that llvm-mc makes of the samples for gfx700. It leaves out those that it does not take. */
static FILE *assemble_for_gfx700(struct samples samples)
{
	int source = memfd_create("source", 0);
	for (size_t i = 0; i < samples.count; i++)
		assert_true(dprintf(source, "%s\n", samples.items[i].text) > 0);
	char command[512];
	snprintf(command, sizeof(command), LLVM_MC " -triple amdgcn -mcpu=gfx700 -show-encoding /dev/fd/%d 2>/dev/null",
	         source);
	FILE *listing = popen(command, "r"); // NOLINT(bugprone-command-processor): the command is our own
	assert_non_null(listing);
	close(source);
	return listing;
}

static void gfx700_opcodes_assemble_to_what_they_came_from(void **state)
{
	(void)state;
	struct samples samples = walk(target_named("gfx700"));
	FILE *listing = assemble_for_gfx700(samples);
	for (const struct sample *sample = samples.items; sample < samples.items + samples.count; sample++) {
		struct sample listed;
		/* The two encodings of these are printed alike. */
		bool is_ambiguous = !strcmp(sample->text, "v_nop") || !strcmp(sample->text, "v_clrexcp");
		if (!read_listed(listing, &listed) ||
		    (!is_ambiguous && ((listed.code[0] ^ sample->code[0]) & sample->opcode_mask)))
			fail_msg("%08x is printed as `%s`, which is not its opcode", sample->code[0], sample->text);
	}
	assert_int_equal(pclose(listing), 0);
	free(samples.items);
}

/* The chips on either side name nearly all of its instructions, and so show any that gfx7.c has forgotten. */
static void gfx700_prints_what_llvm_assembles(void **state)
{
	static const char *const neighbours[] = { "gfx700", "gfx801", "gfx1013.wave64" };
	(void)state;
	struct disassembler *disassembler = open_disassembler(target_named("gfx700"));
	for (size_t i = 0; i < ARRAY_SIZE(neighbours); i++) {
		struct samples samples = walk(target_named(neighbours[i]));
		FILE *listing = assemble_for_gfx700(samples);
		unsigned count = 0, wrong = 0;
		struct sample listed;
		for (size_t size; (size = read_listed(listing, &listed)); count++)
			wrong += !is_left_out(listed.text) && !is_printed_as_listed(disassembler, &listed, size);
		pclose(listing);
		free(samples.items);
		assert_int_equal(wrong, 0);
		assert_true(count > 500);
	}
	disassembler_destroy(disassembler);
}

static void assert_gfx700_assembles_to(struct samples samples)
{
	FILE *listing = assemble_for_gfx700(samples);
	for (const struct sample *sample = samples.items; sample < samples.items + samples.count; sample++) {
		struct sample listed;
		/* The top half of a relocated distance is a literal, however small. llvm-mc would not make it one. */
		bool has_small_literal =
		        after_prefix(sample->text, "s_addc_u32") && (uint8_t)(sample->code[0] >> 8) == SOURCE_LITERAL;
		if (!read_listed(listing, &listed) ||
		    (!has_small_literal && memcmp(listed.code, sample->code, sizeof(listed.code)) != 0))
			fail_msg("%08x %08x is not `%s`", sample->code[0], sample->code[1], sample->text);
	}
	assert_int_equal(pclose(listing), 0);
}

static void compiled_code_is_modelled(void **state)
{
	char **arguments = *state;
	const struct target *target = target_named(arguments[1]);
	struct blob code;
	assert_int_equal(blob_read_file(arguments[2], &code), 0);
	struct disassembler *disassembler = open_disassembler(target);
	struct samples samples = { calloc(code.size / sizeof(uint32_t), sizeof(struct sample)), 0 };
	unsigned missing = 0;
	for (size_t at = 0, size; at < code.size; at += size) {
		struct sample *sample = &samples.items[samples.count++];
		size = disassemble(disassembler, (char *)code.data + at, code.size - at, sample->text,
		                   sizeof(sample->text));
		assert_in_range(size, 1, sizeof(sample->code));
		memcpy(sample->code, (char *)code.data + at, size);
		missing += !is_modelled(target, sample->text, sample->code[0]);
	}
	print_message("%s: %zu instructions\n", target->name, samples.count);
	assert_int_equal(missing, 0);
	if (target->family == GFX7)
		assert_gfx700_assembles_to(samples);
	disassembler_destroy(disassembler);
	free(samples.items);
	free(code.data);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest of_file[] = { cmocka_unit_test_prestate(compiled_code_is_modelled, argv) };
	if (argc == 3)
		return cmocka_run_group_tests(of_file, NULL, NULL);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_opcode_is_modelled_or_left_out),
		cmocka_unit_test(gfx700_opcodes_assemble_to_what_they_came_from),
		cmocka_unit_test(gfx700_prints_what_llvm_assembles),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
