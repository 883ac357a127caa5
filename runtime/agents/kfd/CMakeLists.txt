add_library(runtime_kfd OBJECT aliases.c buffer.c chores.c clock.c code_cache.c diagnosis.c doorbell.c driver.c faults.c
	interrupts.c lull.c managed.c memory.c movable.c override.c pause.c placed.c queue.c queue_controls.c
	queue_memory.c resets.c scratch.c service.c survey.c topology.c trap.c)
target_compile_definitions(runtime_kfd PRIVATE THUNK_VERSION="${hsakmt_VERSION}")
target_compile_options(runtime_kfd PRIVATE -fno-semantic-interposition)
target_link_libraries(runtime_kfd PUBLIC util thunk PkgConfig::drm)

# One chip stands for each family.
foreach(chip gfx700 gfx801 gfx902 gfx1013 gfx1035 gfx1103)
	set(handler ${CMAKE_CURRENT_BINARY_DIR}/trap_${chip})
	add_custom_command(OUTPUT ${handler}.bin
		COMMAND ${TANDEM_CLANG} -target amdgcn-amd-amdhsa -mcpu=${chip} -nogpulib -I${PROJECT_SOURCE_DIR}
			-c ${CMAKE_CURRENT_SOURCE_DIR}/trap_handler.S -o ${handler}.o
		COMMAND ${llvm_bindir}/llvm-objcopy -O binary --only-section=.text ${handler}.o ${handler}.bin
		DEPENDS trap_handler.S trap_abi.h
		BYPRODUCTS ${handler}.o)
	tandem_embed(runtime_kfd ${handler}.bin)
endforeach()
