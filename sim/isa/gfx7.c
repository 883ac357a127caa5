#include "sim/isa/gfx7.h"

#include <stdio.h>
#include <string.h>

#include "sim/isa/integer_math.h"
#include "sim/isa/syntax.h"
#include "util/macros.h"

/* Vector opcodes are given as in VOP3, where each of the short encodings has a range. */
#define VOP2(opcode) (0x100 + (opcode))
#define VOP1(opcode) (0x180 + (opcode))

/* The top six bits of the encodings that have two dwords. */
enum {
	PREFIX_INTERPOLATION = 0x32,
	PREFIX_VOP3 = 0x34,
	PREFIX_GFX10_VOP3 = 0x35,
	PREFIX_DS = 0x36,
	PREFIX_FLAT = 0x37,
	PREFIX_MUBUF = 0x38,
	PREFIX_MTBUF = 0x3a,
	PREFIX_IMAGE = 0x3c,
	PREFIX_GFX10_SMEM = 0x3d,
	PREFIX_EXPORT = 0x3e,
	PREFIX_SHIFT = 26,
};

enum {
	SOURCE_GFX10_NULL = 125,
	SOURCE_LAST_INTEGER = 208,
	SOURCE_FIRST_FLOAT = 240,
	SOURCE_LAST_FLOAT = 247,
	SOURCE_VCC_ZERO = 251,
	SOURCE_LITERAL = 255,
};

/* The opcodes that mean the same on both chips. Any other may decode as something else, and so is never passed on. */
struct range {
	uint16_t first, last;
};

/* clang-format off */
static const struct range same_sop2[] = { { 0, 11 }, { 14, 42 }, { 44, 44 } };
static const struct range same_sopk[] = { { 0, 0 }, { 2, 16 }, { 18, 19 }, { 21, 21 } };
static const struct range same_sop1[] = { { 3, 34 }, { 36, 49 }, { 52, 52 } };
static const struct range same_sopc[] = { { 0, 15 } };
static const struct range same_sopp[] = { { 0, 2 }, { 4, 26 } };
static const struct range same_smrd[] = { { 0, 4 }, { 8, 12 } };
static const struct range same_ds[] = { { 0, 20 }, { 24, 83 }, { 96, 115 }, { 118, 120 }, { 126, 147 },
	{ 192, 211 }, { 222, 223 }, { 254, 255 } };
static const struct range same_flat[] = { { 8, 15 }, { 24, 24 }, { 26, 26 }, { 28, 31 }, { 48, 51 }, { 53, 64 }, { 80, 96 } };
static const struct range same_mubuf[] = { { 0, 15 }, { 24, 24 }, { 26, 26 }, { 28, 31 }, { 48, 51 }, { 53, 64 }, { 80, 96 } };
static const struct range same_vector[] = {
	{ VOP2(3), VOP2(12) }, { VOP2(15), VOP2(20) }, { VOP2(22), VOP2(22) }, { VOP2(24), VOP2(24) }, { VOP2(26), VOP2(29) },
	{ VOP2(31), VOP2(33) }, { 0x140, 0x160 }, { 0x164, 0x16a }, { 0x16c, 0x177 }, { VOP1(0), VOP1(8) },
	{ VOP1(10), VOP1(26) }, { VOP1(32), VOP1(37) }, { VOP1(39), VOP1(39) }, { VOP1(42), VOP1(43) }, { VOP1(46), VOP1(47) },
	{ VOP1(49), VOP1(49) }, { VOP1(51), VOP1(68) },
};

/* A gfx10 instruction that has the operands of others. */
struct stand_in {
	uint16_t opcode;
	const char *name;
};

static const struct stand_in choice = { VOP2(1), "v_cndmask_b32" }, two_floats = { VOP2(3), "v_add_f32" },
	two_integers = { VOP2(27), "v_and_b32" }, carry = { VOP2(40), "v_add_co_ci_u32" },
	packs_floats = { VOP2(47), "v_cvt_pkrtz_f16_f32" }, wide_and_narrow = { 0x168, "v_ldexp_f64" },
	product = { 0x169, "v_mul_lo_u32" }, one_float = { VOP1(42), "v_rcp_f32" }, one_double = { VOP1(47), "v_rcp_f64" };

static const struct moved_op {
	uint16_t opcode;
	const char *name;
	const struct stand_in *like;
} moved_ops[] = {
	{ VOP2(0),  "v_cndmask_b32",        &choice },
	{ VOP2(13), "v_min_legacy_f32",     &two_floats },
	{ VOP2(14), "v_max_legacy_f32",     &two_floats },
	{ VOP2(21), "v_lshr_b32",           &two_integers },
	{ VOP2(23), "v_ashr_i32",           &two_integers },
	{ VOP2(25), "v_lshl_b32",           &two_integers },
	{ VOP2(30), "v_bfm_b32",            &two_integers },
	{ VOP2(34), "v_bcnt_u32_b32",       &two_integers },
	{ VOP2(35), "v_mbcnt_lo_u32_b32",   &two_integers },
	{ VOP2(36), "v_mbcnt_hi_u32_b32",   &two_integers },
	{ VOP2(37), "v_add_i32",            &carry },
	{ VOP2(38), "v_sub_i32",            &carry },
	{ VOP2(39), "v_subrev_i32",         &carry },
	{ VOP2(40), "v_addc_u32",           &carry },
	{ VOP2(41), "v_subb_u32",           &carry },
	{ VOP2(42), "v_subbrev_u32",        &carry },
	{ VOP2(43), "v_ldexp_f32",          &two_floats },
	{ VOP2(44), "v_cvt_pkaccum_u8_f32", &two_floats },
	{ VOP2(45), "v_cvt_pknorm_i16_f32", &two_floats },
	{ VOP2(46), "v_cvt_pknorm_u16_f32", &two_floats },
	{ VOP2(47), "v_cvt_pkrtz_f16_f32",  &packs_floats },
	{ VOP2(48), "v_cvt_pk_u16_u32",     &two_integers },
	{ VOP2(49), "v_cvt_pk_i16_i32",     &two_integers },
	{ 0x161,    "v_lshl_b64",           &wide_and_narrow },
	{ 0x162,    "v_lshr_b64",           &wide_and_narrow },
	{ 0x163,    "v_ashr_i64",           &wide_and_narrow },
	{ 0x16b,    "v_mul_lo_i32",         &product },
	{ VOP1(38), "v_log_clamp_f32",      &one_float },
	{ VOP1(40), "v_rcp_clamp_f32",      &one_float },
	{ VOP1(41), "v_rcp_legacy_f32",     &one_float },
	{ VOP1(44), "v_rsq_clamp_f32",      &one_float },
	{ VOP1(45), "v_rsq_legacy_f32",     &one_float },
	{ VOP1(48), "v_rcp_clamp_f64",      &one_double },
	{ VOP1(50), "v_rsq_clamp_f64",      &one_double },
	{ VOP1(69), "v_log_legacy_f32",     &one_float },
	{ VOP1(70), "v_exp_legacy_f32",     &one_float },
};
/* clang-format on */

static enum gfx7_verdict find_in(unsigned opcode, const struct range *ranges, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (opcode >= ranges[i].first && opcode <= ranges[i].last)
			return GFX7_TRANSLATED;
	return GFX7_LEFT_OUT;
}

#define FIND_IN(opcode, ranges) find_in(opcode, ranges, ARRAY_SIZE(ranges))

static void set_field(uint32_t *dword, unsigned shift, unsigned bits, uint32_t value)
{
	*dword = (uint32_t)with_bit_field(*dword, shift, bits, value);
}

static void rename_to(struct gfx7_likeness *likeness, const char *from, const char *to)
{
	likeness->from = from;
	likeness->to = to;
}

/* gfx10's v_cmpx has no result, and it has no signalling comparisons. */
static enum gfx7_verdict choose_comparison(unsigned *opcode, struct gfx7_likeness *likeness)
{
	enum {
		WRITES_EXEC = 0x10,
		SIGNALS = 0x40,
		OF_INTEGERS = 0x80,
		CLASS_F32 = 0x88,
		CLASS_F64 = 0xa8
	};
	bool signals = (*opcode & SIGNALS) && *opcode < OF_INTEGERS;
	if (*opcode & WRITES_EXEC)
		rename_to(likeness, "v_cmp_", signals ? "v_cmpsx_" : "v_cmpx_");
	else if (signals)
		rename_to(likeness, "v_cmp_", "v_cmps_");
	*opcode &= ~(WRITES_EXEC | (signals ? SIGNALS : 0));
	bool exists = (*opcode & CLASS_F32) != CLASS_F32 || *opcode == CLASS_F32 || *opcode == CLASS_F64;
	return exists ? GFX7_TRANSLATED : GFX7_LEFT_OUT;
}

static enum gfx7_verdict choose_vector_opcode(unsigned *opcode, struct gfx7_likeness *likeness)
{
	if (*opcode < VOP2(0))
		return choose_comparison(opcode, likeness);
	for (const struct moved_op *op = moved_ops; op < moved_ops + ARRAY_SIZE(moved_ops); op++) {
		if (op->opcode == *opcode) {
			rename_to(likeness, op->like->name, op->name);
			likeness->drops_operand = op->like == &carry && op->opcode < carry.opcode; /* the carry in */
			*opcode = op->like->opcode;
			return GFX7_TRANSLATED;
		}
	}
	return FIND_IN(*opcode, same_vector);
}

/* v_readlane and v_writelane have two dwords on gfx10. */
static void translate_lane_access(unsigned opcode, struct gfx7_likeness *likeness)
{
	enum {
		GFX10_READ_LANE = 0x360
	};
	uint32_t *code = likeness->code, first = code[0];
	code[2] = code[1];
	code[1] = bit_field(first, 0, 9) | bit_field(first, 9, 8) << 9;
	code[0] = (uint32_t)PREFIX_GFX10_VOP3 << PREFIX_SHIFT | (GFX10_READ_LANE + opcode - VOP2(1)) << 16 |
	          bit_field(first, 17, 8);
	likeness->extra_bytes = sizeof(uint32_t);
}

static enum gfx7_verdict translate_short_vector(struct gfx7_likeness *likeness)
{
	enum {
		ESCAPE_VOPC = 0x3e,
		ESCAPE_VOP1 = 0x3f
	};
	uint32_t *code = likeness->code;
	unsigned source = bit_field(*code, 0, 9);
	/* Among these are gfx10's marks for SDWA and DPP. */
	if (source > SOURCE_LAST_INTEGER && source < SOURCE_VCC_ZERO &&
	    (source < SOURCE_FIRST_FLOAT || source > SOURCE_LAST_FLOAT))
		return GFX7_ILLEGAL;

	unsigned shift = 25, bits = 6, first = VOP2(0);
	if (bit_field(*code, shift, bits) >= ESCAPE_VOPC) {
		bool compares = bit_field(*code, shift, bits) == ESCAPE_VOPC;
		shift = compares ? 17 : 9;
		first = compares ? 0 : VOP1(0);
		bits = 8;
	}
	unsigned opcode = first + bit_field(*code, shift, bits);
	if (opcode == VOP2(1) || opcode == VOP2(2)) {
		translate_lane_access(opcode, likeness);
		return GFX7_TRANSLATED;
	}
	enum gfx7_verdict verdict = choose_vector_opcode(&opcode, likeness);
	set_field(code, shift, bits, opcode - first);
	return verdict;
}

static enum gfx7_verdict translate_long_vector(struct gfx7_likeness *likeness)
{
	enum {
		DIV_SCALE_F32 = 0x16d,
		DIV_SCALE_F64 = 0x16e,
		MAD_U64 = 0x176,
		MAD_I64 = 0x177
	};
	uint32_t *code = likeness->code;
	for (unsigned source = 0; source < 3; source++)
		if (bit_field(code[1], source * 9, 9) == SOURCE_LITERAL)
			return GFX7_ILLEGAL;
	unsigned opcode = bit_field(code[0], 17, 9);
	enum gfx7_verdict verdict = choose_vector_opcode(&opcode, likeness);
	bool has_scalar_result = opcode == carry.opcode || opcode == DIV_SCALE_F32 || opcode == DIV_SCALE_F64 ||
	                         opcode == MAD_U64 || opcode == MAD_I64;
	uint32_t clamp = has_scalar_result ? 0 : bit_field(code[0], 11, 1);
	code[0] = (uint32_t)PREFIX_GFX10_VOP3 << PREFIX_SHIFT | opcode << 16 | clamp << 15 |
	          bit_field(code[0], 0, has_scalar_result ? 15 : 11);
	return verdict;
}

/* A counter at its highest is not waited for, and gfx10's are wider. */
static void widen_counters(uint32_t *code)
{
	if (bit_field(*code, 0, 4) == low_bits(4))
		set_field(code, 14, 2, UINT32_MAX);
	if (bit_field(*code, 8, 4) == low_bits(4))
		set_field(code, 12, 2, UINT32_MAX);
}

static enum gfx7_verdict translate_scalar(uint32_t *code)
{
	enum {
		FIRST_SOPK = 0x60,
		ESCAPE_SOP1 = 0x7d,
		ESCAPE_SOPC = 0x7e,
		ESCAPE_SOPP = 0x7f,
		WAITCNT = 12
	};
	unsigned opcode = bit_field(*code, 23, 7), inner = bit_field(*code, 16, 7);
	switch (opcode) {
	case ESCAPE_SOP1:
		return FIND_IN(bit_field(*code, 8, 8), same_sop1);
	case ESCAPE_SOPC:
		return FIND_IN(inner, same_sopc);
	case ESCAPE_SOPP:
		if (inner == WAITCNT)
			widen_counters(code);
		return FIND_IN(inner, same_sopp);
	default:
		return opcode < FIRST_SOPK ? FIND_IN(opcode, same_sop2) : FIND_IN(opcode - FIRST_SOPK, same_sopk);
	}
}

/* A constant offset counts dwords, and stays so in the text. It may be too large for the likeness. */
static enum gfx7_verdict translate_scalar_memory(struct gfx7_likeness *likeness)
{
	enum {
		INVALIDATE_VOLATILE = 29,
		TIME = 30,
		GFX10_INVALIDATE = 0x20,
		GFX10_TIME = 0x24
	};
	uint32_t *code = likeness->code, first = code[0];
	unsigned opcode = bit_field(first, 22, 5), offset = bit_field(first, 0, 8);
	bool is_load = FIND_IN(opcode, same_smrd) == GFX7_TRANSLATED, is_immediate = bit_field(first, 8, 1);
	bool is_literal = is_load && !is_immediate && offset == SOURCE_LITERAL;
	if (!is_load && opcode < INVALIDATE_VOLATILE)
		return GFX7_LEFT_OUT;
	if (opcode == INVALIDATE_VOLATILE)
		rename_to(likeness, "_inv", "_inv_vol");
	if (!is_load)
		opcode = opcode == TIME ? GFX10_TIME : GFX10_INVALIDATE;

	likeness->drops_operand = is_load && (is_immediate || is_literal);
	if (likeness->drops_operand)
		snprintf(likeness->added_operand, sizeof(likeness->added_operand), ", 0x%x",
		         is_literal ? code[1] : offset);
	likeness->extra_bytes = is_literal ? 0 : sizeof(uint32_t);
	code[0] = (uint32_t)PREFIX_GFX10_SMEM << PREFIX_SHIFT | opcode << 18 | bit_field(first, 9, 13);
	code[1] = is_load && !likeness->drops_operand ? offset << 25 : 0;
	return GFX7_TRANSLATED;
}

static enum gfx7_verdict translate_buffer(struct gfx7_likeness *likeness)
{
	enum {
		INVALIDATE_VOLATILE = 0x70,
		INVALIDATE = 0x71,
		ADDRESS_64_BIT = 15,
		OFFSET_AND_INDEX_SHIFT = 12
	};
	uint32_t *code = likeness->code;
	unsigned opcode = bit_field(code[0], 18, 8);
	if (bit_field(code[1], 24, 8) == SOURCE_LITERAL)
		return GFX7_ILLEGAL;
	if (opcode == INVALIDATE || opcode == INVALIDATE_VOLATILE) {
		rename_to(likeness, "gl0_inv", opcode == INVALIDATE ? "wbinvl1" : "wbinvl1_vol");
		set_field(code, 18, 8, INVALIDATE);
		return GFX7_TRANSLATED;
	}
	if (bit_field(code[0], ADDRESS_64_BIT, 1)) {
		rename_to(likeness, "idxen offen", "addr64"); /* which also takes two registers */
		set_field(code, ADDRESS_64_BIT, 1, 0);
		set_field(code, OFFSET_AND_INDEX_SHIFT, 2, UINT32_MAX);
	}
	return FIND_IN(opcode, same_mubuf);
}

static enum gfx7_verdict translate_flat(uint32_t *code)
{
	set_field(&code[0], 0, 16, 0);                 /* gfx10's offset and segment */
	set_field(&code[1], 16, 7, SOURCE_GFX10_NULL); /* and its scalar address */
	return FIND_IN(bit_field(code[0], 18, 8), same_flat);
}

enum gfx7_verdict gfx7_translate(const uint32_t code[2], struct gfx7_likeness *likeness)
{
	enum {
		FIRST_SCALAR = 0x20,
		FIRST_SMRD = 0x30
	};
	*likeness = (struct gfx7_likeness){ .code = { code[0], code[1] } };
	unsigned prefix = code[0] >> PREFIX_SHIFT;
	if (prefix < FIRST_SCALAR)
		return translate_short_vector(likeness);
	if (prefix < FIRST_SMRD)
		return translate_scalar(likeness->code);
	switch (prefix) {
	case FIRST_SMRD:
	case FIRST_SMRD + 1:
		return translate_scalar_memory(likeness);
	case PREFIX_VOP3:
		return translate_long_vector(likeness);
	case PREFIX_DS:
		return FIND_IN(bit_field(code[0], 18, 8), same_ds);
	case PREFIX_FLAT:
		return translate_flat(likeness->code);
	case PREFIX_MUBUF:
		return translate_buffer(likeness);
	case PREFIX_INTERPOLATION:
	case PREFIX_MTBUF:
	case PREFIX_IMAGE:
	case PREFIX_EXPORT:
		return GFX7_LEFT_OUT;
	default:
		return GFX7_ILLEGAL;
	}
}

bool gfx7_respell(const struct gfx7_likeness *likeness, char *text, size_t capacity)
{
	static const char *const registers[][2] = { { "s[104:105]", "flat_scratch" },
		                                    { "s104", "flat_scratch_lo" },
		                                    { "s105", "flat_scratch_hi" } };
	char *last = strrchr(text, ',');
	if (likeness->drops_operand && last)
		snprintf(last, capacity - (last - text), "%s", likeness->added_operand);
	if (likeness->from)
		text_replace(text, capacity, likeness->from, likeness->to);
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		while (text_replace(text, capacity, registers[i][0], registers[i][1]))
			;
	/* The trap handler's registers are numbered otherwise, and KFD gives gfx7 no handler. */
	return !strstr(text, "ttmp");
}
