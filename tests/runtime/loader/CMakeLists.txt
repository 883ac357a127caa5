# The code objects of these tests come from plain clang and ld.lld, not from Tandem's compiler.
set(object_folder ${CMAKE_CURRENT_BINARY_DIR}/objects)
file(MAKE_DIRECTORY ${object_folder})
set(objects)

macro(plain_code_object name source)
	add_custom_command(OUTPUT ${object_folder}/${name}.co
		COMMAND ${TANDEM_CLANG} ${ARGN} -c ${CMAKE_CURRENT_SOURCE_DIR}/objects/${source} -o ${name}.o
		COMMAND ${TANDEM_LLD} -shared --emit-relocs ${name}.o -o ${object_folder}/${name}.co
		DEPENDS objects/${source} objects/host.h ${PROJECT_SOURCE_DIR}/kernels/abi/host_kernel.h
		BYPRODUCTS ${name}.o)
	list(APPEND objects ${object_folder}/${name}.co)
endmacro()

set(amdgcn -target amdgcn-amd-amdhsa -nogpulib -cl-std=CL2.0 -cl-kernel-arg-info -fvisibility=default -O0
	-mcode-object-version=5)
set(apus gfx700 gfx801 gfx902 gfx90c gfx1013 gfx1033 gfx1035 gfx1036 gfx1103 gfx1150 gfx1151 gfx1152)
if(TANDEM_LLVM_VERSION GREATER 19)
	list(APPEND apus gfx1153)
endif()
foreach(chip ${apus})
	plain_code_object(${chip} gpu.cl ${amdgcn} -mcpu=${chip})
endforeach()
foreach(family gfx9-generic gfx11-generic)
	plain_code_object(${family} gpu.cl ${amdgcn} -mcpu=${family} -mcode-object-version=6)
endforeach()
plain_code_object(gfx90c-v4 gpu.cl ${amdgcn} -mcpu=gfx90c -mcode-object-version=4)
plain_code_object(gfx90c-v4-cl12 old_language.cl ${amdgcn} -mcpu=gfx90c -mcode-object-version=4 -cl-std=CL1.2)
plain_code_object(gfx90c-v6 gpu.cl ${amdgcn} -mcpu=gfx90c -mcode-object-version=6)
plain_code_object(gfx90c-xnack-on gpu.cl ${amdgcn} -mcpu=gfx90c:xnack+)
plain_code_object(gfx90c-xnack-off gpu.cl ${amdgcn} -mcpu=gfx90c:xnack-)
plain_code_object(imports imports.cl ${amdgcn} -mcpu=gfx90c)
plain_code_object(empty_table empty_table.s -target amdgcn-amd-amdhsa -mcpu=gfx90c -nogpulib -Qunused-arguments)
plain_code_object(host host.c -I${PROJECT_SOURCE_DIR} -fPIC -g -O0)
add_custom_target(loader_objects DEPENDS ${objects})

# The loader, with a stand-in for the rest of the runtime.
set(runtime_parts ${PROJECT_SOURCE_DIR}/runtime/core/status.c ${PROJECT_SOURCE_DIR}/chips/apu.c)
add_library(loader_alone STATIC stand_in.c helpers.c ${runtime_parts})
target_compile_definitions(loader_alone PRIVATE OBJECT_FOLDER="${object_folder}")
target_link_libraries(loader_alone PUBLIC runtime_loader PkgConfig::cmocka)
add_dependencies(loader_alone loader_objects)

foreach(name executables extension damage host_objects)
	tandem_cmocka_test(loader_${name} SOURCES ${name}.c LIBRARIES loader_alone test_process LABELS sanitize)
endforeach()
list(JOIN apus "\",\"" apu_names)
target_compile_definitions(test_loader_executables PRIVATE APU_NAMES="${apu_names}")

# libFuzzer needs clang, whatever builds the rest. `loader_fuzz_sources` only shows those files to the linter.
add_library(loader_fuzz_sources OBJECT EXCLUDE_FROM_ALL fuzz.c objects/host.c)
get_target_property(loader_sources runtime_loader SOURCES)
list(TRANSFORM loader_sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/loader/)
set(fuzz_sources ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.c ${CMAKE_CURRENT_SOURCE_DIR}/stand_in.c ${loader_sources}
	${runtime_parts} ${PROJECT_SOURCE_DIR}/util/log.c ${PROJECT_SOURCE_DIR}/util/seal.c
	${PROJECT_SOURCE_DIR}/util/table.c)
add_custom_target(fuzz_loader
	COMMAND ${TANDEM_CLANG} -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE
		-I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include ${fuzz_sources}
		${elf_LDFLAGS} ${msgpack_LDFLAGS} ${xxhash_LDFLAGS} -o fuzz_loader
	DEPENDS loader_objects)
