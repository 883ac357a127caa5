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
opencl_test(memory DEVICES ${both} LABELS sanitize)
opencl_test(rectangles DEVICES ${both} LABELS sanitize)
opencl_test(plain_spin DEVICES ${both} gfx1103)
opencl_test(atomics DEVICES ${both})

add_subdirectory(gl)
add_subdirectory(images)
