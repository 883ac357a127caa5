/* Walks every opcode that LLVM knows for each instruction set. Each is modelled, or of a kind that OpenCL C never
 * becomes. So an instruction that a new LLVM starts to emit cannot be missing. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "sim/isa/decode.h"
#include "sim/isa/disassembler.h"
#include "tests/sim/isa/machine.h"
#include "tests/support/test.h"

/* clang-format off */
static const char *const left_out[] = {
	/* Graphics and images */
	"exp *", "lds_*_load *", "v_interp_*", "v_cube*", "v_mullit_*", "v_screen_*", "v_cvt_pkaccum_*", "s_wqm_*",
	"s_quadmask_*", "s_bitreplicate_*", "s_wait_event *", "s_endpgm_ordered_*", "image_*", "ds_bvh_*", "*_gs_reg_*",
	"*buffer_*_format_*", "s_buffer_*", "v_???_legacy_f32_e*",
	/* GDS, and forms of memory access that only assembly or an AMD built-in asks for */
	"* gds*", "ds_gws_*", "ds_ordered_*", "ds_append*", "ds_consume*", "ds_wrap_*", "ds_condxchg32_*", "ds_*_src2_*",
	"ds_wrxchg2*", "ds_storexchg_2addr_*", "*_addtid*", "* lds*", "* tfe*", "buffer_store_lds_*", "s_scratch_*",
	"s_atc_*", "s_dcache_discard*",
	/* Matrices, bfloat16 and motion search */
	"v_wmma_*", "*_bf16*", "v_*qsad_*",
	/* Debuggers, the driver's own handler, and control flow that LLVM does not use */
	"s_cbranch_cdbg*", "s_ttracedata*", "s_setkill *", "s_sendmsghalt *", "s_endpgm_saved*", "s_rfe_restore_*",
	"v_clrexcp*", "s_cbranch_?_fork *", "s_cbranch_join *", "s_setvskip *", "s_subvector_*", "s_set_gpr_idx_mode *",
	"?_movrelsd_2_*", "v_swaprel_*",
	/* The high word of a source that has 32 bits */
	"v_align*op_sel:?*1*,0,0?", "v_mad_?32_?16 *op_sel:?0,0,1*", "v_cvt_f16_f32*op_sel:?1*", "v_sat_pk_*op_sel:?1*",
};
/* clang-format on */

/* Where the opcode lies in the first dword. */
static const struct encoding {
	uint32_t prefix;
	unsigned shift, bits;
} encodings[] = {
	{ 0x00000000, 25, 6 },  /* VOP2 */
	{ 0x7c000000, 17, 8 },  /* VOPC */
	{ 0x7e000000, 9, 8 },   /* VOP1 */
	{ 0x80000000, 23, 7 },  /* SOP2 and SOPK */
	{ 0xbe800000, 8, 8 },   /* SOP1 */
	{ 0xbf000000, 16, 8 },  /* SOPC and SOPP */
	{ 0xc0000000, 16, 14 }, /* all that have two dwords */
	{ 0xd4000800, 16, 10 }, /* VOP3, with the high word of each source in turn */
	{ 0xd4001000, 16, 10 }, { 0xd4002000, 16, 10 }, { 0xdc000000, 14, 12 }, /* FLAT, with its choice of segment */
};

/* Zeros are s0, v0 or absent. Some sources must be vector registers, and a flat access has no scalar base. */
static const uint32_t operand_bits[][2] = {
	{ 0, 0 }, { 0x100, 0x100 }, { 0x100, 0x20100 }, { 0x100, 0x4020100 }, { 0, 0x7c0000 }, { 0, 0x7d0000 },
};

static bool is_left_out(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(left_out); i++)
		if (!fnmatch(left_out[i], text, 0))
			return true;
	return false;
}

struct walk {
	const struct target *target;
	struct disassembler *disassembler;
	unsigned modelled, missing;
};

static void try_opcode(struct walk *walk, const struct encoding *encoding, uint32_t opcode)
{
	for (size_t i = 0; i < ARRAY_SIZE(operand_bits); i++) {
		uint32_t first = encoding->prefix | opcode << encoding->shift;
		uint32_t code[4] = { encoding->shift > 8 ? first | operand_bits[i][0] : first, operand_bits[i][1] };
		char text[MAX_TEXT_BYTES];
		if (!disassemble(walk->disassembler, code, sizeof(code), text, sizeof(text)) || strstr(text, "/*"))
			continue;
		struct instruction *decoded =
		        instruction_decode(walk->target->family, walk->target->lanes, text, code[0]);
		walk->modelled += !decoded->problem;
		if (decoded->problem && !is_left_out(text)) {
			print_error("%s: %s\n", walk->target->name, decoded->problem);
			walk->missing++;
		}
		instruction_destroy(decoded);
		return;
	}
}

static void every_opcode_is_modelled_or_left_out(void **state)
{
	static const char *const instruction_sets[] = { "gfx801", "gfx90c", "gfx1035", "gfx1151" };
	(void)state;
	unsigned missing = 0;
	for (size_t i = 0; i < ARRAY_SIZE(instruction_sets); i++) {
		char why[256];
		struct walk walk = { .target = target_named(instruction_sets[i]) };
		walk.disassembler = disassembler_create(walk.target->chip, walk.target->lanes == 32, why, sizeof(why));
		assert_non_null(walk.disassembler);
		for (const struct encoding *encoding = encodings; encoding < encodings + ARRAY_SIZE(encodings);
		     encoding++)
			for (uint32_t opcode = 0; opcode < 1u << encoding->bits; opcode++)
				try_opcode(&walk, encoding, opcode);
		disassembler_destroy(walk.disassembler);
		assert_true(walk.modelled > 1000);
		missing += walk.missing;
	}
	assert_int_equal(missing, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_opcode_is_modelled_or_left_out) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
