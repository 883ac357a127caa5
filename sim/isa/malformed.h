/* LLVM's disassembler crashes on a few illegal encodings, which a wave that jumps into data may come across. */
#pragma once

#include <stdbool.h>

#include "sim/isa/chip.h"

bool is_malformed(enum family family, const uint32_t code[2]);
