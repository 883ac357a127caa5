# The forwarder's assembly calls its C, which link-time optimisation would not see.
unset(CMAKE_INTERPROCEDURAL_OPTIMIZATION)

list(TRANSFORM hsa_symbols REPLACE "(.+)" "FORWARD(\\1)\n" OUTPUT_VARIABLE forwards)
list(JOIN forwards "" forwards)
file(CONFIGURE OUTPUT forwards.inc CONTENT "${forwards}")

# Both go into programs of every kind, and so are never built with a sanitizer.
add_library(hsa_forward SHARED forward.c ${PROJECT_SOURCE_DIR}/util/prefix.c)
add_library(tandem_witness MODULE witness.c)
foreach(library hsa_forward tandem_witness)
	set_target_properties(${library} PROPERTIES C_VISIBILITY_PRESET hidden LINK_OPTIONS "")
	target_compile_options(${library} PRIVATE -fno-sanitize=all)
	target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
	tandem_place(${library} lib/tandem/hsa)
endforeach()
set_target_properties(tandem_witness PROPERTIES OUTPUT_NAME tandem-witness)

target_include_directories(hsa_forward PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
	$<TARGET_PROPERTY:tandem,INCLUDE_DIRECTORIES>)
target_link_options(hsa_forward PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/forward.map)
# The file has a name that no ROCr has, by which the search path can only find this one.
set_target_properties(hsa_forward PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1 VERSION 1.tandem
	LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/forward.map)
add_dependencies(hsa_forward tandem tandem_witness)
