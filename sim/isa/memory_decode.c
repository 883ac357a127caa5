/* Decodes loads, stores and atomics. The families spell them differently, but all from words such as those of
 * global_load_ubyte_d16_hi and ds_store_2addr_b64, and each word has one meaning. */
#include <string.h>

#include "sim/isa/decode.h"
#include "sim/isa/memory.h"

#define STRIDE64_ELEMENTS 64

enum word_flag {
	WORD_TWO_ADDRESSES = 1 << 0,
	WORD_STRIDE64 = 1 << 1,
	WORD_RETURNS = 1 << 2,
	WORD_D16 = 1 << 3,
	WORD_HIGH = 1 << 4,
	WORD_EXPECTED_FIRST = 1 << 5, /* of a compare-and-swap's two operands */
	WORD_SIGNED = 1 << 6,
	WORD_FLOAT = 1 << 7,
};

static const char *const spaces[] = {
	[SPACE_FLAT] = "flat",     [SPACE_GLOBAL] = "global", [SPACE_SCRATCH] = "scratch",
	[SPACE_BUFFER] = "buffer", [SPACE_LDS] = "ds",        [SPACE_SCALAR] = "s",
};

static const struct verb {
	const char *word;
	enum memory_action action;
	enum atomic_op atomic_op;
	unsigned flags;
} verbs[] = {
	{ "load", ACTION_LOAD, 0, 0 },
	{ "read", ACTION_LOAD, 0, 0 },
	{ "read2", ACTION_LOAD, 0, WORD_TWO_ADDRESSES },
	{ "read2st64", ACTION_LOAD, 0, WORD_TWO_ADDRESSES | WORD_STRIDE64 },
	{ "store", ACTION_STORE, 0, 0 },
	{ "write", ACTION_STORE, 0, 0 },
	{ "write2", ACTION_STORE, 0, WORD_TWO_ADDRESSES },
	{ "write2st64", ACTION_STORE, 0, WORD_TWO_ADDRESSES | WORD_STRIDE64 },
	{ "swap", ACTION_ATOMIC, ATOMIC_SWAP, 0 },
	{ "wrxchg", ACTION_ATOMIC, ATOMIC_SWAP, 0 },
	{ "storexchg", ACTION_ATOMIC, ATOMIC_SWAP, 0 },
	{ "cmpswap", ACTION_ATOMIC, ATOMIC_COMPARE_SWAP, 0 },
	{ "fcmpswap", ACTION_ATOMIC, ATOMIC_COMPARE_SWAP, WORD_FLOAT },
	{ "cmpstore", ACTION_ATOMIC, ATOMIC_COMPARE_SWAP, 0 },
	{ "cmpst", ACTION_ATOMIC, ATOMIC_COMPARE_SWAP, WORD_EXPECTED_FIRST },
	{ "add", ACTION_ATOMIC, ATOMIC_ADD, 0 },
	{ "sub", ACTION_ATOMIC, ATOMIC_SUB, 0 },
	{ "rsub", ACTION_ATOMIC, ATOMIC_REVERSE_SUB, 0 },
	{ "csub", ACTION_ATOMIC, ATOMIC_CLAMPED_SUB, 0 },
	{ "min", ACTION_ATOMIC, ATOMIC_MIN, 0 },
	{ "umin", ACTION_ATOMIC, ATOMIC_MIN, 0 },
	{ "smin", ACTION_ATOMIC, ATOMIC_MIN, WORD_SIGNED },
	{ "fmin", ACTION_ATOMIC, ATOMIC_MIN, WORD_FLOAT },
	{ "max", ACTION_ATOMIC, ATOMIC_MAX, 0 },
	{ "umax", ACTION_ATOMIC, ATOMIC_MAX, 0 },
	{ "smax", ACTION_ATOMIC, ATOMIC_MAX, WORD_SIGNED },
	{ "fmax", ACTION_ATOMIC, ATOMIC_MAX, WORD_FLOAT },
	{ "and", ACTION_ATOMIC, ATOMIC_AND, 0 },
	{ "or", ACTION_ATOMIC, ATOMIC_OR, 0 },
	{ "xor", ACTION_ATOMIC, ATOMIC_XOR, 0 },
	{ "mskor", ACTION_ATOMIC, ATOMIC_MASK_OR, 0 },
	{ "inc", ACTION_ATOMIC, ATOMIC_WRAPPING_INCREMENT, 0 },
	{ "dec", ACTION_ATOMIC, ATOMIC_WRAPPING_DECREMENT, 0 },
};

static const struct qualifier {
	const char *word;
	uint32_t bytes;
	unsigned flags;
} qualifiers[] = {
	{ "byte", 1, 0 },
	{ "ubyte", 1, 0 },
	{ "sbyte", 1, WORD_SIGNED },
	{ "b8", 1, 0 },
	{ "u8", 1, 0 },
	{ "i8", 1, WORD_SIGNED },
	{ "short", 2, 0 },
	{ "ushort", 2, 0 },
	{ "sshort", 2, WORD_SIGNED },
	{ "b16", 2, 0 },
	{ "u16", 2, 0 },
	{ "i16", 2, WORD_SIGNED },
	{ "dword", 4, 0 },
	{ "b32", 4, 0 },
	{ "u32", 4, 0 },
	{ "i32", 4, WORD_SIGNED },
	{ "f32", 4, WORD_FLOAT },
	{ "dwordx2", 8, 0 },
	{ "x2", 8, 0 },
	{ "b64", 8, 0 },
	{ "u64", 8, 0 },
	{ "i64", 8, WORD_SIGNED },
	{ "f64", 8, WORD_FLOAT },
	{ "dwordx3", 12, 0 },
	{ "b96", 12, 0 },
	{ "dwordx4", 16, 0 },
	{ "b128", 16, 0 },
	{ "dwordx8", 32, 0 },
	{ "b256", 32, 0 },
	{ "dwordx16", 64, 0 },
	{ "b512", 64, 0 },
	{ "2addr", 0, WORD_TWO_ADDRESSES },
	{ "stride64", 0, WORD_STRIDE64 },
	{ "rtn", 0, WORD_RETURNS },
	{ "d16", 0, WORD_D16 },
	{ "hi", 0, WORD_HIGH },
};

static bool parse_space(const char *word, struct memory_details *details)
{
	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++) {
		details->space = i;
		if (!strcmp(word, spaces[i]))
			return true;
	}
	return false;
}

static const struct verb *find_verb(const char *word)
{
	for (size_t i = 0; word && i < ARRAY_SIZE(verbs); i++)
		if (!strcmp(word, verbs[i].word))
			return &verbs[i];
	return NULL;
}

static const struct qualifier *find_qualifier(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++)
		if (!strcmp(word, qualifiers[i].word))
			return &qualifiers[i];
	return NULL;
}

static bool parse_mnemonic(const char *mnemonic, struct memory_details *details, unsigned *flags)
{
	char copy[MAX_MNEMONIC_BYTES];
	char *words = memcpy(copy, mnemonic, sizeof(copy));
	if (!parse_space(strsep(&words, "_"), details) || !words)
		return false;
	bool says_atomic = after_prefix(words, "atomic_") != NULL;
	if (says_atomic)
		strsep(&words, "_");
	const struct verb *verb = find_verb(strsep(&words, "_"));
	if (!verb || (details->space != SPACE_LDS && says_atomic != (verb->action == ACTION_ATOMIC)))
		return false;

	details->action = verb->action;
	details->atomic_op = verb->atomic_op;
	details->bytes = sizeof(uint32_t);
	*flags = verb->flags;
	while (words) {
		const struct qualifier *qualifier = find_qualifier(strsep(&words, "_"));
		if (!qualifier)
			return false;
		details->bytes = qualifier->bytes ? qualifier->bytes : details->bytes;
		*flags |= qualifier->flags;
	}
	return !(details->action == ACTION_ATOMIC && (*flags & WORD_TWO_ADDRESSES));
}

static bool has_second_operand(const struct memory_details *details)
{
	return details->action == ACTION_ATOMIC &&
	       (details->atomic_op == ATOMIC_COMPARE_SWAP || details->atomic_op == ATOMIC_MASK_OR);
}

/* Takes a run of registers that holds `values` of the instruction's size. */
static struct operand decode_data(struct decoder *decoder, unsigned values)
{
	const struct memory_details *details = &decoder->instruction->memory;
	unsigned dwords = values * divide_up(details->bytes, sizeof(uint32_t));
	struct operand data = decode_source(decoder, dwords == 2 ? TYPE_U64 : TYPE_U32);
	if (data.kind != (details->space == SPACE_SCALAR ? OPERAND_SCALAR : OPERAND_VECTOR) || data.dwords != dwords)
		decoder_refuse(decoder, "such data registers");
	return data;
}

/* Outside the LDS, the two operands of an atomic share one run. */
static struct operand decode_joint_data(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	struct operand data = decode_data(decoder, has_second_operand(&instruction->memory) ? 2 : 1);
	if (has_second_operand(&instruction->memory)) {
		data.dwords /= 2;
		instruction->sources[MEMORY_SECOND_DATA] = data;
		instruction->sources[MEMORY_SECOND_DATA].index += data.dwords;
	}
	instruction->sources[MEMORY_DATA] = data;
	return data;
}

static void decode_flat_operands(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	const struct memory_details *details = &instruction->memory;
	if (details->returns)
		instruction->result = decode_data(decoder, 1);
	instruction->sources[MEMORY_ADDRESS] = decode_source(decoder, TYPE_U32);
	if (details->action != ACTION_LOAD)
		decode_joint_data(decoder);
	if (details->space != SPACE_FLAT)
		instruction->sources[MEMORY_BASE] =
		        decode_source(decoder, details->space == SPACE_GLOBAL ? TYPE_U64 : TYPE_U32);
}

static void decode_buffer_operands(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	instruction->result = decode_joint_data(decoder);
	instruction->sources[MEMORY_ADDRESS] = decode_source(decoder, TYPE_U32);
	instruction->memory.resource = decode_source(decoder, TYPE_U32);
	instruction->sources[MEMORY_BASE] = decode_source(decoder, TYPE_U32);
	take_flag(&decoder->syntax, "offen"); /* without it the address is `off` */
	instruction->memory.has_whole_address = take_flag(&decoder->syntax, "addr64");
}

static void decode_scalar_operands(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	instruction->result = decode_joint_data(decoder);
	instruction->sources[MEMORY_BASE] = decode_source(decoder, TYPE_U64);
	instruction->sources[MEMORY_ADDRESS] = decode_source(decoder, TYPE_U32);
	if (decoder->family == GFX7)
		instruction->sources[MEMORY_ADDRESS].constant *= sizeof(uint32_t);
	instruction->execute = execute_scalar_memory;
}

static void decode_lds_operands(struct decoder *decoder, unsigned flags)
{
	struct instruction *instruction = decoder->instruction;
	struct memory_details *details = &instruction->memory;
	if (details->returns)
		instruction->result = decode_data(decoder, details->has_two_addresses ? 2 : 1);
	instruction->sources[MEMORY_ADDRESS] = decode_source(decoder, TYPE_U32);
	bool is_swapped = flags & WORD_EXPECTED_FIRST;
	if (details->action != ACTION_LOAD)
		instruction->sources[is_swapped ? MEMORY_SECOND_DATA : MEMORY_DATA] = decode_data(decoder, 1);
	if (has_second_operand(details) || (details->action == ACTION_STORE && details->has_two_addresses))
		instruction->sources[is_swapped ? MEMORY_DATA : MEMORY_SECOND_DATA] = decode_data(decoder, 1);
	if (details->has_two_addresses) {
		uint32_t unit = details->bytes * (flags & WORD_STRIDE64 ? STRIDE64_ELEMENTS : 1);
		details->offsets[0] = (int32_t)(take_number(&decoder->syntax, "offset0", 0) * unit);
		details->offsets[1] = (int32_t)(take_number(&decoder->syntax, "offset1", 0) * unit);
	}
	instruction->execute = execute_lds;
}

static void apply_flags(struct decoder *decoder, struct memory_details *details, unsigned flags)
{
	if (flags & (WORD_SIGNED | WORD_FLOAT))
		details->number_kind = flags & WORD_FLOAT ? NUMBER_FLOAT : NUMBER_SIGNED;
	details->has_two_addresses = flags & WORD_TWO_ADDRESSES;
	details->is_d16 = flags & WORD_D16;
	details->is_high = flags & WORD_HIGH;
	details->offsets[0] = (int32_t)take_number(&decoder->syntax, "offset", 0);
	details->is_coherent = take_flag(&decoder->syntax, "glc");
	/* On an atomic, glc asks for the old value. */
	details->returns = details->action == ACTION_LOAD || (flags & WORD_RETURNS) ||
	                   (details->action == ACTION_ATOMIC && details->is_coherent);
	/* Hints for caches that are not modelled apart. */
	take_flag(&decoder->syntax, "slc");
	take_flag(&decoder->syntax, "dlc");
}

bool decode_memory(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	struct memory_details details = { 0 };
	unsigned flags;
	if (!parse_mnemonic(decoder->syntax.mnemonic, &details, &flags))
		return false;
	apply_flags(decoder, &details, flags);
	instruction->memory = details;
	instruction->execute = execute_vector_memory;
	if (details.space == SPACE_LDS)
		decode_lds_operands(decoder, flags);
	else if (details.space == SPACE_SCALAR)
		decode_scalar_operands(decoder);
	else if (details.space == SPACE_BUFFER)
		decode_buffer_operands(decoder);
	else
		decode_flat_operands(decoder);
	return true;
}
