#pragma once

#include "util/blob.h"

/* A SPIR-V module from OpenCL C, with clang's options, or from SPIR-V's assembly language. The caller frees it. */
struct blob test_spirv(const char *text, const char *options);
