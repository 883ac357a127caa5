add_library(tandem_check MODULE
	host/bytes.c
	host/descriptors.c
	host/heap.c
	host/locks.c
	host/start.c
	host/takeover.c
	host/thread.c
	host/tsan.c
	kernel/barrier.c
	kernel/bounds.c
	kernel/children.c
	kernel/fiber.c
	kernel/image.c
	kernel/launch.c
	kernel/memory.c
	kernel/run.c
	kernel/sub_group.c
	kernel/waiting.c
	model/access.c
	model/agent.c
	model/allocation.c
	model/atomic.c
	model/channel.c
	model/clock.c
	model/command.c
	model/handshake.c
	model/lock.c
	model/pace.c
	model/party.c
	model/race.c
	model/report.c
	model/shadow.c
	model/site.c
	opencl/extensions.c
	opencl/hangs.c
	opencl/images.c
	opencl/kernels.c
	opencl/layer.c
	opencl/memory.c
	opencl/other_commands.c
	opencl/programs.c
	opencl/queues.c
	opencl/transfers.c
)
set_target_properties(tandem_check PROPERTIES OUTPUT_NAME tandem-check C_VISIBILITY_PRESET hidden)
# These define functions of the C library, or must not call any.
set_source_files_properties(host/bytes.c host/descriptors.c host/heap.c host/takeover.c host/tsan.c
	PROPERTIES COMPILE_OPTIONS "-fno-builtin;-U_FORTIFY_SOURCE")
target_link_options(tandem_check PRIVATE LINKER:-z,initfirst LINKER:-z,now)
target_link_libraries(tandem_check PRIVATE util)
tandem_place(tandem_check lib/tandem/check)

# A program that was linked with -fsanitize=thread finds the checker under the name of the sanitizer's library.
tandem_folder(lib/tandem/check aliases)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${aliases})
foreach(name libtsan.so.0 libtsan.so.2 libclang_rt.tsan.so libclang_rt.tsan-x86_64.so)
	file(CREATE_LINK libtandem-check.so ${PROJECT_BINARY_DIR}/${aliases}/${name} SYMBOLIC)
	install(FILES ${PROJECT_BINARY_DIR}/${aliases}/${name} DESTINATION ${aliases})
endforeach()
