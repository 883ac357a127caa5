/* Instructions and modifiers that random kernels reach seldom or never, against values worked out from their
 * definitions. */

#include "tests/sim/isa/snippet.h"
#include "tests/support/test.h"

#define POISON 0xdeadbeef
#define SET(reg, value) "v_mov_b32 " #reg ", " #value ";"
#define SCALAR_RESULT ";v_mov_b32 v1, s4"
#define SCC_RESULT ";s_cselect_b32 s4, 1, 0" SCALAR_RESULT
#define SET_MODE(shift, bits, value) "s_setreg_imm32_b32 hwreg(HW_REG_MODE, " #shift ", " #bits "), " #value ";"
#define LDS_READY "s_mov_b32 m0, -1; v_lshlrev_b32 v2, 2, v0;"
#define ALL_ROWS " row_mask:0xf bank_mask:0xf"

/* clang-format off */
static const struct example {
	unsigned targets, lane;
	uint32_t expected;
	const char *code;
} examples[] = {
	/* What is not initialised */
	{ ON_ALL, 5, POISON, "v_mov_b32 v1, v7" },
	{ ON_ALL, 5, POISON, "v_mov_b32 v1, s9" },
	{ ON_ALL, 5, POISON, LDS_READY "ds_read_b32 v1, v2" },

	/* Scalar */
	{ ON_ALL, 0, 1, "s_add_i32 s4, 0x7fffffff, 1" SCC_RESULT },
	{ ON_ALL, 0, 0, "s_add_u32 s4, 0x7fffffff, 1" SCC_RESULT },
	{ ON_ALL, 0, 1, "s_cmp_eq_u32 0, 0; s_addc_u32 s4, -1, 0" SCC_RESULT },
	{ ON_ALL, 0, 0xfffffffb, "s_movk_i32 s4, 0xfffb" SCALAR_RESULT },
	{ ON_ALL, 0, 1, "s_mov_b32 s4, 0xfffb; s_cmpk_eq_u32 s4, 0xfffb" SCC_RESULT },
	{ ON_ALL, 0, 0xfffffffa, "s_mov_b32 s5, 0xa00; s_bfe_i32 s4, s5, 0x40008" SCALAR_RESULT },
	{ ON_ALL, 0, 23, "s_flbit_i32 s4, 0xfffffe00" SCALAR_RESULT },
	{ ON_ALL, 0, 0, "s_mov_b64 s[6:7], 0x80000000; v_mov_b32 v1, s7" },
	{ ON_ALL, 0, 0xffffffff, "s_ashr_i64 s[6:7], 0x80000000, 0; v_mov_b32 v1, s7" },
	{ ON_ALL, 0, 7, "s_mov_b32 s6, 7; s_mov_b32 m0, 2; s_movrels_b32 s4, s4" SCALAR_RESULT },
	/* v_readfirstlane_b32 m0, v2, which LLVM 22 does not assemble */
	{ UP_TO_GFX10, 0, 7, SET(v2, 7) ".long 0x7ef80502; s_mov_b32 s4, m0" SCALAR_RESULT },
	{ ON_GFX11, 0, 7, SET(v2, 7) ".long 0x7efa0502; s_mov_b32 s4, m0" SCALAR_RESULT },
	{ ON_GFX9, 0, 0x00010002, "s_getreg_b32 s4, hwreg(HW_REG_SH_MEM_BASES)" SCALAR_RESULT },
	{ FROM_GFX9, 0, 0x20000, "s_mov_b64 s[6:7], src_private_base; v_mov_b32 v1, s7" },
	{ ON_GFX11 | ONLY_GFX115, 0, 0x40e00000, "s_mov_b32 s4, 1.0; s_mov_b32 s5, 0x40400000; s_fmac_f32 s4, s5, 2.0" SCALAR_RESULT },
	{ ON_GFX11 | ONLY_GFX115, 0, 0x4200, "s_add_f16 s4, 1.0, 2.0" SCALAR_RESULT },
	{ ON_GFX11 | ONLY_GFX115, 0, 1, "s_cmp_nlt_f32 0x7fc00000, 1.0" SCC_RESULT },

	/* Inactive lanes */
	{ ON_ALL, 1, 9, SET(v1, 9) "s_mov_b32 exec_lo, 5; v_mov_b32 v1, 3" },
	{ ON_ALL | ONLY_WAVE64, 0, 5, "s_mov_b64 exec, 5; v_cmp_eq_u32 vcc, v0, v0; v_mov_b32 v1, vcc_lo" },
	{ FROM_GFX10 | ONLY_WAVE32, 0, 7, "s_mov_b32 vcc_hi, 7; v_cmp_eq_u32 vcc_lo, v0, v0; v_mov_b32 v1, vcc_hi" },
	{ FROM_GFX9, 0, 0xfffffff9, "s_andn1_wrexec_b64 s[4:5], 6; all_lanes" SCALAR_RESULT },
	{ UP_TO_GFX9, 0, 7, "v_cmpx_gt_u32 vcc, 3, v0; v_mov_b32 v1, exec_lo" },
	{ FROM_GFX10, 0, 7, "v_cmpx_gt_u32 3, v0; v_mov_b32 v1, exec_lo" },

	/* Integers */
	{ FROM_GFX8, 0, 0x00ff4411, SET(v2, 0x11223344) SET(v3, 0x0c0d0407) "v_perm_b32 v1, v2, 0, v3" },
	{ FROM_GFX8, 0, 0xff00ff00, SET(v2, 0x80008000) SET(v3, 0x0b090a08) "v_perm_b32 v1, v2, 0, v3" },
	{ ON_ALL, 0, 0x44000000, SET(v2, 0x11223344) "v_alignbyte_b32 v1, v2, 0, 1" },
	{ ON_ALL, 0, 0, "v_bfe_i32 v1, -1, 4, 0" },
	{ ON_ALL, 0, 0xffffffff, "v_ffbh_i32 v1, -1" },
	{ ON_ALL, 0, 0x105, SET(v2, 0x0aff) SET(v3, 0x0800) "v_sad_u8 v1, v2, v3, 4" },
	{ ON_ALL, 0, 6, SET(v2, 0x0aff) SET(v3, 0x0800) "v_msad_u8 v1, v2, v3, 4" },
	{ ON_ALL, 0, 0x0980, SET(v2, 0x0aff) SET(v3, 0x0800) "v_lerp_u8 v1, v2, v3, 1" },
	{ ON_ALL | ONLY_WAVE64, 40, 40, "v_mbcnt_lo_u32_b32 v1, -1, 0; v_mbcnt_hi_u32_b32 v1, -1, v1" },
	{ ON_GFX10 | HAS_DOT_PRODUCTS, 0, 1, SET(v2, 0xff02) SET(v3, 0x0301) "v_dot4_i32_i8 v1, v2, v3, 2" },
	{ ON_GFX11, 0, 0xffffff01, SET(v2, 0xff) "v_dot4_i32_iu8 v1, v2, v2, 0 neg_lo:[1,0,0]" },
	{ FROM_GFX10 | HAS_DOT_PRODUCTS, 0, 0xc0000000, SET(v2, 0x40003c00) "v_dot2_f32_f16 v1, v2, v2, 1.0 neg_hi:[1,0,0]" },
	{ ON_GFX10 | HAS_DOT_PRODUCTS, 0, 3 * 2 + 2 * 2, SET(v2, 0x30002) "v_dot2_u32_u16 v1, v2, v2, 0 op_sel:[1,0,0] op_sel_hi:[0,0,1]" },
	{ ON_GFX11, 0, 0xdead4600, SET(v2, 0x40003c00) ".long 0xd6660001, 0x03ca0502" }, /* v_dot2_f16_f16 v1, v2, v2, 1.0 */
	{ FROM_GFX8, 0, 0x80000000, SET(v2, 0x800000) SET(v3, 0x7fffff) "v_mad_i32_i24 v1, v2, v3, 5 clamp" },

	/* The other half of a 16-bit result */
	{ GFX8_AND_GFX9, 0, 0x00000003, SET(v1, -1) "v_add_u16_e64 v1, 1, 2" },
	{ ON_GFX10, 0, 0xffff0003, SET(v1, -1) "v_add_nc_u16 v1, 1, 2" },
	{ ON_GFX8, 0, 0x00000007, SET(v1, -1) "v_mad_u16 v1, 2, 3, 1" },
	{ ON_GFX9, 0, 0xffff0007, SET(v1, -1) "v_mad_u16 v1, 2, 3, 1" },
	{ ON_GFX9, 0, 0x00000007, SET(v1, -1) "v_mad_legacy_u16 v1, 2, 3, 1" },
	{ ON_GFX9 | ON_GFX10, 0, 0x000b0005, SET(v1, 0x20005) "v_mad_u16 v1, v1, v1, 1 op_sel:[1,0,0,1]" },

	/* SDWA, packed and mixed */
	{ GFX8_AND_GFX9 | ON_GFX10, 0, 0xffffff80, SET(v2, 0x8000) "v_mov_b32_sdwa v1, sext(v2) src0_sel:BYTE_1" },
	{ GFX8_AND_GFX9 | ON_GFX10, 0, 0xff800000, SET(v2, 0x80) "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_2 dst_unused:UNUSED_SEXT" },
	{ GFX8_AND_GFX9 | ON_GFX10, 0, 0xde80beef, SET(v2, 0x80) "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE" },
	{ GFX8_AND_GFX9 | ON_GFX10, 0, 0xc0000000, SET(v2, 0x40000000) "v_cvt_f32_f16_sdwa v1, -|v2| src0_sel:WORD_1" },
	{ FROM_GFX9, 0, 0x00020004, SET(v1, 0x30001) "v_pk_add_u16 v1, v1, 1 op_sel:[1,0] op_sel_hi:[0,0]" },
	{ FROM_GFX9, 0, 0x40003c00, SET(v1, 0x40004000) "v_pk_add_f16 v1, v1, 1.0 neg_lo:[0,1]" },
	{ FROM_GFX9, 0, 0x80007fff, SET(v1, 0x90007000) "v_pk_add_i16 v1, v1, v1 clamp" },
	{ ON_GFX9, 0, 0x4400beef, SET(v2, 0x42000000) "v_mad_mixhi_f16 v1, v2, 1.0, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,1]" },
	{ FROM_GFX10, 0, 0xc0000000, SET(v2, 0x42000000) "v_fma_mix_f32 v1, -v2, 1.0, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]" },
	{ ON_GFX11 | ONLY_WAVE32, 0, 0x21, SET(v1, 1) SET(v2, 2) "v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1; v_lshl_or_b32 v1, v1, 4, v2" },

	/* Floating point: modes and edges */
	{ ON_ALL, 0, 2, "v_add_f32_e64 v1, 1, 1" },
	{ ON_ALL, 0, 0, SET_MODE(4, 2, 0) "v_add_f32_e64 v1, 1, 1" },
	{ ON_ALL, 0, 0x80000000, SET_MODE(4, 2, 1) SET(v2, 0x80800000) "v_mul_f32 v1, 0.5, v2" },
	{ FROM_GFX10, 0, 0, "s_denorm_mode 3; v_add_f64 v[1:2], 1, 1" },
	{ UP_TO_GFX9, 0, 0, "v_mad_f32 v1, 1, 1.0, 1" },
	{ ON_ALL, 0, 0x3f800001, SET_MODE(0, 2, 1) "v_add_f32_e64 v1, 1.0, 1" },
	{ ON_ALL, 0, 0x3f7fffff, SET_MODE(0, 2, 3) "v_sub_f32_e64 v1, 1.0, 1" },
	{ UP_TO_GFX9, 0, 0x7bff, SET_MODE(2, 2, 2) "v_cvt_f16_f32 v1, 0x49000000" },
	{ UP_TO_GFX9, 0, 0x7c00, "v_cvt_f16_f32 v1, 0x477ff000" },
	{ UP_TO_GFX9, 0, 0x0002, "v_cvt_f16_f32 v1, 0x33c00000" },
	{ ON_ALL, 0, 0x7bff3c00, SET(v2, 0x3f801fff) SET(v3, 0x49000000) "v_cvt_pkrtz_f16_f32 v1, v2, v3" },
	{ ON_ALL, 0, 0x80007fff, SET(v2, 0x8000) SET(v3, 0xffff0000) "v_cvt_pk_i16_i32 v1, v2, v3" },
	{ ON_GFX11, 0, 0x7ffffffe, SET(v2, 0xc0200000) SET(v3, 0x49000000) "v_cvt_pk_i16_f32 v1, v2, v3" },
	{ ON_GFX11, 0, 0x00030000, SET(v2, 0xc0200000) SET(v3, 0x40700000) "v_cvt_pk_u16_f32 v1, v2, v3" },
	{ FROM_GFX9, 0, 0x80014000, "v_cvt_pknorm_i16_f16 v1, 0.5, -2.0" },
	{ ON_GFX9, 0, 0xffff, "v_cvt_norm_u16_f16 v1, 2.0" },
	{ ON_ALL, 0, 0x80014000, "v_cvt_pknorm_i16_f32 v1, 0.5, -2.0" },
	{ ON_ALL, 0, 0xde04beef, "v_cvt_pk_u8_f32 v1, 4.0, 2, v1" },
	{ ON_GFX9, 0, 0x00ff, "v_sat_pk_u8_i16 v1, 0xffff0100" },
	{ ON_ALL, 0, 0x3f800000, "v_add_f32_e64 v1, 1.0, 1.0 clamp" },
	{ ON_ALL, 0, 0, SET(v2, 0x7fc00000) "v_add_f32_e64 v1, v2, 1.0 clamp" },
	{ ON_ALL, 0, 0x41000000, SET_MODE(4, 6, 0) "v_add_f32_e64 v1, 1.0, 1.0 mul:4" },
	{ ON_ALL, 0, 0x40000000, "v_add_f32_e64 v1, 1.0, 1.0 mul:4" },
	{ ON_ALL, 0, 0x80000000, SET(v2, 0x80000000) "v_min_f32 v1, 0, v2" },
	{ ON_ALL, 0, 0x3f800000, SET(v2, 0x7fc00000) "v_max_f32 v1, 1.0, v2" },
	{ ON_ALL, 0, 0x7fc00001, SET(v2, 0x7f800001) "v_max_f32 v1, 1.0, v2" },
	{ ON_ALL, 0, 0x3f7fffff, "v_fract_f32 v1, 0xa0000000" },
	{ ON_ALL, 0, 0x7f800000, "v_rcp_f32 v1, 1" },
	{ ON_ALL, 0, 0xbf800000, "v_cos_f32 v1, 0.5" },
	{ ON_ALL, 0, 0, "v_cvt_i32_f32 v1, 0x7fc00000" },
	{ ON_ALL, 0, 0x80000000, "v_cvt_i32_f32 v1, 0xff800000" },
	{ FROM_GFX8, 0, 0x3fc45f30, "v_add_f64 v[2:3], 0.15915494309189532, 0; v_mov_b32 v1, v3" },
	{ ON_ALL, 0, 0x3fe45f30, "v_trig_preop_f64 v[2:3], 1.0, 0; v_mov_b32 v1, v3" },

	/* Across lanes */
	{ ON_ALL, 0, 3, "s_mov_b32 exec_lo, 24; v_readfirstlane_b32 s4, v0; all_lanes" SCALAR_RESULT },
	{ ON_ALL, 9, 4, "s_mov_b32 exec_lo, 0; v_readlane_b32 s4, v0, 4; v_writelane_b32 v1, s4, 9" },
	{ FROM_GFX8, 5, 7, "v_mov_b32_dpp v1, v0 quad_perm:[0,3,0,0]" ALL_ROWS },
	{ FROM_GFX8, 20, 17, "v_mov_b32_dpp v1, v0 row_shr:3" ALL_ROWS },
	{ FROM_GFX8, 17, POISON, "v_mov_b32_dpp v1, v0 row_shr:3" ALL_ROWS },
	{ FROM_GFX8, 30, 0, "v_mov_b32_dpp v1, v0 row_shl:3" ALL_ROWS " bound_ctrl:1" },
	{ FROM_GFX8, 17, 30, "v_mov_b32_dpp v1, v0 row_ror:3" ALL_ROWS },
	{ FROM_GFX8, 17, 22, "v_mov_b32_dpp v1, v0 row_half_mirror" ALL_ROWS },
	{ FROM_GFX8, 17, POISON, "v_mov_b32_dpp v1, v0 row_mirror row_mask:0xf bank_mask:0xe" },
	{ FROM_GFX8, 1, POISON, "s_mov_b32 exec_lo, 2; v_mov_b32_dpp v1, v0 row_shl:1" ALL_ROWS },
	{ FROM_GFX10, 1, 2, "s_mov_b32 exec_lo, 2; v_mov_b32_dpp v1, v0 row_shl:1" ALL_ROWS " fi:1" },
	{ GFX8_AND_GFX9, 50, 47, "v_mov_b32_dpp v1, v0 row_bcast:15" ALL_ROWS },
	{ GFX8_AND_GFX9, 50, 31, "v_mov_b32_dpp v1, v0 row_bcast:31" ALL_ROWS },
	{ GFX8_AND_GFX9, 16, 15, "v_mov_b32_dpp v1, v0 wave_shr:1" ALL_ROWS },
	{ FROM_GFX10, 20, 18, "v_mov_b32_dpp v1, v0 row_share:2" ALL_ROWS },
	{ FROM_GFX10, 20, 42, "v_add_nc_u32_dpp v1, v0, v0 row_xmask:2" ALL_ROWS },
	{ FROM_GFX10, 9, 14, "v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,0]" },
	{ FROM_GFX10, 25, 5, "s_mov_b32 s4, 0x50; v_permlanex16_b32 v1, v0, 0, s4" },
	{ ON_GFX11 | ONLY_WAVE64, 3, 35, "v_permlane64_b32 v1, v0" },
	{ ON_ALL, 9, 12, "ds_swizzle_b32 v1, v0 offset:0x141f" },
	{ GFX8_AND_GFX9, 30, 33, LDS_READY "ds_bpermute_b32 v1, v2, v0 offset:12" },
	{ FROM_GFX10, 30, 1, LDS_READY "ds_bpermute_b32 v1, v2, v0 offset:12" },
	{ FROM_GFX8, 9, 6, LDS_READY "ds_permute_b32 v1, v2, v0 offset:12" },
	{ FROM_GFX9, 9, 9, "v_swap_b32 v1, v0" },
	{ UP_TO_GFX8 | FROM_GFX10, 0, 8, SET(v5, 8) "s_mov_b32 m0, 3; v_movrels_b32 v1, v2" },
	{ GFX8_AND_GFX9, 0, 8, SET(v5, 8) "s_set_gpr_idx_on 3, gpr_idx(SRC0); v_mov_b32 v1, v2; s_set_gpr_idx_off" },

	/* Only on gfx7 */
	{ ON_GFX7, 5, 0x50, "v_lshl_b32_e64 v1, v0, 36" },
	{ ON_GFX7, 4, 0xf8000000, "v_ashr_i32 v1, 0x80000000, v0" },
	{ ON_GFX7, 33, 6, "v_lshl_b64 v[2:3], 3, v0; v_mov_b32 v1, v3" },
	{ ON_GFX7, 33, 0x7fffffff, "v_lshr_b64 v[1:2], -1, v0" },
	{ ON_GFX7, 0, 0x7fc00000, SET(v2, 0x7fc00000) "v_min_legacy_f32 v1, 1.0, v2" },
	{ ON_GFX7, 0, 0x3f800000, SET(v2, 1.0) "v_max_legacy_f32 v1, 0x7fc00000, v2" },
	{ ON_GFX7, 0, 0x41000000, SET(v2, 2) "v_ldexp_f32 v1, 2.0, v2" },
	{ ON_GFX7, 0, 0xfffffffe, "v_add_i32_e64 v2, s[4:5], -1, v0" SCALAR_RESULT },
	{ ON_GFX7, 0, 9, "s_getpc_b64 s[6:7]; s_branch 1f; .long 8, 9; 1:; s_load_dword s4, s[6:7], 2" SCALAR_RESULT },
	{ ON_GFX7, 1, 9, "s_getpc_b64 s[8:9]; s_branch 1f; .long 8, 9; 1:; v_lshlrev_b32 v2, 2, v0;" SET(v3, 0)
	                 "buffer_load_dword v1, v[2:3], s[8:11], 0 addr64 offset:4" },

	/* LDS */
	{ ON_ALL, 9, 9, LDS_READY "ds_write2st64_b32 v2, v2, v0 offset0:1 offset1:2; ds_read_b32 v1, v2 offset:512" },
	{ FROM_GFX9, 0, 0xffef0005, LDS_READY SET(v1, 5) "ds_read_i8_d16_hi v1, v2" },
	{ UP_TO_GFX10, 0, 7, LDS_READY SET(v3, 7) "ds_cmpst_b32 v2, v1, v3; ds_read_b32 v1, v2" },
	{ ON_GFX11, 0, 7, LDS_READY SET(v3, 7) "ds_cmpstore_b32 v2, v3, v1; ds_read_b32 v1, v2" },
	{ ON_ALL, 9, 1, LDS_READY SET(v2, 0) SET(v3, 3) "ds_write_b32 v2, v2; ds_inc_rtn_u32 v1, v2, v3" },
	{ FROM_GFX8, 0, 0x40000000, LDS_READY SET(v3, 1.0) "ds_write_b32 v2, v3; ds_add_f32 v2, v3; ds_read_b32 v1, v2" },
};
/* clang-format on */

static unsigned count_wrong_examples(const struct target *target)
{
	const char *snippets[ARRAY_SIZE(examples)];
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		snippets[i] = target_is_in(target, examples[i].targets) ? examples[i].code : NULL;
	struct machine *machine = machine_create(target);
	load_snippets(machine, snippets, ARRAY_SIZE(snippets));

	unsigned wrong = 0;
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		if (!snippets[i])
			continue;
		const struct example *example = &examples[i];
		uint32_t results[ISA_MAX_LANES] = { 0 };
		prepare_snippet(machine, i);
		if (run_snippet(machine, results) == ISA_WAVE_ENDED && results[example->lane] == example->expected)
			continue;
		print_error("%s: `%s` gives 0x%x, not 0x%x. %s\n", target->name, example->code, results[example->lane],
		            example->expected, machine->problem);
		wrong++;
	}
	machine_destroy(machine);
	return wrong;
}

static void examples_give_their_values(void **state)
{
	(void)state;
	unsigned wrong = 0;
	for (size_t i = 0; i < target_count; i++)
		wrong += count_wrong_examples(&targets[i]);
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(examples_give_their_values) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
