/* The hsa_code_object_t of HSA 1.0: a copy of a code object that can be looked into before it is loaded. */
#pragma once

struct serialized_object;

void serialized_object_destroy(struct serialized_object *serialized);
