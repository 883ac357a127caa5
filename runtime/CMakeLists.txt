add_subdirectory(loader)
add_subdirectory(agents/kfd)

add_library(tandem SHARED
	absent.c agent_info.c images.c runtime.c system.c
	agents/host_driver.c
	agents/cpu/agent.c agents/cpu/cores.c agents/cpu/crew.c agents/cpu/dispatch.c agents/cpu/estimate.c
	agents/cpu/guard.c agents/cpu/lookout.c agents/cpu/operand.c agents/cpu/processor.c agents/cpu/runner.c
	agents/cpu/fiber.c agents/cpu/visit.c
	core/backing.c core/inquiry.c core/isa.c core/runtime.c core/status.c core/system_events.c core/ticket.c
	core/worker.c
	queues/controls.c queues/debts.c queues/doorbell.c queues/failure.c queues/indices.c queues/pending.c queues/queue.c
	queues/waits.c queues/watchdog.c
	signals/group.c signals/handlers.c signals/operations.c signals/pool.c signals/relay.c signals/shared.c
	signals/spin.c signals/wait.c signals/watch.c
	svm/address_map.c svm/copy.c svm/heap.c svm/ipc.c svm/locks.c svm/managed.c svm/pointers.c svm/pools.c
	svm/virtual.c svm/virtual_handles.c
	trace/file.c trace/recorder.c trace/run.c trace/writer.c)
target_compile_options(tandem PRIVATE -mprfchw -fno-semantic-interposition)
# Its functions ignore their arguments, which the link-time optimiser would take for a mistake.
set_source_files_properties(absent.c PROPERTIES COMPILE_OPTIONS -fno-lto)
target_link_libraries(tandem PRIVATE runtime_loader runtime_kfd chips util PkgConfig::numa m)

# hsa.symbols names the functions of ROCr's interface. They are exported here and forwarded in forward/.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hsa.symbols)
file(STRINGS hsa.symbols hsa_symbols)
list(JOIN hsa_symbols ";\n\t\t" exports)
configure_file(tandem.map.in tandem.map @ONLY)

# It binds to itself even where ROCr is loaded too. It stays loaded, since its signal and fork handlers do.
target_link_options(tandem PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/tandem.map
	LINKER:--no-undefined-version,-Bsymbolic-functions,-z,nodelete)
set_target_properties(tandem PROPERTIES SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/tandem.map)
tandem_place(tandem lib)

add_subdirectory(forward)
