# Everything here is a Debian package that scripts/install-deps installs.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hsakmt REQUIRED IMPORTED_TARGET libhsakmt)
pkg_check_modules(drm REQUIRED IMPORTED_TARGET libdrm)
pkg_check_modules(numa REQUIRED IMPORTED_TARGET numa)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(msgpack REQUIRED IMPORTED_TARGET msgpack)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(opencl REQUIRED IMPORTED_TARGET OpenCL)
pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(gl REQUIRED IMPORTED_TARGET opengl glx egl x11) # the driver uses only their headers

# Debian's libhsakmt.pc names an include folder that does not exist.
set_property(TARGET PkgConfig::hsakmt PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")

# The kernel's kfd_ioctl.h includes <drm/drm.h>, which Debian installs under libdrm/.
file(CONFIGURE OUTPUT kfd-include/drm/drm.h CONTENT "#include <libdrm/drm.h>\n")
add_library(kfd_ioctl_header INTERFACE)
target_include_directories(kfd_ioctl_header SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/kfd-include)

if(NOT TANDEM_LLVM_VERSION)
	find_program(LLVM_CONFIG_22 llvm-config-22)
	set(TANDEM_LLVM_VERSION 19)
	if(LLVM_CONFIG_22)
		set(TANDEM_LLVM_VERSION 22)
	endif()
endif()
find_program(LLVM_CONFIG_${TANDEM_LLVM_VERSION} llvm-config-${TANDEM_LLVM_VERSION} REQUIRED)
foreach(what bindir includedir libdir)
	execute_process(COMMAND ${LLVM_CONFIG_${TANDEM_LLVM_VERSION}} --${what}
		OUTPUT_VARIABLE llvm_${what} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
set(TANDEM_CLANG ${llvm_bindir}/clang)
set(TANDEM_LLD ${llvm_bindir}/ld.lld)
file(REAL_PATH ${llvm_libdir}/libLLVM.so TANDEM_LLVM_LIBRARY)

# The virtual APU loads LLVM by itself, privately, and so needs the headers alone.
add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${llvm_includedir})
add_library(llvm INTERFACE)
target_link_libraries(llvm INTERFACE llvm_headers ${TANDEM_LLVM_LIBRARY})
