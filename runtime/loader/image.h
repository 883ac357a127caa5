/* A code object in the memory that an agent runs it from.
 *
 * The host's objects are mapped here too, not by dlopen(): that would trust a damaged file, share one copy of the
 * globals among executables, need a descriptor for each, and slow down with their number. */
#pragma once

#include "runtime/loader/code_object.h"

struct image {
	uint8_t *base;
	void *allocation; /* starts before `base` if the object asks for more than a page of alignment */
	size_t allocation_bytes;
	bool from_driver;
	struct debug_entry *debug_entry;
};

/* Finds what the object uses and does not define. False if there is no such thing. */
typedef bool import_resolver(void *context, const struct relocation *relocation, uint64_t *address);

/* A NULL `agent` asks for variables that every agent can reach. A failure leaves nothing behind. */
hsa_status_t image_load(struct image *image, const struct code_object *object, const struct agent *agent,
                        import_resolver *resolve, void *context);
void image_unload(struct image *image);
