/* All that `tandem check` asks of the OpenCL driver beyond the standard. */
#pragma once

#define CHECK_OPTION "-tandem-check" /* for a build: compiler/shared/check_abi.h */
#define CHECK_MEM_ADDRESS 0x7C4EC    /* for clGetMemObjectInfo(): where the CPU device finds the bytes */
