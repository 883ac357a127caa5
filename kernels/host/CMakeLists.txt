tandem_builtins(FILES atomics.cl memory.cl signal.cl work_item.cl TARGETS host)
tandem_builtins(FILES work_group.cl TARGETS host OPTIONS -fno-strict-aliasing)
tandem_builtins(FILES exp.cl log.cl through_double.cl TARGETS host TYPES float)
tandem_builtins(FILES exp_double.cl gamma.cl remainders.cl smoothstep.cl TARGETS host TYPES double)
tandem_builtins(FILES powers.cl rounding.cl TARGETS host TYPES float double)
tandem_builtins(FILES integer.cl TARGETS host TYPES char uchar short ushort int uint long ulong)
tandem_builtins(FILES prefetch.cl shuffle.cl TARGETS host TYPES char uchar short ushort int uint long ulong float double)
tandem_builtins(FILES mul24.cl TARGETS host TYPES int uint)
tandem_builtins(FILES signed.cl TARGETS host TYPES int long)
tandem_sub_group_builtins(lanes.cl host)

# The other built-in functions are libclc's.
set(libclc ${PROJECT_BINARY_DIR}/${data_folder}/libclc-host.bc)
configure_file(${TANDEM_LIBCLC} ${libclc} COPYONLY)
install(FILES ${libclc} DESTINATION ${data_folder})

# Some code is machine code, which the linker adds to the programs that call it.
function(add_native_object name source)
	set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
	add_custom_command(OUTPUT ${object}
		COMMAND ${TANDEM_CLANG} -std=c11 -O2 ${ARGN} -DCL_TARGET_OPENCL_VERSION=300
			-fPIC -fvisibility=hidden -fno-math-errno -ffp-contract=off -fno-stack-protector -fno-jump-tables
			-Wall -Wextra $<$<BOOL:${TANDEM_WERROR}>:-Werror> -I ${PROJECT_SOURCE_DIR}
			-MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
		DEPENDS ${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS
		COMMENT "Compiling host/${source} to ${name}.o")
	set(native_objects ${native_objects} ${object} PARENT_SCOPE)
endfunction()

# The widths of the code for pixels serve the scalar code, the vector code of SSE, and that of AVX2 and AVX-512.
add_native_object(texels1 texels.c -march=x86-64 -DLANES=1)
add_native_object(texels4 texels.c -march=x86-64 -DLANES=4)
add_native_object(texels8 texels.c -march=x86-64-v3 -DLANES=8)
add_native_object(rounds rounds.c -march=x86-64)
set(native ${PROJECT_BINARY_DIR}/${data_folder}/native-host.a)
add_custom_command(OUTPUT ${native} COMMAND ${CMAKE_AR} rcD ${native} ${native_objects} DEPENDS ${native_objects})
add_custom_target(native_builtins DEPENDS ${native})
install(FILES ${native} DESTINATION ${data_folder})

add_library(native_sources OBJECT EXCLUDE_FROM_ALL rounds.c texels.c) # for the linter
target_compile_definitions(native_sources PRIVATE LANES=8)
