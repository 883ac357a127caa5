add_library(tandem_opencl MODULE
	api/object.c
	api/properties.c
	api/status.c
	channels/kept.c
	channels/peers.c
	commands/enqueue.c
	commands/event.c
	commands/marker.c
	commands/queue.c
	commands/slot_pool.c
	gl/formats.c
	gl/handover.c
	gl/objects.c
	gl/shared_mem.c
	gl_context/egl.c
	gl_context/glx.c
	gl_context/share_group.c
	icd/absent.c
	icd/dispatch.c
	icd/extension_functions.c
	images/commands.c
	images/create.c
	images/format.c
	images/image.c
	images/sampler.c
	launch/family.c
	launch/grid.c
	launch/group_queries.c
	launch/launch.c
	launch/native_kernel.c
	launch/outbox.c
	launch/printf.c
	launch/printf_format.c
	launch/printf_pool.c
	memory/buffer.c
	memory/buffer_commands.c
	memory/map.c
	memory/mem.c
	memory/pipe.c
	memory/rectangle.c
	memory/ring_transfer.c
	memory/signal.c
	memory/svm.c
	memory/svm_commands.c
	memory/transfer.c
	platform/context.c
	platform/device.c
	platform/device_info.c
	platform/platform.c
	platform/shared_memory.c
	platform/spare_blocks.c
	platform/svm_table.c
	program/build.c
	program/intermediate.c
	program/kernel.c
	program/kernel_arguments.c
	program/kernel_info.c
	program/module.c
	program/program.c
	program/program_info.c
	scheduler/batch.c
	scheduler/completion.c
	scheduler/crews.c
	scheduler/engine.c
	scheduler/failures.c
	scheduler/keeper.c
	scheduler/placement.c
	scheduler/recycler.c
	scheduler/ring.c
	scheduler/scheduler.c
	scheduler/user_wait.c
	scheduler/waits.c
	scheduler/watcher.c
	${PROJECT_SOURCE_DIR}/util/opencl_error.c)
set_target_properties(tandem_opencl PROPERTIES OUTPUT_NAME tandem-opencl LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
	target_compile_definitions(tandem_opencl PRIVATE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()
target_compile_options(tandem_opencl PRIVATE -mprfchw -fno-semantic-interposition)
target_link_libraries(tandem_opencl PRIVATE tandem compiler_client util PkgConfig::elf PkgConfig::xxhash m)
# -Bsymbolic keeps our own cl* functions from binding to the loader's. Our threads outlive a dlclose(), hence nodelete.
target_link_options(tandem_opencl PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
	LINKER:-Bsymbolic LINKER:-z,nodelete)
tandem_place(tandem_opencl lib/tandem)
