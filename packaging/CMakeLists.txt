# What lets others find Tandem: pkg-config, CMake, man, the Debian package and the bundle.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH lib_to_prefix /${TANDEM_LIBDIR} /)
string(REGEX REPLACE "/$" "" lib_to_prefix ${lib_to_prefix})
configure_file(TandemConfig.cmake.in TandemConfig.cmake @ONLY)
configure_file(tandem.pc.in tandem.pc @ONLY)
configure_file(tandem.1.in tandem.1 @ONLY)
write_basic_package_version_file(TandemConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
tandem_place_files(lib/pkgconfig ${CMAKE_CURRENT_BINARY_DIR}/tandem.pc)
tandem_place_files(lib/cmake/Tandem ${CMAKE_CURRENT_BINARY_DIR}/TandemConfig.cmake
	${CMAKE_CURRENT_BINARY_DIR}/TandemConfigVersion.cmake)
tandem_place_files(share/man/man1 ${CMAKE_CURRENT_BINARY_DIR}/tandem.1)
tandem_place_files(share/bash-completion/completions completion/tandem)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ../include/*.h)
list(APPEND headers ../kernels/prelude/prelude.h)
set(calls ${PROJECT_BINARY_DIR}/${TANDEM_MANDIR}/man3)
add_custom_command(OUTPUT ${calls}/tandem_send.3
	COMMAND ${CMAKE_COMMAND} -E rm -rf ${calls}
	COMMAND ${CMAKE_COMMAND} -E make_directory ${calls}
	COMMAND awk -v folder=${calls} -v version=${PROJECT_VERSION} -f man-pages.awk ${headers}
	DEPENDS man-pages.awk ${headers} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
add_custom_target(man_pages ALL DEPENDS ${calls}/tandem_send.3)
set_property(GLOBAL APPEND PROPERTY placed_targets man_pages)
install(DIRECTORY ${calls} DESTINATION ${TANDEM_MANDIR})
install(FILES ../LICENSE DESTINATION ${TANDEM_DOCDIR} RENAME copyright)

# The prefix holds bitcode from these two, so their licences go with it.
function(install_licence_of name)
	find_file(${name}_LICENCE NAMES copyright LICENSE.TXT LICENSE PATHS ${ARGN} NO_DEFAULT_PATH)
	if(${name}_LICENCE)
		install(FILES ${${name}_LICENCE} DESTINATION ${TANDEM_DOCDIR} RENAME copyright.${name})
	else()
		message(WARNING "The licence of ${name} was not found: set ${name}_LICENCE before you pass this build on")
	endif()
endfunction()
install_licence_of(libclc /usr/local/lib/libclc-${TANDEM_LLVM_VERSION} /usr/share/doc/libclc-${TANDEM_LLVM_VERSION}
	/usr/share/licenses/libclc)
file(GLOB folders /usr/share/doc/rocm-device-libs* /usr/share/licenses/rocm-device-libs)
install_licence_of(rocm-device-libs ${folders})

# The manual, with the files that it links to.
install(FILES ../README.md ../CHANGELOG.md DESTINATION ${TANDEM_DOCDIR})
install(DIRECTORY ../samples DESTINATION ${TANDEM_DOCDIR} PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY ../docs DESTINATION ${TANDEM_DOCDIR})

# Only the package registers the driver: any other prefix may move, and is used through `tandem run`.
file(CONFIGURE OUTPUT tandem.icd CONTENT "/usr/${TANDEM_LIBDIR}/tandem/libtandem-opencl.so\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tandem.icd DESTINATION /etc/OpenCL/vendors COMPONENT icd EXCLUDE_FROM_ALL)
file(CONFIGURE OUTPUT conffiles CONTENT "/etc/OpenCL/vendors/tandem.icd\n")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tandem)
set(CPACK_PACKAGE_CONTACT "The Tandem developers")
set(CPACK_PACKAGE_DESCRIPTION "Tandem gives CPU and GPU fine-grained shared memory with C11 atomics, for programs in
which both work on the same data at the same time. It includes a CPU device, a
virtual APU and a stress tool for OpenCL drivers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_CMAKE_PROJECTS
	${PROJECT_BINARY_DIR} Tandem ALL /
	${PROJECT_BINARY_DIR} Tandem icd /)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/${TANDEM_LIBDIR})
# What the compiler starts, and so no linker knows of.
cmake_path(GET TANDEM_SPIRV_TRANSLATOR FILENAME translator)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
	"clang-${TANDEM_LLVM_VERSION}, lld-${TANDEM_LLVM_VERSION}, ${translator}, spirv-tools, libdw1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libhsa-runtime-dev, ocl-icd-opencl-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-numpy, python3-pyopencl")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/conffiles)
include(CPack)

add_custom_target(bundle
	COMMAND ${CMAKE_COMMAND} -E env CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER} CLANG=${TANDEM_CLANG} LLD=${TANDEM_LLD}
		LLVM_VERSION=${TANDEM_LLVM_VERSION} TRANSLATOR=${TANDEM_SPIRV_TRANSLATOR} VALIDATOR=${TANDEM_SPIRV_VALIDATOR}
		LIBDIR=${TANDEM_LIBDIR} DOCDIR=${TANDEM_DOCDIR}
		${CMAKE_CURRENT_SOURCE_DIR}/bundle.sh ${PROJECT_BINARY_DIR} tandem-${PROJECT_VERSION}-x86_64
	USES_TERMINAL VERBATIM)
get_property(placed GLOBAL PROPERTY placed_targets)
add_dependencies(bundle ${placed})
