/* LLVM's disassembler crashes on a few illegal encodings, which a wave that jumps into data may come across. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sim/isa/family.h"

bool is_malformed(enum family family, const uint32_t code[2]);
