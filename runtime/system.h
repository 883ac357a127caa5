#pragma once

#include <hsa/hsa.h>

#include "util/macros.h"

/* Fills the 128 bytes of HSA_SYSTEM_INFO_EXTENSIONS. */
MUST_CHECK hsa_status_t extensions_write_mask(void *mask);
