# find_package(Tandem) gives
#   Tandem::tandem   the HSA runtime, with Tandem's headers
#   Tandem::headers  the headers alone, for OpenCL programs that use channels
#   Tandem::command  the tandem command, to compile kernels with `tandem cc`
if(TARGET Tandem::tandem)
	return()
endif()
get_filename_component(Tandem_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(Tandem::headers INTERFACE IMPORTED)
set_target_properties(Tandem::headers PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${Tandem_PREFIX}/include")

add_library(Tandem::tandem SHARED IMPORTED)
set_target_properties(Tandem::tandem PROPERTIES
	IMPORTED_LOCATION "${Tandem_PREFIX}/lib/libtandem.so.1"
	IMPORTED_SONAME libtandem.so.1
	INTERFACE_LINK_LIBRARIES Tandem::headers)

add_executable(Tandem::command IMPORTED)
set_target_properties(Tandem::command PROPERTIES IMPORTED_LOCATION "${Tandem_PREFIX}/bin/tandem")
