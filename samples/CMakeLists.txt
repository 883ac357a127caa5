set(samples_folder libexec/tandem/samples)

add_library(sample STATIC sample.c)
target_link_libraries(sample PUBLIC util)
add_library(sample_opencl STATIC sample_opencl.c)
target_link_libraries(sample_opencl PUBLIC sample util_opencl)

# Builds NAME from NAME.c, with the text of NAME.cl in "NAME.cl.h". Further arguments are libraries.
function(opencl_sample name)
	add_executable(${name} ${name}.c)
	target_link_libraries(${name} PRIVATE sample_opencl ${ARGN})
	tandem_embed(${name} ${name}.cl)
	tandem_place(${name} ${samples_folder})
endfunction()

add_library(take_turns STATIC take_turns.c)
target_link_libraries(take_turns PRIVATE sample)
opencl_sample(spin_flag take_turns)

add_executable(hsa_dispatch hsa_dispatch.c)
target_link_libraries(hsa_dispatch PRIVATE take_turns sample tandem)
tandem_place(hsa_dispatch ${samples_folder})

# HSA has no compiler, so hsa_dispatch comes with its kernel built for every agent that it may meet.
set(targets x86-64 gfx700 gfx801 gfx902 gfx90c gfx1013 gfx1033 gfx1035 gfx1036 gfx1103 gfx1150 gfx1151 gfx1152)
if(TANDEM_LLVM_VERSION GREATER 19)
	list(APPEND targets gfx1153)
endif()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tandem/samples)
foreach(target ${targets})
	set(code_object ${PROJECT_BINARY_DIR}/share/tandem/samples/spin_flag.${target}.co)
	add_custom_command(OUTPUT ${code_object}
		COMMAND ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
			$<TARGET_FILE:tandem_command> cc --target ${target} -cl-std=CL3.0 spin_flag.cl -o ${code_object}
		DEPENDS spin_flag.cl tandem_compile builtins
		WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
		COMMENT "Compiling spin_flag.cl for ${target}"
		VERBATIM)
	list(APPEND code_objects ${code_object})
endforeach()
add_custom_target(sample_code_objects ALL DEPENDS ${code_objects})
install(FILES ${code_objects} DESTINATION share/tandem/samples)

add_library(sample_channel STATIC sample_channel.c)
target_link_libraries(sample_channel PUBLIC sample_opencl)
opencl_sample(stream_crc sample_channel)
tandem_embed(stream_crc stream_crc_common.h)
opencl_sample(count_primes sample_channel)

add_library(gl_context STATIC gl_context.c)
target_link_libraries(gl_context PUBLIC PkgConfig::gl)
opencl_sample(gl_gradient gl_context PkgConfig::png m)
