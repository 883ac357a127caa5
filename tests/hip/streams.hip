/* Streams, events, callbacks and graphs. */
#include "support.hip"

static void the_device_describes_itself(void **)
{
	hipDeviceProp_t device;
	size_t free_before, free_after, total;
	void *memory;
	assert_ok(hipGetDeviceProperties(&device, 0));
	const char *chip = getenv("TEST_TARGET"); /* which ctest sets */
	assert_contains(std::string(device.gcnArchName), chip ? chip : "gfx");
	assert_true(device.multiProcessorCount > 0);
	assert_ok(hipMemGetInfo(&free_before, &total));
	assert_ok(hipMalloc(&memory, 16 << 20));
	assert_ok(hipMemGetInfo(&free_after, &total));
	assert_true(free_before <= total && free_after + (16 << 20) <= free_before);
	assert_ok(hipFree(memory));
}

static void events_order_streams(void **)
{
	int *numbers = new_numbers();
	hipStream_t streams[3];
	hipEvent_t start, step;
	int lowest, highest;
	assert_ok(hipDeviceGetStreamPriorityRange(&lowest, &highest));
	assert_ok(hipStreamCreateWithPriority(&streams[0], hipStreamNonBlocking, lowest));
	assert_ok(hipStreamCreateWithPriority(&streams[1], hipStreamNonBlocking, highest));
	assert_ok(hipExtStreamCreateWithCUMask(&streams[2], 1, std::vector<uint32_t>{ 3 }.data()));
	assert_ok(hipEventCreate(&start));
	assert_ok(hipEventCreateWithFlags(&step, hipEventBlockingSync));
	assert_ok(hipEventRecord(start, streams[0]));
	for (int digit = 1; digit <= 6; digit++) {
		append(numbers, digit, streams[(digit - 1) % 3]);
		assert_ok(hipEventRecord(step, streams[(digit - 1) % 3]));
		assert_ok(hipStreamWaitEvent(streams[digit % 3], step, 0));
	}
	float ms;
	assert_ok(hipEventSynchronize(step));
	assert_ok(hipEventElapsedTime(&ms, start, step));
	assert_true(ms > 0 && ms < 60000);
	assert_appended(numbers, "123456");
	for (hipStream_t stream : streams)
		assert_ok(hipStreamDestroy(stream));
}

static void append_on_host(void *numbers)
{
	for (int i = 0; i < COUNT; i++)
		((int *)numbers)[i] = 10 * ((int *)numbers)[i] + 9;
}

static void a_callback_runs_between_kernels(void **)
{
	int *numbers;
	hipStream_t stream;
	assert_ok(hipHostMalloc(&numbers, BYTES));
	upload_ascending(numbers);
	assert_ok(hipStreamCreate(&stream));
	append(numbers, 1, stream);
	auto callback = [](hipStream_t, hipError_t, void *numbers) { append_on_host(numbers); };
	assert_ok(hipStreamAddCallback(stream, callback, numbers, 0));
	append(numbers, 2, stream);
	assert_appended(numbers, "192");
	assert_ok(hipStreamDestroy(stream));
}

static void a_stream_waits_for_a_value(void **)
{
	int *numbers = new_numbers();
	uint64_t *gate;
	hipStream_t waiting, opening;
	assert_ok(hipExtMallocWithFlags((void **)&gate, sizeof(*gate), hipMallocSignalMemory));
	assert_ok(hipStreamCreateWithFlags(&waiting, hipStreamNonBlocking));
	assert_ok(hipStreamCreateWithFlags(&opening, hipStreamNonBlocking));
	assert_ok(hipStreamWaitValue64(waiting, gate, 5, hipStreamWaitValueEq));
	append(numbers, 2, waiting);
	append(numbers, 1, opening);
	assert_ok(hipStreamSynchronize(opening));
	assert_hip(hipStreamQuery(waiting), hipErrorNotReady);
	assert_ok(hipStreamWriteValue64(opening, gate, 5, 0));
	assert_appended(numbers, "12");
	assert_ok(hipStreamDestroy(waiting));
	assert_ok(hipStreamDestroy(opening));
}

static void a_captured_graph_runs_twice(void **)
{
	int *numbers = new_numbers(), *staged;
	hipStream_t stream;
	hipGraph_t graph;
	hipGraphExec_t runnable;
	assert_ok(hipHostMalloc(&staged, BYTES));
	assert_ok(hipStreamCreate(&stream));
	assert_ok(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	append(numbers, 1, stream);
	assert_ok(hipMemcpyAsync(staged, numbers, BYTES, hipMemcpyDeviceToHost, stream));
	append(staged, 2, stream);
	assert_ok(hipMemcpyAsync(numbers, staged, BYTES, hipMemcpyHostToDevice, stream));
	assert_ok(hipStreamEndCapture(stream, &graph));
	assert_ok(hipGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
	assert_appended(numbers, "");
	assert_ok(hipGraphLaunch(runnable, stream));
	assert_ok(hipGraphLaunch(runnable, stream));
	assert_appended(numbers, "1212");
	assert_ok(hipGraphExecDestroy(runnable));
	assert_ok(hipGraphDestroy(graph));
	assert_ok(hipStreamDestroy(stream));
}

static void threads_have_streams_of_their_own(void **)
{
	std::vector<int *> numbers = { new_numbers(), new_numbers(), new_numbers(), new_numbers() };
	std::vector<std::thread> threads;
	for (int *own : numbers)
		threads.emplace_back([own] {
			for (int digit = 1; digit <= 4; digit++)
				append(own, digit, hipStreamPerThread);
			(void)hipStreamSynchronize(hipStreamPerThread);
		});
	for (std::thread &thread : threads)
		thread.join();
	for (int *own : numbers)
		assert_appended(own, "1234");
}
