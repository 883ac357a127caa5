#include "sim/isa/dpp.h"

#include <stdlib.h>
#include <string.h>

#include "sim/isa/wave.h"

#define BANK_LANES 4

enum movement {
	SHIFT_LEFT,
	SHIFT_RIGHT,
	ROTATE_LEFT,
	ROTATE_RIGHT,
	MIRROR,
	SHARE,
	EXCHANGE,
	BROADCAST_TO_NEXT,
};

/* Each moves values within groups of `span` lanes. */
static const struct pattern {
	const char *name;
	enum movement movement;
	unsigned span;
} patterns[] = {
	{ "row_shl", SHIFT_LEFT, ROW_LANES },         { "row_shr", SHIFT_RIGHT, ROW_LANES },
	{ "row_ror", ROTATE_RIGHT, ROW_LANES },       { "wave_shl", SHIFT_LEFT, ISA_MAX_LANES },
	{ "wave_shr", SHIFT_RIGHT, ISA_MAX_LANES },   { "wave_rol", ROTATE_LEFT, ISA_MAX_LANES },
	{ "wave_ror", ROTATE_RIGHT, ISA_MAX_LANES },  { "row_mirror", MIRROR, ROW_LANES },
	{ "row_half_mirror", MIRROR, ROW_LANES / 2 }, { "row_share", SHARE, ROW_LANES },
	{ "row_xmask", EXCHANGE, ROW_LANES },         { "row_bcast", BROADCAST_TO_NEXT, ROW_LANES },
};

static unsigned source_lane(const struct pattern *pattern, unsigned amount, unsigned lane)
{
	unsigned span = pattern->span;
	unsigned place = lane % span;
	unsigned first = lane - place;
	switch (pattern->movement) {
	case SHIFT_LEFT:
		return place + amount < span ? lane + amount : NO_LANE;
	case SHIFT_RIGHT:
		return place >= amount ? lane - amount : NO_LANE;
	case ROTATE_LEFT:
		return first + (place + amount) % span;
	case ROTATE_RIGHT:
		return first + (place - amount) % span;
	case MIRROR:
		return first + span - 1 - place;
	case SHARE:
		return first + amount % span;
	case EXCHANGE:
		return first + (place ^ amount) % span;
	case BROADCAST_TO_NEXT: /* the amount is the last lane of the first group: 15 or 31 */
		return lane > amount ? lane - lane % (amount + 1) - 1 : NO_LANE;
	}
	return NO_LANE;
}

static bool decode_pattern(struct syntax *syntax, struct dpp *dpp)
{
	for (const struct pattern *pattern = patterns; pattern < patterns + ARRAY_SIZE(patterns); pattern++) {
		int64_t amount = take_number(syntax, pattern->name, -1);
		if (amount < 0)
			continue;
		for (unsigned lane = 0; lane < ISA_MAX_LANES; lane++)
			dpp->source_lanes[lane] = source_lane(pattern, (unsigned)amount, lane);
		return true;
	}
	return false;
}

static bool decode_permutation(struct syntax *syntax, const char *name, struct dpp *dpp)
{
	uint8_t places[8];
	unsigned span = take_list(syntax, name, places, ARRAY_SIZE(places));
	for (unsigned lane = 0; span && lane < ISA_MAX_LANES; lane++)
		dpp->source_lanes[lane] = lane - lane % span + places[lane % span];
	return span != 0;
}

bool decode_dpp(struct decoder *decoder, struct dpp *dpp)
{
	struct syntax *syntax = &decoder->syntax;
	bool is_dpp8 = decode_permutation(syntax, "dpp8", dpp);
	if (!is_dpp8 && !decode_permutation(syntax, "quad_perm", dpp) && !decode_pattern(syntax, dpp))
		return false;
	if (decoder->instruction->sources[0].kind != OPERAND_VECTOR || decoder->instruction->sources[0].dwords != 1)
		decoder_refuse(decoder, "DPP on such a source");
	dpp->reads_inactive = take_flag(syntax, "fi");
	dpp->missing_is_zero = take_flag(syntax, "bound_ctrl") || is_dpp8;
	uint64_t rows = (uint64_t)take_number(syntax, "row_mask", -1);
	uint64_t banks = (uint64_t)take_number(syntax, "bank_mask", -1);
	for (unsigned lane = 0; lane < ISA_MAX_LANES; lane++)
		if (bit_field(rows, lane / ROW_LANES, 1) && bit_field(banks, lane % ROW_LANES / BANK_LANES, 1))
			dpp->written_lanes |= lane_bit(lane);
	return true;
}

uint64_t dpp_gather(const struct dpp *dpp, const uint32_t *in, uint64_t active, uint32_t *out)
{
	uint64_t written = active & dpp->written_lanes;
	memset(out, 0, sizeof(row));
	for_each_lane (lane, written) {
		unsigned source = dpp->source_lanes[lane];
		if (source != NO_LANE && (dpp->reads_inactive || (active & lane_bit(source))))
			out[lane] = in[source];
		else if (!dpp->missing_is_zero)
			written &= ~lane_bit(lane);
	}
	return written;
}
