# lld, which links this library, cannot read GCC's intermediate code.
unset(CMAKE_INTERPROCEDURAL_OPTIMIZATION)

# libhsa-runtime64.so.1: every function of ROCr, under ROCr's symbol version, as a jump to the same one in libtandem.
list(TRANSFORM hsa_symbols REPLACE "(.+)" "FORWARD(\\1)" OUTPUT_VARIABLE forwards)
list(JOIN forwards "\n" forwards)
configure_file(forward.c.in forward.c @ONLY)

add_library(hsa_forward SHARED ${CMAKE_CURRENT_BINARY_DIR}/forward.c)
target_link_libraries(hsa_forward PRIVATE tandem)
# GNU ld confuses a name that it defines with the same name under another version.
target_link_options(hsa_forward PRIVATE -B${llvm_bindir} -fuse-ld=lld
	LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/forward.map)
set_target_properties(hsa_forward PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1
	LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/forward.map)
tandem_place(hsa_forward lib/tandem/hsa)
