# The build tree has the layout of an installed prefix, and every part finds the others relative to itself
# (util/prefix.h). So both work in place, and after a move.

# Builds `target` into `folder` of the prefix and installs it there.
function(tandem_place target folder)
	file(RELATIVE_PATH to_lib /${folder} /lib)
	set_target_properties(${target} PROPERTIES
		RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
		LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
		BUILD_WITH_INSTALL_RPATH ON
		INSTALL_RPATH "$ORIGIN/${to_lib}")
	install(TARGETS ${target} DESTINATION ${folder})
endfunction()

# The same for source files that ship as they are.
function(tandem_place_files folder)
	foreach(file ${ARGN})
		cmake_path(GET file FILENAME name)
		configure_file(${file} ${PROJECT_BINARY_DIR}/${folder}/${name} COPYONLY)
	endforeach()
	install(FILES ${ARGN} DESTINATION ${folder})
endfunction()

# Gives `target` a header "<file>.h" with the text of `file` in the string `<file, with _ for each dot>`.
function(tandem_embed target file)
	cmake_path(ABSOLUTE_PATH file)
	cmake_path(GET file FILENAME name)
	set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded)
	add_custom_command(OUTPUT ${folder}/${name}.h
		COMMAND ${CMAKE_COMMAND} -Dinput=${file} -Doutput=${folder}/${name}.h
			-P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
		DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
	target_sources(${target} PRIVATE ${folder}/${name}.h)
	target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
