add_executable(test_generated main.c trial.c)
target_link_libraries(test_generated PRIVATE host_program random_kernel test_opencl)
set(generated $<TARGET_FILE:test_generated>)

tandem_test(generated_levels COMMAND ${generated} 0 16 host,-cl-opt-disable host,-g x86-64 x86-64-v2 x86-64-v3 x86-64-v4)
tandem_test(generated COMMAND ${generated} 16 32 device DEVICES cpu gfx90c gfx1151)
tandem_test(generated_levels_long COMMAND ${generated} 1000 400 host,-cl-opt-disable x86-64 x86-64-v3 x86-64-v4
	LABELS long TIMEOUT 1800)
tandem_test(generated_lanes_long COMMAND ${generated} 3000 200 host,-DTHROUGH_LANES x86-64,-DTHROUGH_LANES
	LABELS long TIMEOUT 1800)
tandem_test(generated_long COMMAND ${generated} 2000 400 device DEVICES cpu gfx90c gfx1151 LABELS long TIMEOUT 1800)
