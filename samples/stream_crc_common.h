/* What the host and the kernel of stream_crc have in common.
 *
 * A CRC is a sum of polynomials modulo the generator, each piece of the file weighted by its distance from the end.
 * While a stream runs its end is not known, so each piece is weighted by its distance from the start, x^(-8 * offset),
 * and the sum is multiplied by x^(8 * length) at last. Pieces can then be added in any order, and padded with zeros. */
#ifndef STREAM_CRC_COMMON_H
#define STREAM_CRC_COMMON_H

#include <tandem/channel.h>

#define BLOCK_BYTES (256 << 10)

struct block {
	unsigned char data[BLOCK_BYTES] __attribute__((aligned(TANDEM_CHANNEL_ALIGNMENT)));
	tandem_uint weight;
};

/* Polynomials have x^0 in the top bit, as in zlib. */
#define GENERATOR 0xedb88320u
#define X_TO_THE_0 0x80000000u
#define X_TO_THE_8 0x00800000u
#define X_TO_THE_MINUS_8 0x6567cb95u

static inline tandem_uint multiply(tandem_uint a, tandem_uint b)
{
	tandem_uint product = 0;
	for (tandem_uint term = X_TO_THE_0; term; term >>= 1) {
		product ^= a & term ? b : 0;
		b = (b >> 1) ^ (b & 1 ? GENERATOR : 0);
	}
	return product;
}

static inline tandem_uint power(tandem_uint base, tandem_ulong exponent)
{
	tandem_uint result = X_TO_THE_0;
	for (; exponent; exponent >>= 1) {
		if (exponent & 1)
			result = multiply(result, base);
		base = multiply(base, base);
	}
	return result;
}

#endif
