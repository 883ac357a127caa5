# What lets others find Tandem: pkg-config, CMake, man, and the Debian package.
include(CMakePackageConfigHelpers)

configure_file(tandem.pc.in tandem.pc @ONLY)
configure_file(tandem.1.in tandem.1 @ONLY)
write_basic_package_version_file(TandemConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
tandem_place_files(lib/pkgconfig ${CMAKE_CURRENT_BINARY_DIR}/tandem.pc)
tandem_place_files(lib/cmake/Tandem TandemConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TandemConfigVersion.cmake)
tandem_place_files(share/man/man1 ${CMAKE_CURRENT_BINARY_DIR}/tandem.1)
install(FILES ../LICENSE DESTINATION share/doc/tandem RENAME copyright)

# The prefix holds bitcode from these two, so their licences go with it.
function(install_licence_of name)
	find_file(${name}_LICENCE NAMES copyright LICENSE.TXT PATHS ${ARGN} NO_DEFAULT_PATH)
	if(${name}_LICENCE)
		install(FILES ${${name}_LICENCE} DESTINATION share/doc/tandem RENAME copyright.${name})
	else()
		message(WARNING "The licence of ${name} was not found: set ${name}_LICENCE before you pass this build on")
	endif()
endfunction()
install_licence_of(libclc /usr/local/lib/libclc-${TANDEM_LLVM_VERSION} /usr/share/doc/libclc-${TANDEM_LLVM_VERSION})
install_licence_of(rocm-device-libs /usr/share/doc/rocm-device-libs)

install(FILES ../README.md DESTINATION share/doc/tandem)
install(DIRECTORY ../docs DESTINATION share/doc/tandem)

# Only the package registers the driver: any other prefix may move, and is used through `tandem run`.
file(CONFIGURE OUTPUT tandem.icd CONTENT "/usr/lib/tandem/libtandem-opencl.so\n")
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
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
# What the compiler starts or reads, and so no linker knows of.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${TANDEM_LLVM_VERSION}, lld-${TANDEM_LLVM_VERSION}, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libhsa-runtime-dev, ocl-icd-opencl-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/conffiles)
include(CPack)
