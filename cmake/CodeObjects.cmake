set(tandem_chips gfx700 gfx801 gfx902 gfx90c gfx1013 gfx1033 gfx1035 gfx1036 gfx1103 gfx1150 gfx1151 gfx1152)
if(TANDEM_LLVM_VERSION GREATER 19)
	list(APPEND tandem_chips gfx1153)
endif()

# Adds the target `name`, which compiles STEM.cl to STEM.TARGET.co in `folder` of the prefix, for each further argument.
function(tandem_code_objects name source folder)
	tandem_folder(${folder} folder)
	cmake_path(GET source STEM stem)
	file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
	foreach(target ${ARGN})
		set(code_object ${PROJECT_BINARY_DIR}/${folder}/${stem}.${target}.co)
		add_custom_command(OUTPUT ${code_object}
			COMMAND ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
				$<TARGET_FILE:tandem_command> cc --target ${target} -cl-std=CL3.0 -I ${PROJECT_SOURCE_DIR} ${source}
				-o ${code_object}
			DEPENDS ${source} tandem_compile tandem_backend builtins
			WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
			COMMENT "Compiling ${source} for ${target}"
			VERBATIM)
		list(APPEND code_objects ${code_object})
	endforeach()
	add_custom_target(${name} ALL DEPENDS ${code_objects})
	set_property(GLOBAL APPEND PROPERTY placed_targets ${name})
	install(FILES ${code_objects} DESTINATION ${folder})
endfunction()
