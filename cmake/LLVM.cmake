# clang, lld and LLVM of one version, and the libraries of bitcode that this version can read.

set(llvm_versions 22 21 20 19)
if(TANDEM_LLVM_VERSION)
	if(NOT TANDEM_LLVM_VERSION IN_LIST llvm_versions)
		message(FATAL_ERROR "TANDEM_LLVM_VERSION is ${TANDEM_LLVM_VERSION}, and Tandem needs LLVM 19 to 22")
	endif()
	set(llvm_versions ${TANDEM_LLVM_VERSION})
endif()

function(ask_llvm_config program what)
	execute_process(COMMAND ${program} --${what} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
	set(llvm_${what} ${answer} PARENT_SCOPE)
endfunction()

# llvm-config often comes without the headers.
function(has_headers_of_version out_valid program)
	ask_llvm_config(${program} version)
	ask_llvm_config(${program} includedir)
	if(NOT llvm_version MATCHES "^${TANDEM_LLVM_VERSION}\\." OR NOT EXISTS ${llvm_includedir}/llvm-c/Core.h)
		set(${out_valid} FALSE PARENT_SCOPE)
	endif()
endfunction()

foreach(version ${llvm_versions})
	set(TANDEM_LLVM_VERSION ${version})
	find_program(llvm_config NAMES llvm-config-${version} llvm-config NO_CACHE VALIDATOR has_headers_of_version
		PATHS /usr/lib/llvm${version}/bin /usr/lib64/llvm${version}/bin)
	if(llvm_config)
		break()
	endif()
endforeach()
tandem_require(llvm "${llvm_config}")
if(NOT llvm_config)
	return()
endif()
foreach(what bindir includedir libdir)
	ask_llvm_config(${llvm_config} ${what})
endforeach()

find_program(TANDEM_CLANG clang PATHS ${llvm_bindir} NO_DEFAULT_PATH NO_CACHE)
find_program(TANDEM_LLD ld.lld PATHS ${llvm_bindir} NO_DEFAULT_PATH NO_CACHE)
find_library(llvm_library NAMES LLVM LLVM-${TANDEM_LLVM_VERSION} PATHS ${llvm_libdir} NO_DEFAULT_PATH NO_CACHE)
tandem_require(clang "${TANDEM_CLANG}")
tandem_require(lld "${TANDEM_LLD}")
tandem_require(llvm "${llvm_library}")
file(REAL_PATH ${llvm_library} TANDEM_LLVM_LIBRARY)

# The virtual APU loads LLVM by itself, privately, and so needs the headers alone.
add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${llvm_includedir})
add_library(llvm INTERFACE)
target_link_libraries(llvm INTERFACE llvm_headers ${TANDEM_LLVM_LIBRARY})

# LLVM reads the bitcode of earlier versions, and not that of later ones.
function(is_readable out_valid path)
	if(IS_DIRECTORY ${path})
		set(path ${path}/ocml.bc ${path}/ockl.bc)
	endif()
	execute_process(COMMAND ${llvm_bindir}/llvm-nm ${path} RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
	if(failed)
		message(STATUS "LLVM ${TANDEM_LLVM_VERSION} cannot read ${path}")
		set(${out_valid} FALSE PARENT_SCOPE)
	endif()
endfunction()

file(GLOB clang_folders /usr/lib*/llvm*/lib/clang/* /usr/lib*/clang/* /usr/lib*/rocm/llvm/lib/clang/*)
list(REVERSE clang_folders)
find_path(TANDEM_DEVICE_LIBRARIES ockl.bc NO_CACHE VALIDATOR is_readable
	PATHS ${CMAKE_PREFIX_PATH} ${llvm_libdir}/clang/${TANDEM_LLVM_VERSION} /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}
		${clang_folders} /usr/lib64 /opt/rocm
	PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode NO_DEFAULT_PATH)
tandem_require(device-libs "${TANDEM_DEVICE_LIBRARIES}")

# Debian's packages of libclc exclude each other, and Mesa needs an older one, so scripts/install-deps unpacks this file.
find_file(TANDEM_LIBCLC nvptx64--.bc NO_CACHE VALIDATOR is_readable
	PATHS /usr/local/lib/libclc-${TANDEM_LLVM_VERSION} /usr/lib/clc /usr/lib64/clc /usr/share/clc NO_DEFAULT_PATH)
tandem_require(libclc "${TANDEM_LIBCLC}")

# Khronos's translator is built on an LLVM of its own, which may be older than ours.
set(translators llvm-spirv)
foreach(version RANGE 15 ${TANDEM_LLVM_VERSION})
	list(PREPEND translators llvm-spirv-${version})
endforeach()
find_program(TANDEM_SPIRV_TRANSLATOR NAMES ${translators} NO_CACHE)
find_program(TANDEM_SPIRV_VALIDATOR spirv-val NO_CACHE)
find_path(spirv_headers spirv/unified1/spirv.h NO_CACHE)
tandem_require(spirv-headers "${spirv_headers}")
tandem_require(translator "${TANDEM_SPIRV_TRANSLATOR}")
tandem_require(spirv-tools "${TANDEM_SPIRV_VALIDATOR}")
