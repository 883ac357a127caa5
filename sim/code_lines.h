/* The line of source behind an instruction of a kernel. A loaded image has no line tables, so its file is found as a
 * debugger finds it: in the list of code objects that an HSA runtime keeps under the name _amdgpu_r_debug. */
#pragma once

#include <stdint.h>

#include "util/source_line.h"

bool code_line_find(uint64_t pc, char place[SOURCE_LINE_BYTES]);
