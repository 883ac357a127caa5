# Finds what packaging/dependencies.txt lists for the build.
include(${CMAKE_CURRENT_LIST_DIR}/Missing.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/LLVM.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
tandem_require(pkg-config "${PKG_CONFIG_FOUND}")
if(NOT PKG_CONFIG_FOUND)
	tandem_stop_if_missing(build)
endif()
tandem_require_module(drm libdrm)
tandem_require_module(numa numa)
tandem_require_module(elf libelf)
tandem_require_module(msgpack msgpack-c msgpack)
tandem_require_module(jansson jansson)
tandem_require_module(xxhash libxxhash)
tandem_require_module(icu icu-uc)
tandem_require_module(opencl OpenCL)
tandem_require_module(png libpng)
foreach(module opengl glx egl x11)
	tandem_require_module(${module} ${module})
endforeach()

# The thunk's pkg-config file is absent on some systems and names wrong folders on others, so it gives only the version.
list(APPEND CMAKE_SYSTEM_PREFIX_PATH /opt/rocm)
find_path(TANDEM_HSA_HEADERS hsa/hsa.h DOC "The folder that holds hsa/")
find_file(TANDEM_THUNK_HEADER NAMES hsakmt/hsakmt.h hsakmt.h DOC "The thunk's header")
find_library(TANDEM_THUNK hsakmt DOC "The thunk, shared or static")
pkg_check_modules(hsakmt QUIET libhsakmt)
tandem_require(hsa "${TANDEM_HSA_HEADERS}")
if(NOT TANDEM_THUNK_HEADER OR NOT TANDEM_THUNK)
	tandem_require(hsakmt FALSE)
endif()
tandem_stop_if_missing(build)

include_directories(SYSTEM ${TANDEM_HSA_HEADERS})

add_library(gl INTERFACE) # the driver uses only their headers
target_link_libraries(gl INTERFACE PkgConfig::opengl PkgConfig::glx PkgConfig::egl PkgConfig::x11)

# Debian 13's msgpack-c.pc names its include folder by a relative path.
list(FILTER msgpack_INCLUDE_DIRS INCLUDE REGEX "^/")
set_property(TARGET PkgConfig::msgpack PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${msgpack_INCLUDE_DIRS})

# One name for each header that systems keep in different places. The kernel's kfd_ioctl.h asks for the first.
cmake_path(GET TANDEM_THUNK_HEADER PARENT_PATH thunk_headers)
file(CONFIGURE OUTPUT kfd-include/drm/drm.h CONTENT "#include <libdrm/drm.h>\n")
foreach(header hsakmt.h hsakmttypes.h)
	file(CONFIGURE OUTPUT kfd-include/${header} CONTENT "#include \"${thunk_headers}/${header}\"\n")
endforeach()
add_library(kfd_ioctl_header INTERFACE)
target_include_directories(kfd_ioctl_header SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/kfd-include)

add_library(thunk INTERFACE)
target_link_libraries(thunk INTERFACE ${TANDEM_THUNK} kfd_ioctl_header)
if(TANDEM_THUNK MATCHES "\\.a$")
	set(thunk_is_static TRUE)
	pkg_check_modules(drm_amdgpu REQUIRED QUIET IMPORTED_TARGET libdrm_amdgpu)
	target_link_libraries(thunk INTERFACE PkgConfig::drm_amdgpu PkgConfig::drm PkgConfig::numa)
endif()
if(NOT hsakmt_VERSION)
	set(hsakmt_VERSION unknown)
endif()
message(STATUS "Using LLVM ${TANDEM_LLVM_VERSION}, ${TANDEM_THUNK} and ${TANDEM_DEVICE_LIBRARIES}")
