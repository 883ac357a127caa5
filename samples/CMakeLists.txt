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
