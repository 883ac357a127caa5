tandem_builtins(FILES atomics.cl memory.cl signal.cl work_item.cl TARGETS host)
tandem_builtins(FILES work_group.cl TARGETS host OPTIONS -fno-strict-aliasing)
tandem_builtins(FILES exp.cl log.cl through_double.cl TARGETS host TYPES float)
tandem_builtins(FILES gamma.cl remainders.cl smoothstep.cl TARGETS host TYPES double)
tandem_builtins(FILES powers.cl rounding.cl TARGETS host TYPES float double)
tandem_builtins(FILES integer.cl TARGETS host TYPES char uchar short ushort int uint long ulong)
tandem_builtins(FILES prefetch.cl TARGETS host TYPES char uchar short ushort int uint long ulong float double)
tandem_builtins(FILES mul24.cl TARGETS host TYPES int)
tandem_builtins(FILES signed.cl TARGETS host TYPES int long)

# The other built-in functions are libclc's.
set(libclc ${PROJECT_BINARY_DIR}/${data_folder}/libclc-host.bc)
configure_file(${TANDEM_LIBCLC} ${libclc} COPYONLY)
install(FILES ${libclc} DESTINATION ${data_folder})

# The code for pixels is machine code, which the linker adds to the programs that use images. Its widths serve the
# scalar code, the vector code of SSE, and that of AVX2 and AVX-512.
set(texel_lanes 1 4 8)
set(texel_levels x86-64 x86-64 x86-64-v3)
foreach(lanes level IN ZIP_LISTS texel_lanes texel_levels)
	set(object ${CMAKE_CURRENT_BINARY_DIR}/texels${lanes}.o)
	add_custom_command(OUTPUT ${object}
		COMMAND ${TANDEM_CLANG} -std=c11 -O2 -march=${level} -DLANES=${lanes} -DCL_TARGET_OPENCL_VERSION=300
			-fPIC -fvisibility=hidden -fno-math-errno -ffp-contract=off -fno-stack-protector
			-Wall -Wextra $<$<BOOL:${TANDEM_WERROR}>:-Werror> -I ${PROJECT_SOURCE_DIR}
			-MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/texels.c -o ${object}
		DEPENDS texels.c DEPFILE ${object}.d COMMAND_EXPAND_LISTS
		COMMENT "Compiling host/texels.c for ${lanes} lanes")
	list(APPEND texel_objects ${object})
endforeach()
set(texels ${PROJECT_BINARY_DIR}/${data_folder}/texels-host.a)
add_custom_command(OUTPUT ${texels} COMMAND ${CMAKE_AR} rcD ${texels} ${texel_objects} DEPENDS ${texel_objects})
add_custom_target(texels DEPENDS ${texels})
install(FILES ${texels} DESTINATION ${data_folder})
