/* The places in kernels and in the host's code at which something was done, each under a number. */
#pragma once

#include "compiler/shared/check_abi.h"
#include "util/macros.h"

#define SITE_BITS 22
#define SITE_FRAMES 12
#define PACED_STORES 4

enum deed {
	DEED_ACCESS,
	DEED_MAP, /* or unmap */
	DEED_FREE,
	DEED_CLAIM, /* of a channel's slots */
	DEED_COMMIT,
};

struct site {
	struct check_site code;
	enum deed deed;
	uint32_t original;    /* of a variant */
	uint8_t paced_stores; /* so far: see pace.h */
	bool has_raced;
	bool is_ours;                    /* it lies in Tandem's headers */
	const char *place, *origin_name; /* of a kernel's */
	const char *call;                /* of the host's: the function that it called, or NULL */
	unsigned frame_count;
	const uintptr_t *frames; /* return addresses, the innermost first */
};

extern struct site *sites; /* 0 is an unknown place */

/* Returns the number of the program's site 0. The checker keeps its own copy, since records outlive programs. */
uint32_t sites_of_program(const struct check_program *program);
/* `wanted` has everything but the place, and its frames are copied. */
uint32_t site_of_host(const struct site *wanted);
/* The same place, for another deed. */
uint32_t site_variant(uint32_t site, enum deed deed, enum operation operation, uint8_t flags);

void sites_init(void);
