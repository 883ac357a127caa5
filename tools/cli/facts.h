/* What Tandem finds on this machine: the JSON of `tandem info`. It holds nothing personal but the cache's path. */
#pragma once

#include <jansson.h>

/* Reports an error and returns NULL if the runtime does not start. */
json_t *gather_facts(void);
