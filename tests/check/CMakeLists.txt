# The pairs are built three times: plainly, and with gcc's and clang's -fsanitize=thread, as a user would.
set(sources among_kernels.c channels.c children.c commands.c cxx.cpp hangs.c pairs.c with_host.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
file(GLOB headers CONFIGURE_DEPENDS pairs.h ${PROJECT_SOURCE_DIR}/include/tandem/*.h
	${PROJECT_SOURCE_DIR}/include/tandem/channel/*.h)

function(pairs_test name host pattern compiler)
	add_custom_command(OUTPUT pairs_${name}
		COMMAND ${compiler} ${ARGN} -g -w -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300
			-I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
			${sources} -lOpenCL -lstdc++ -o pairs_${name}
		DEPENDS ${sources} ${headers} VERBATIM)
	add_custom_target(test_check_${name} ALL DEPENDS pairs_${name})
	tandem_test(check_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pairs.sh $<TARGET_FILE:tandem_command>
		${CMAKE_CURRENT_BINARY_DIR}/pairs_${name} ${host} ${pattern})
endfunction()

pairs_test(plain plain . ${CMAKE_C_COMPILER})
pairs_test(gcc host host$ gcc -fsanitize=thread)
pairs_test(clang host host$ ${TANDEM_CLANG} -fsanitize=thread -O1)

# The checker runs sub-groups in its own way, and must come to the same results.
tandem_test(check_sub_groups COMMAND $<TARGET_FILE:tandem_command> check -- $<TARGET_FILE:test_cl_sub_groups> DEVICES cpu)

# For scripts/bench-check.
add_executable(check_benchmark benchmark.c)
target_link_libraries(check_benchmark PRIVATE util PkgConfig::opencl)
