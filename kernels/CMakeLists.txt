# The built-in functions that we supply: share/tandem/builtins-amdgcn.bc and builtins-host.bc. They override those of
# the distribution's libraries.
set(builtin_targets amdgcn host)
set(amdgcn_flags -target amdgcn-amd-amdhsa -nogpulib -mcode-object-version=5 -DTARGET_AMDGCN)
set(host_flags -target nvptx64-- -nogpulib -DTARGET_HOST)

# tandem_builtins(FILES ... [TARGETS amdgcn host] [TYPES ...] [OPTIONS ...] [LIBRARY name])
#
# Adds OpenCL C 2.0 files to the built-ins of each of TARGETS, by default of both. OPTIONS go to clang. With TYPES, a
# file is compiled for each of them at each width, as builtins/generic.h describes. Its functions for vectors go into
# share/tandem/vector-TARGET.bc, which most builds need not read. With LIBRARY, all go into name-TARGET.bc.
function(tandem_builtins)
	cmake_parse_arguments(PARSE_ARGV 0 builtins "" LIBRARY "FILES;TARGETS;TYPES;OPTIONS")
	if(NOT builtins_TARGETS)
		set(builtins_TARGETS ${builtin_targets})
	endif()
	set(for_vectors vector)
	set(for_scalars builtins)
	if(builtins_LIBRARY)
		set(for_vectors ${builtins_LIBRARY})
		set(for_scalars ${builtins_LIBRARY})
	endif()
	foreach(file ${builtins_FILES})
		cmake_path(ABSOLUTE_PATH file)
		if(builtins_TYPES)
			instantiate(${file} vector "${builtins_TYPES}" "2;3;4;8;16" vector_file)
			instantiate(${file} scalar "${builtins_TYPES}" "/* none */" file)
			add_to_library(${for_vectors} "${builtins_TARGETS}" ${vector_file} -DVECTORS ${builtins_OPTIONS})
		endif()
		add_to_library(${for_scalars} "${builtins_TARGETS}" ${file} ${builtins_OPTIONS})
	endforeach()
endfunction()

# Most builds need not read share/tandem/sub_groups-TARGET.bc either. A lane may pass its functions an undefined value.
function(tandem_sub_group_builtins file)
	cmake_path(ABSOLUTE_PATH file)
	# Clang 19 declares the shuffles only by their macro.
	add_to_library(sub_groups "${ARGN}" ${file} -Xclang -no-enable-noundef-analysis -Dcl_khr_subgroup_shuffle=1)
endfunction()

function(add_to_library library targets file)
	set_property(GLOBAL PROPERTY builtin_options_${file} ${ARGN})
	foreach(target ${targets})
		set_property(GLOBAL APPEND PROPERTY builtin_files_${library}_${target} ${file})
	endforeach()
endfunction()

# Writes a file that includes `template` for each type and width.
function(instantiate template kind types widths out_file)
	foreach(type ${types})
		foreach(width ${widths})
			string(APPEND text "#define T ${type}\n#define N ${width}\n#include \"${template}\"\n#undef T\n#undef N\n")
		endforeach()
	endforeach()
	cmake_path(GET template FILENAME name)
	set(file ${CMAKE_CURRENT_BINARY_DIR}/${kind}_${name})
	file(CONFIGURE OUTPUT ${file} CONTENT "${text}" @ONLY)
	set(${out_file} ${file} PARENT_SCOPE)
endfunction()

# The passes wait until a program is built, when the processor is known.
function(compile_builtins target file out_module)
	string(REGEX MATCH "[^/]+/[^/]+$" name ${file})
	string(MAKE_C_IDENTIFIER ${target}/${name} stem)
	set(module ${CMAKE_CURRENT_BINARY_DIR}/${stem}.bc)
	get_property(options GLOBAL PROPERTY builtin_options_${file})
	add_custom_command(OUTPUT ${module}
		COMMAND ${TANDEM_CLANG} ${${target}_flags} -cl-std=CL2.0 -Xclang -cl-ext=+all -ffreestanding
			-O2 -Xclang -disable-llvm-passes -Wall -Wextra $<$<BOOL:${TANDEM_WERROR}>:-Werror>
			-I ${PROJECT_SOURCE_DIR} -I ${PROJECT_SOURCE_DIR}/include ${options}
			-MD -MF ${module}.d -emit-llvm -c ${file} -o ${module}
		DEPENDS ${file} DEPFILE ${module}.d COMMAND_EXPAND_LISTS
		COMMENT "Compiling ${name} for ${target}")
	set(${out_module} ${module} PARENT_SCOPE)
endfunction()

function(link_builtins name target)
	get_property(files GLOBAL PROPERTY builtin_files_${name}_${target})
	foreach(file ${files})
		compile_builtins(${target} ${file} module)
		list(APPEND modules ${module})
	endforeach()
	set(library ${PROJECT_BINARY_DIR}/${data_folder}/${name}-${target}.bc)
	add_custom_command(OUTPUT ${library} COMMAND ${llvm_bindir}/llvm-link ${modules} -o ${library} DEPENDS ${modules})
	target_sources(builtins PRIVATE ${library})
	install(FILES ${library} DESTINATION ${data_folder})
endfunction()

# Reading a library's list of functions takes longer than compiling a small kernel, and most of them are for vectors.
# So the compiler first tries share/tandem/scalar-TARGET.bc, which has those whose symbols name no vector type ("Dv").
set(scalar_symbol "^([^D]|D[^v])*$")
function(extract_scalar_builtins target whole_library)
	set(library ${PROJECT_BINARY_DIR}/${data_folder}/scalar-${target}.bc)
	add_custom_command(OUTPUT ${library}
		COMMAND ${llvm_bindir}/llvm-extract --recursive --rfunc=${scalar_symbol} --rglob=. ${ARGN}
			${whole_library} -o ${library}
		DEPENDS ${whole_library} VERBATIM)
	target_sources(builtins PRIVATE ${library})
	install(FILES ${library} DESTINATION ${data_folder})
endfunction()

# Its functions for vectors are in share/tandem/vectors-TARGET/LENGTH.bc, by the length of their names, which their
# symbols begin with. compiler/backend/libraries.c has the same range. A pattern must match something, and so takes abs().
function(extract_vector_builtins target whole_library)
	set(folder ${data_folder}/vectors-${target})
	file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
	foreach(length RANGE 3 24)
		set(library ${PROJECT_BINARY_DIR}/${folder}/${length}.bc)
		add_custom_command(OUTPUT ${library}
			COMMAND ${llvm_bindir}/llvm-extract --recursive "--rfunc=^_Z${length}[a-z].*Dv|^_Z3absi$" --rglob=.
				${whole_library} -o ${library}
			DEPENDS ${whole_library} VERBATIM)
		target_sources(builtins PRIVATE ${library})
		install(FILES ${library} DESTINATION ${folder})
	endforeach()
endfunction()

# The prefix has copies, so that a later package of a newer LLVM's bitcode does not break it.
foreach(library ockl ocml opencl)
	tandem_place_files(share/tandem ${TANDEM_DEVICE_LIBRARIES}/${library}.bc)
endforeach()
tandem_place_files(share/tandem prelude/c11_atomics.h prelude/cacheable.h prelude/prelude.h)
add_subdirectory(builtins)
add_subdirectory(half)
add_subdirectory(host)
add_subdirectory(images)
add_subdirectory(selftest)
add_subdirectory(stress)
add_subdirectory(transfer)

add_custom_target(builtins ALL)
add_dependencies(builtins native_builtins)
foreach(target ${builtin_targets})
	link_builtins(builtins ${target})
	link_builtins(half ${target})
	link_builtins(vector ${target})
	link_builtins(sub_groups ${target})
endforeach()
extract_scalar_builtins(amdgcn ${TANDEM_DEVICE_LIBRARIES}/opencl.bc --ralias=${scalar_symbol})
extract_scalar_builtins(host ${TANDEM_LIBCLC})
extract_vector_builtins(host ${TANDEM_LIBCLC})
