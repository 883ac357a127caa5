add_library(compiler_host OBJECT
	arguments.c barriers.c cfg.c divergence.c edit.c entry.c inductions.c inlining.c item_function.c
	local_atomics.c local_variables.c lower.c
	math.c metadata.c private_arrays.c retarget.c scratch.c shape.c target.c
	vector/control.c vector/cost.c vector/forms.c vector/linear.c vector/masks.c vector/memory.c vector/operations.c
	vector/prologue.c vector/vectorize.c)
target_link_libraries(compiler_host PUBLIC llvm util PkgConfig::msgpack)
