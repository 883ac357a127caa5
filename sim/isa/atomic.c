#include "sim/isa/atomic.h"

#include "sim/isa/float_math.h"
#include "sim/isa/integer_math.h"

static uint64_t apply_to_floats(uint64_t old, const struct atomic_operands *operands)
{
	bool is_double = operands->bytes == sizeof(double);
	double value = is_double ? as_double(old) : as_float((uint32_t)old);
	double data = is_double ? as_double(operands->data) : as_float((uint32_t)operands->data);
	double second = is_double ? as_double(operands->second) : as_float((uint32_t)operands->second);
	if (operands->op == ATOMIC_COMPARE_SWAP)
		return value == second ? operands->data : old;
	if (operands->op == ATOMIC_MIN)
		value = min_double(value, data);
	else if (operands->op == ATOMIC_MAX)
		value = max_double(value, data);
	else
		value += data;
	return is_double ? double_bits(value) : float_bits((float)value);
}

static bool is_below(uint64_t a, uint64_t b, const struct atomic_operands *operands)
{
	uint64_t sign = operands->kind == NUMBER_SIGNED ? UINT64_C(1) << (operands->bytes * 8 - 1) : 0;
	return (a ^ sign) < (b ^ sign);
}

static uint64_t apply_to_integers(uint64_t old, const struct atomic_operands *operands)
{
	uint64_t data = operands->data;
	switch (operands->op) {
	case ATOMIC_SWAP:
		return data;
	case ATOMIC_COMPARE_SWAP:
		return old == operands->second ? data : old;
	case ATOMIC_ADD:
		return old + data;
	case ATOMIC_SUB:
		return old - data;
	case ATOMIC_REVERSE_SUB:
		return data - old;
	case ATOMIC_CLAMPED_SUB:
		return old > data ? old - data : 0;
	case ATOMIC_MIN:
		return is_below(data, old, operands) ? data : old;
	case ATOMIC_MAX:
		return is_below(old, data, operands) ? data : old;
	case ATOMIC_AND:
		return old & data;
	case ATOMIC_OR:
		return old | data;
	case ATOMIC_XOR:
		return old ^ data;
	case ATOMIC_MASK_OR:
		return (old & ~data) | operands->second;
	case ATOMIC_WRAPPING_INCREMENT:
		return old >= data ? 0 : old + 1;
	case ATOMIC_WRAPPING_DECREMENT:
		return old == 0 || old > data ? data : old - 1;
	}
	return old;
}

uint64_t atomic_apply(uint64_t old, const void *untyped_operands)
{
	const struct atomic_operands *operands = untyped_operands;
	uint64_t value =
	        operands->kind == NUMBER_FLOAT ? apply_to_floats(old, operands) : apply_to_integers(old, operands);
	return value & low_bits(operands->bytes * 8);
}
