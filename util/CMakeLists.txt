add_library(util STATIC blob.c cgroup.c crew.c folder.c log.c prefix.c range_tree.c sealed_file.c strided.c table.c text.c thread.c)
set_target_properties(util PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(util PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)

add_library(util_opencl STATIC opencl.c opencl_error.c)
target_link_libraries(util_opencl PUBLIC util PkgConfig::opencl)

add_library(util_seal STATIC seal.c)
set_target_properties(util_seal PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(util_seal PRIVATE PkgConfig::elf PkgConfig::xxhash)

add_library(util_source_line STATIC source_line.c)
set_target_properties(util_source_line PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(util_source_line SYSTEM PRIVATE ${dw_INCLUDE_DIRS})
target_link_libraries(util_source_line PUBLIC util)
