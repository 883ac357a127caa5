/* A memory object made from a GL object has pixels or bytes of its own. Acquiring it copies GL's into them, and
 * releasing it copies them back. */
#pragma once

#include <xxhash.h>

#include "clshim/gl/objects.h"
#include "clshim/memory/mem.h"

/* The `gl` of such a memory object. */
struct gl_link {
	struct gl_object object;
	XXH128_hash_t acquired_contents;   /* so that what OpenCL only read is not copied back */
	uint64_t acquire_count;            /* of those that were enqueued, which it numbers from 1 */
	_Atomic uint64_t finished_acquire; /* the last that succeeded */
};

cl_int check_sharing_context(cl_context context);
cl_int check_from_gl(cl_mem mem);
