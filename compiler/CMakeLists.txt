add_library(compiler_shared STATIC shared/binary.c shared/memory_file.c shared/message.c shared/spirv.c
	shared/stamp.c)
target_link_libraries(compiler_shared PUBLIC util util_seal PRIVATE PkgConfig::xxhash)

add_library(compiler_client STATIC client/cache.c client/child.c client/compile.c)
target_link_libraries(compiler_client PUBLIC compiler_shared PRIVATE PkgConfig::xxhash)
set_target_properties(compiler_shared compiler_client PROPERTIES C_VISIBILITY_PRESET hidden)
add_dependencies(compiler_client tandem_compile)

add_subdirectory(host)

# All that uses LLVM. The compiler loads it while clang runs, and it calls the compiler's own functions.
add_library(tandem_backend MODULE
	amdgcn/apertures.c
	amdgcn/barrier_loops.c
	amdgcn/halves.c
	amdgcn/memory_checks.c
	amdgcn/structurizer.c
	amdgcn/target.c
	amdgcn/traps.c
	amdgcn/workarounds.c
	backend/blocks.c
	backend/c11_operators.c
	backend/code.c
	backend/libraries.c
	backend/linker.c
	backend/objects.c
	backend/printf.c
	backend/steps.c
	backend/translator.c
	backend/sub_group_loops.c
	backend/workers.c
	check/accesses.c
	check/atomics.c
	check/builtins.c
	check/enqueue.c
	check/hooks.c
	check/instrument.c
	check/lanes.c
	check/loops.c
	check/lower.c
	check/origins.c
	check/sites.c
	check/variables.c
	ir/build.c
	ir/calls.c
	ir/cfg.c
	ir/edit.c
	ir/functions.c
	ir/ir.c
	ir/local_constants.c
	ir/long_blocks.c
	ir/older_bitcode.c
	ir/parts.c
	ir/stack.c
	spirv/address_spaces.c
	spirv/adopt.c
	spirv/gpu.c
	spirv/simplify.c
	spirv/symbols.c
)
set_target_properties(tandem_backend PROPERTIES OUTPUT_NAME tandem-backend)
set_target_properties(tandem_backend compiler_host PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_options(tandem_backend PRIVATE LINKER:-z,now,-z,undefs)
target_link_libraries(tandem_backend PRIVATE chips compiler_host compiler_shared llvm PkgConfig::xxhash)
tandem_place(tandem_backend lib/tandem)

add_executable(tandem_compile
	check/arguments.c
	driver/c11_atomics.c
	driver/dependencies.c
	driver/frontend.c
	driver/header_map.c
	driver/headers.c
	driver/limits.c
	driver/loader.c
	driver/main.c
	driver/options.c
	driver/source.c
	driver/targets.c
	driver/text_set.c
	driver/tool.c
	driver/words.c
	ir/scratch.c
	ir/text.c
)
set_target_properties(tandem_compile PROPERTIES OUTPUT_NAME tandem-compile ENABLE_EXPORTS ON)
target_link_libraries(tandem_compile PRIVATE chips compiler_shared llvm_headers PkgConfig::icu PkgConfig::xxhash)
add_dependencies(tandem_compile builtins tandem_backend)
tandem_place(tandem_compile libexec/tandem)
