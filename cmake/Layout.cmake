# The build tree has the layout of an installed prefix, and every part finds the others relative to itself
# (util/prefix.h). So both work in place, and after a move.

# Only the system's own prefix has lib64 or a multiarch folder by default.
if(NOT DEFINED CMAKE_INSTALL_LIBDIR AND NOT CMAKE_INSTALL_PREFIX STREQUAL /usr)
	set(CMAKE_INSTALL_LIBDIR lib)
endif()
include(GNUInstallDirs)

# Sets TANDEM_BINDIR and its kin, which are relative to the prefix.
foreach(kind BINDIR LIBDIR LIBEXECDIR INCLUDEDIR DATADIR MANDIR DOCDIR)
	set(folder ${CMAKE_INSTALL_${kind}})
	if(IS_ABSOLUTE ${folder})
		file(RELATIVE_PATH folder ${CMAKE_INSTALL_PREFIX} ${folder})
	endif()
	if(folder MATCHES "^\\.\\.")
		message(FATAL_ERROR "CMAKE_INSTALL_${kind} must lie in the prefix, since Tandem's parts find each other from there")
	endif()
	string(REGEX REPLACE "/$" "" TANDEM_${kind} ${folder})
endforeach()
string(REGEX REPLACE "/Tandem$" /tandem TANDEM_DOCDIR ${TANDEM_DOCDIR})
set(data_folder ${TANDEM_DATADIR}/tandem)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${data_folder})

# The functions below take a folder by its usual name, such as lib/tandem. This gives its name in this build.
function(tandem_folder usual out_folder)
	set(usual_names bin lib libexec include share/man share)
	set(kinds BINDIR LIBDIR LIBEXECDIR INCLUDEDIR MANDIR DATADIR)
	foreach(name kind IN ZIP_LISTS usual_names kinds)
		if(usual MATCHES "^${name}(/.*)?$")
			set(${out_folder} ${TANDEM_${kind}}${CMAKE_MATCH_1} PARENT_SCOPE)
			return()
		endif()
	endforeach()
endfunction()

# Builds `target` into `folder` of the prefix and installs it there.
function(tandem_place target folder)
	tandem_folder(${folder} folder)
	file(RELATIVE_PATH to_lib /${folder} /${TANDEM_LIBDIR})
	set_target_properties(${target} PROPERTIES
		RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
		LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
		BUILD_WITH_INSTALL_RPATH ON
		INSTALL_RPATH "$ORIGIN/${to_lib}")
	install(TARGETS ${target} DESTINATION ${folder})
	set_property(GLOBAL APPEND PROPERTY placed_targets ${target})
endfunction()

# The same for source files that ship as they are.
function(tandem_place_files folder)
	tandem_folder(${folder} folder)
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
