add_library(test_commands STATIC commands.c)
target_link_libraries(test_commands PUBLIC test_opencl)
tandem_embed(test_commands commands.cl)

# Adds the test cl_NAME from NAME.c, with NAME.cl embedded if there is one.
function(opencl_test name)
	if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cl)
		set(kernels ${name}.cl)
	endif()
	tandem_cmocka_test(cl_${name} SOURCES ${name}.c EMBED ${kernels} LIBRARIES test_commands test_process ${ARGN})
endfunction()

set(both cpu gfx90c)
opencl_test(order DEVICES ${both} LABELS sanitize)
opencl_test(events DEVICES ${both} LABELS sanitize)
opencl_test(failures DEVICES ${both} SIM_OPTIONS --allow page-fault LABELS sanitize)
opencl_test(memory DEVICES ${both} gfx902 LABELS sanitize)
opencl_test(rectangles DEVICES ${both} LABELS sanitize)
opencl_test(programs DEVICES ${both} LABELS sanitize)
opencl_test(language DEVICES ${both} gfx1103)
opencl_test(old_calls DEVICES ${both} LABELS sanitize)
opencl_test(svm_limits DEVICES cpu LABELS sanitize)
opencl_test(handles DEVICES cpu LABELS sanitize)
opencl_test(both_devices DEVICES gfx90c gfx1103 LABELS sanitize)
tandem_embed(test_cl_both_devices commands.cl)
opencl_test(whole_process DEVICES ${both})
opencl_test(footprint DEVICES cpu)
opencl_test(plain_spin DEVICES ${both})
opencl_test(traps DEVICES gfx700 gfx801 gfx90c gfx1013 gfx1103 gfx1151)
tandem_test(cl_traps_without_wave_saving COMMAND $<TARGET_FILE:test_cl_traps> DEVICES gfx801 gfx90c gfx1103 gfx1151
	SIM_OPTIONS --without cwsr)
tandem_test(cl_traps_on_linux-6.1 COMMAND $<TARGET_FILE:test_cl_traps> DEVICES gfx1103 SIM_OPTIONS --driver linux-6.1)
tandem_test(cl_traps_unoptimised COMMAND $<TARGET_FILE:test_cl_traps> DEVICES gfx90c
	ENVIRONMENT "TEST_OPTIONS=-cl-opt-disable -g")
opencl_test(atomics DEVICES ${both})
tandem_test(cl_atomics COMMAND $<TARGET_FILE:test_cl_atomics> DEVICES gfx801 gfx902 gfx1035 gfx1103 gfx1151 LABELS long)

tandem_test(cl_piglit_quick COMMAND ${PROJECT_SOURCE_DIR}/scripts/run-piglit ${PROJECT_BINARY_DIR} cpu
	"^(custom@|api@cl(enqueue|retain|createbuffer$|getevent|getmem))")

add_subdirectory(gl)
add_subdirectory(images)
tandem_cmocka_test(cl_leftovers SOURCES leftovers.c LIBRARIES test_opencl DEVICES cpu LABELS sanitize)
