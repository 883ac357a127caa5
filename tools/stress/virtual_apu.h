/* The settings of the `tandem sim` that this process runs under. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* An object whose keys are the options of `tandem sim`, with the defaults filled in. NULL if there is none. */
json_t *virtual_apu_settings(void);

/* "tandem sim" with those options. No word of it needs quoting, for the shell or for XML. */
void virtual_apu_print_command(FILE *out, json_t *settings);
