#pragma once

#include "compiler/host/kernel/divergence.h"

/* Where the lanes' addresses are not adjacent, but one work-item's are, as with the members of a structure, this makes
 * one access of a vector out of several. True if it has, and the analysis is then out of date. */
bool merge_neighbouring_accesses(const struct divergence *divergence);
