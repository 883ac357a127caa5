#include "sim/isa/vector.h"

#include <fenv.h>

#include "sim/isa/dpp.h"
#include "sim/isa/float_math.h"
#include "sim/isa/vector_ops.h"
#include "sim/isa/wave.h"

/* An instruction's results before they are written. */
struct computed {
	_Alignas(CACHE_LINE_BYTES) row result[2];
	row flags;
	uint64_t lanes;
	unsigned count;
};

static const uint32_t bit_in_block[BLOCK_LANES] = { 1, 2, 4, 8, 16, 32, 64, 128 };

/* Stopping after the block of the last active lane keeps single-lane code cheap. */
static inline unsigned lanes_to_compute(uint64_t lanes)
{
	return lanes ? (unsigned)align_up(64 - __builtin_clzll(lanes), BLOCK_LANES) : 0;
}

static inline void broadcast(uint32_t *out, uint32_t value, unsigned count)
{
	for_lanes_below (lane, count)
		out[lane] = value;
}

static inline void expand_mask(uint32_t *out, uint64_t mask, unsigned count)
{
	for (unsigned first = 0; first < count; first += BLOCK_LANES, out += BLOCK_LANES) {
		uint32_t bits = (uint32_t)(mask >> first);
		for_lanes_below (i, BLOCK_LANES)
			out[i] = bits & bit_in_block[i] ? UINT32_MAX : 0;
	}
}

static inline uint64_t compress_mask(const uint32_t *flags, unsigned count)
{
	uint64_t mask = 0;
	for (unsigned first = 0; first < count; first += BLOCK_LANES, flags += BLOCK_LANES) {
		uint32_t bits = 0;
		for_lanes_below (i, BLOCK_LANES)
			bits |= flags[i] & bit_in_block[i];
		mask |= (uint64_t)bits << first;
	}
	return mask;
}

/* Copies the bits of `field` in the lanes of `mask`. */
static inline void merge(uint32_t *out, const uint32_t *in, uint32_t field, uint64_t mask, unsigned count)
{
	for (unsigned first = 0; first < count; first += BLOCK_LANES, in += BLOCK_LANES, out += BLOCK_LANES) {
		uint32_t bits = (uint32_t)(mask >> first);
		for_lanes_below (i, BLOCK_LANES)
			out[i] ^= (out[i] ^ in[i]) & (bits & bit_in_block[i] ? field : 0);
	}
}

static inline const uint32_t *source_rows(const struct wave *wave, const struct operand *source, row *spare,
                                          unsigned count)
{
	if (source->kind == OPERAND_VECTOR)
		return wave->vgprs[source->index];
	uint64_t value = read_scalar(wave, source);
	if (source->type == TYPE_MASK) {
		expand_mask(spare[0], value, count);
		return spare[0];
	}
	broadcast(spare[0], (uint32_t)value, count);
	if (source->dwords == 2)
		broadcast(spare[1], (uint32_t)(value >> 32), count);
	return spare[0];
}

VECTORISED static void flush_denormals(row *rows, enum type type, unsigned count)
{
	static const uint32_t exponent_bits[] = { [TYPE_F16] = 0x7c00,
		                                  [TYPE_F32] = 0x7f800000,
		                                  [TYPE_F64] = 0x7ff00000 };
	uint32_t exponent = exponent_bits[type];
	uint32_t sign = sign_bit(type);
	uint32_t *top = rows[type == TYPE_F64];
	if (type == TYPE_F64)
		for_lanes_below (lane, count)
			rows[0][lane] = top[lane] & exponent ? rows[0][lane] : 0;
	for_lanes_below (lane, count)
		top[lane] &= top[lane] & exponent ? UINT32_MAX : sign;
}

VECTORISED static void extract_field(uint32_t *values, struct field field, unsigned count)
{
	unsigned above = 32 - field.shift - field.bits;
	unsigned unused = 32 - field.bits;
	uint32_t kept = field.sign_extends ? UINT32_MAX : (uint32_t)low_bits(field.bits);
	for_lanes_below (lane, count)
		values[lane] = (uint32_t)((int32_t)(values[lane] << above) >> unused) & kept;
}

static void cross_words(uint32_t *values, unsigned crossed, unsigned count)
{
	for_lanes_below (lane, count)
		values[lane] =
		        join_words(values[lane] >> (crossed & 1 ? 16 : 0), values[lane] >> (crossed & 2 ? 0 : 16));
}

static bool is_modified(const struct wave *wave, const struct operand *source)
{
	return operand_has_modifier(source) || (wave->flushed_inputs & 1 << source->type);
}

VECTORISED static const uint32_t *modified_rows(const struct wave *wave, const struct operand *source,
                                                const uint32_t *in, row *spare, unsigned count)
{
	for (unsigned i = 0; i < source->dwords; i++)
		for_lanes_below (lane, count)
			spare[i][lane] = in[i * ISA_MAX_LANES + lane];
	if (source->field.bits)
		extract_field(spare[0], source->field, count);
	if (source->crossed_words)
		cross_words(spare[0], source->crossed_words, count);
	uint32_t *top = spare[source->dwords - 1];
	uint32_t kept = ~source->cleared, flipped = source->flipped;
	for_lanes_below (lane, count)
		top[lane] = (top[lane] & kept) ^ flipped;
	if (wave->flushed_inputs & 1 << source->type)
		flush_denormals(spare, source->type, count);
	if (source->widens)
		for_lanes_below (lane, count)
			top[lane] = float_bits(as_half(top[lane]));
	return spare[0];
}

static double read_float(row *rows, enum type type, unsigned lane)
{
	if (type == TYPE_F64)
		return as_double(join_dwords(rows[0][lane], rows[1][lane]));
	return type == TYPE_F32 ? as_float(rows[0][lane]) : as_half(rows[0][lane]);
}

static void write_float(row *rows, enum type type, unsigned lane, double value)
{
	if (type == TYPE_F64) {
		rows[0][lane] = (uint32_t)double_bits(value);
		rows[1][lane] = (uint32_t)(double_bits(value) >> 32);
	} else {
		rows[0][lane] = type == TYPE_F32 ? float_bits((float)value) : half_bits(value);
	}
}

static void scale_and_clamp(const struct wave *wave, const struct instruction *instruction, struct computed *out)
{
	enum type type = instruction->result.type;
	/* Hardware ignores the output multiplier in IEEE mode, and while it keeps denormals. */
	bool scales = !(wave->mode & MODE_IEEE) && (wave->flushed_results & 1 << type);
	for_each_lane (lane, out->lanes) {
		double value = read_float(out->result, type, lane);
		if (scales)
			value = ldexp(value, instruction->vector.output_exponent);
		if (instruction->vector.clamps && (!isnan(value) || (wave->mode & MODE_DX10_CLAMP)))
			value = value > 0 ? MIN(value, 1) : 0;
		write_float(out->result, type, lane, value);
	}
}

static void compute_rounded(const struct wave *wave, const struct instruction *instruction,
                            const struct lane_rows *rows)
{
	static const int host_modes[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };
	enum type type = instruction->result.type;
	bool is_directed = wave->directed_results & 1 << type;
	if (is_directed)
		fesetround(host_modes[bit_field(wave->mode, MODE_ROUND_SHIFT + (type == TYPE_F32 ? 0 : 2), 2)]);
	instruction->vector.compute(rows);
	if (is_directed)
		fesetround(FE_TONEAREST);
}

VECTORISED static void compute(const struct wave *wave, const struct instruction *instruction, uint64_t lanes,
                               struct computed *out)
{
	const struct vector_details *vector = &instruction->vector;
	_Alignas(CACHE_LINE_BYTES) row spare[MAX_SOURCES][2];
	row moved;
	out->lanes = lanes;
	out->count = lanes_to_compute(lanes);
	struct lane_rows rows = { .result = out->result[0], .flags = out->flags, .count = out->count };
	for (unsigned i = 0; i < instruction->source_count; i++) {
		const struct operand *source = &instruction->sources[i];
		const uint32_t *in = source_rows(wave, source, spare[i], out->count);
		if (i == 0 && vector->has_dpp) {
			out->lanes = dpp_gather(&vector->dpp, in, lanes, moved);
			in = moved;
		}
		rows.sources[i] =
		        is_modified(wave, source) ? modified_rows(wave, source, in, spare[i], out->count) : in;
	}
	compute_rounded(wave, instruction, &rows);
	if (vector->clamps || vector->output_exponent)
		scale_and_clamp(wave, instruction, out);
	if (wave->flushed_results & 1 << instruction->result.type)
		flush_denormals(out->result, instruction->result.type, out->count);
}

static inline void write_flags(struct wave *wave, const struct vector_details *vector, uint64_t mask)
{
	write_scalar(wave, &vector->flags, mask);
	if (vector->writes_exec)
		memcpy(&wave->sgprs[REG_EXEC], &mask, wave->lanes / 8);
}

VECTORISED static void commit(struct wave *wave, const struct instruction *instruction, struct computed *computed)
{
	const struct operand *result = &instruction->result;
	uint32_t written_bits = UINT32_MAX;
	if (result->field.bits) {
		struct field low = { .bits = result->field.bits, .sign_extends = result->field.sign_extends };
		extract_field(computed->result[0], low, computed->count);
		unsigned shift = result->field.shift;
		for_lanes_below (lane, computed->count)
			computed->result[0][lane] <<= shift;
		if (instruction->vector.keeps_other_bits)
			written_bits = (uint32_t)low_bits(result->field.bits) << result->field.shift;
	}
	for (unsigned i = 0; i < result->dwords; i++)
		merge(wave->vgprs[result->index + i], computed->result[i], written_bits, computed->lanes,
		      computed->count);
	if (instruction->vector.has_flags)
		write_flags(wave, &instruction->vector,
		            compress_mask(computed->flags, computed->count) & computed->lanes);
}

static void execute_modified(struct wave *wave, const struct instruction *instruction)
{
	struct computed computed;
	compute(wave, instruction, active_lanes(wave), &computed);
	commit(wave, instruction, &computed);
}

static void execute_indexed(struct wave *wave, const struct instruction *instruction)
{
	struct instruction indexed = *instruction;
	struct operand *operands[] = { &indexed.sources[0], &indexed.sources[1], &indexed.sources[2], &indexed.result };
	uint32_t m0 = wave->sgprs[REG_M0];
	for (unsigned i = 0; i < ARRAY_SIZE(operands); i++) {
		if (operands[i]->kind != OPERAND_VECTOR || !bit_field(m0, M0_INDEXED_OPERANDS_SHIFT + i, 1))
			continue;
		operands[i]->index += bit_field(m0, 0, M0_INDEX_BITS);
		if (!wave_check_vgprs(wave, operands[i]->index + operands[i]->dwords))
			return;
	}
	execute_modified(wave, &indexed);
}

static inline bool is_plain(const struct wave *wave, const struct instruction *instruction)
{
	return instruction->vector.is_plain && !(instruction->vector.float_types & wave->unusual_types);
}

static inline void compute_plain(const struct wave *wave, const struct instruction *instruction, uint32_t *result,
                                 uint32_t *flags, unsigned count)
{
	_Alignas(CACHE_LINE_BYTES) row spare[MAX_SOURCES][2];
	struct lane_rows rows;
	rows.result = result;
	rows.flags = flags;
	rows.count = count;
	for (unsigned i = 0; i < instruction->source_count; i++)
		rows.sources[i] = source_rows(wave, &instruction->sources[i], spare[i], count);
	instruction->vector.compute(&rows);
}

/* The common case computes straight into the register, if no lane in its way is inactive. */
VECTORISED static void execute(struct wave *wave, const struct instruction *instruction)
{
	if (unlikely(wave->indexes_vgprs || !is_plain(wave, instruction))) {
		(wave->indexes_vgprs ? execute_indexed : execute_modified)(wave, instruction);
		return;
	}
	struct computed computed;
	const struct operand *result = &instruction->result;
	uint64_t lanes = active_lanes(wave);
	unsigned count = lanes_to_compute(lanes);
	bool in_place = lanes == low_bits(count);
	compute_plain(wave, instruction, in_place ? wave->vgprs[result->index] : computed.result[0], computed.flags,
	              count);
	for (unsigned i = 0; !in_place && i < result->dwords; i++)
		merge(wave->vgprs[result->index + i], computed.result[i], UINT32_MAX, lanes, count);
	if (instruction->vector.has_flags)
		write_flags(wave, &instruction->vector, compress_mask(computed.flags, count) & lanes);
}

execute_fn *const execute_vector = execute;

static bool reads_result_of(const struct instruction *reader, const struct instruction *writer)
{
	for (unsigned i = 0; i < reader->source_count; i++)
		if (reader->sources[i].kind == OPERAND_VECTOR && reader->sources[i].index == writer->result.index)
			return true;
	return false;
}

static void execute_in_turn(struct wave *wave, const struct instruction *instruction)
{
	execute(wave, instruction);
	execute(wave, instruction->partner);
}

static void execute_in_reverse(struct wave *wave, const struct instruction *instruction)
{
	execute(wave, instruction->partner);
	execute(wave, instruction);
}

static void execute_at_once(struct wave *wave, const struct instruction *instruction)
{
	struct computed first, second;
	compute(wave, instruction, active_lanes(wave), &first);
	compute(wave, instruction->partner, active_lanes(wave), &second);
	commit(wave, instruction, &first);
	commit(wave, instruction->partner, &second);
}

execute_fn *executor_for_pair(const struct instruction *instruction)
{
	if (!reads_result_of(instruction->partner, instruction))
		return execute_in_turn;
	return reads_result_of(instruction, instruction->partner) ? execute_at_once : execute_in_reverse;
}

void execute_vector_on_scalars(struct wave *wave, const struct instruction *instruction)
{
	struct computed computed;
	compute(wave, instruction, lane_bit(0), &computed);
	if (instruction->vector.has_flags)
		wave->sgprs[REG_SCC] = computed.flags[0] != 0;
	else
		write_scalar(wave, &instruction->result, computed.result[0][0]);
}
