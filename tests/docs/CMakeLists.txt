# The code in the manual is built and run as it stands there.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(blocks ${CMAKE_CURRENT_BINARY_DIR}/blocks)
add_custom_command(OUTPUT ${blocks}/channels.1.c ${blocks}/synchronisation.1.c
	COMMAND ${CMAKE_COMMAND} -E rm -rf ${blocks}
	COMMAND ${CMAKE_COMMAND} -E make_directory ${blocks}
	COMMAND awk -v folder=${blocks} -f ${here}/extract.awk ${pages}
	DEPENDS extract.awk ${pages} VERBATIM)
add_custom_target(doc_blocks DEPENDS ${blocks}/channels.1.c)

tandem_cmocka_test(doc_fragments SOURCES fragments.c EMBED fragments.cl LIBRARIES test_opencl DEVICES cpu gfx90c)
tandem_cmocka_test(doc_services SOURCES services.c LIBRARIES test_opencl DEVICES cpu gfx90c)
foreach(test test_doc_fragments test_doc_services)
	add_dependencies(${test} doc_blocks)
	target_include_directories(${test} SYSTEM PRIVATE ${blocks})
	target_compile_definitions(${test} PRIVATE BLOCKS="${blocks}")
endforeach()

tandem_test(doc_first_program COMMAND ${here}/first_program.sh ${blocks})
tandem_test(doc_first_hsa_program COMMAND ${here}/first_hsa_program.sh ${blocks})
if(NOT TANDEM_SANITIZE)
	tandem_test(doc_python COMMAND ${here}/python.sh ${blocks} ${PROJECT_BINARY_DIR})
endif()
tandem_test(doc_check COMMAND ${here}/check.sh ${blocks})
tandem_test(doc_commands COMMAND ${here}/commands.sh ${blocks} SERIAL)
tandem_test(doc_coverage COMMAND ${here}/coverage.sh ${blocks})
