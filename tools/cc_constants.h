/* The option --constant of tandem cc, which sets a specialisation constant of SPIR-V. */
#pragma once

#include <stdbool.h>

#include "util/blob.h"

struct constant_option {
	const char *text; /* ID=VALUE */
	bool was_set;
};

/* Sets the constant if the module has it. Returns an exit status. */
int set_constant(struct blob module, struct constant_option *option);
