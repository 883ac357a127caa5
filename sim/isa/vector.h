/* Runs the instructions of vector_ops.def: gathers the sources into rows, computes, and writes the active lanes. */
#pragma once

#include "sim/isa/instruction.h"

extern execute_fn *const execute_vector;

/* Picks the cheapest way to run an instruction and its partner as if both read their sources before either wrote. */
execute_fn *executor_for_pair(const struct instruction *instruction);

/* For the floating-point instructions of the scalar ALU. */
execute_fn execute_vector_on_scalars;
