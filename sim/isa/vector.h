/* Runs the instructions of vector_ops.def: gathers the sources into rows, computes, and writes the active lanes. */
#pragma once

#include "sim/isa/instruction.h"

execute_fn execute_vector;

/* The instruction and its partner both read their sources before either writes. */
execute_fn execute_vector_pair;

/* For the floating-point instructions of the scalar ALU. */
execute_fn execute_vector_on_scalars;
