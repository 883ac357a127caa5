#pragma once

#include <hsa/hsa.h>

/* Fills the 128 bytes of HSA_SYSTEM_INFO_EXTENSIONS. */
hsa_status_t extensions_write_mask(void *mask);
