add_library(sim_isa STATIC
	atomic.c code_cache.c control.c core.c cross_lane.c decode.c disassembler.c dpp.c float_math.c gfx7.c gws.c
	launch.c lds.c malformed.c matrix.c memory.c memory_decode.c operand.c scalar.c scratch.c syntax.c trap.c
	vector.c vector_decode.c vector_ops.c wave.c)
set_target_properties(sim_isa PROPERTIES C_VISIBILITY_PRESET hidden)
# A multiply and an add are fused only where the instruction says so. The other two let lane loops be vectorised.
target_compile_options(sim_isa PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
target_link_libraries(sim_isa PRIVATE llvm_headers util m)
