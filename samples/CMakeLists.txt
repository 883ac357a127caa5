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
tandem_code_objects(sample_code_objects spin_flag.cl share/tandem/samples x86-64 ${tandem_chips})

add_library(sample_channel STATIC sample_channel.c)
target_link_libraries(sample_channel PUBLIC sample_opencl)
opencl_sample(stream_crc sample_channel)
tandem_embed(stream_crc stream_crc_common.h)
opencl_sample(count_primes sample_channel)
opencl_sample(log_filter sample_channel)
opencl_sample(count_lines sample_channel)
opencl_sample(search_graph)

add_library(gl_context STATIC gl_context.c)
target_link_libraries(gl_context PUBLIC gl)
opencl_sample(gl_gradient gl_context PkgConfig::png m)
