/* What the host tells the kernel of service.cl. A record starts with its id, of four bytes. */
#pragma once

#include "kernels/stress/shared.h"

enum deed {
	DEED_NONE,
	DEED_CLOSE, /* the requests */
	DEED_TRAP,
	DEED_ASSERT,
	DEED_WILD_WRITE,
};

/* The kernel does `deed` in the turn of the record `id`, while it holds a piece of each channel. */
struct orders {
	tandem_uint deed, id;
	tandem_ulong kernel_timeout, unmapped_address;
};
