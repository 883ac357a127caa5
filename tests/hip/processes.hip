/* Memory and events that another process opens. */
#include "support.hip"

struct shared_handles {
	hipIpcMemHandle_t memory;
	hipIpcEventHandle_t event;
};

/* Appends a digit once the event has come. It also sees that nothing but zeros follows the numbers in their page. */
static int append_as_role()
{
	shared_handles handles;
	int *numbers;
	hipEvent_t event;
	assert_int_equal(recv(STDIN_FILENO, &handles, sizeof(handles), MSG_WAITALL), sizeof(handles));
	assert_ok(hipIpcOpenMemHandle((void **)&numbers, handles.memory, hipIpcMemLazyEnablePeerAccess));
	assert_ok(hipIpcOpenEventHandle(&event, handles.event));
	assert_ok(hipEventSynchronize(event));
	append(numbers, 2);
	assert_ok(hipDeviceSynchronize());
	for (size_t i = COUNT; i < 4096 / sizeof(int); i++)
		assert_int_equal(numbers[i], 0);
	assert_ok(hipIpcCloseMemHandle(numbers));
	return 0;
}

static void another_process_continues_the_work(void **)
{
	skip_if_unregistering_aborts(); /* a shared event is registered memory */
	int *before = new_numbers(), *numbers = new_numbers(), *after = new_numbers(), socket, status;
	shared_handles handles;
	hipEvent_t event;
	pid_t child = start_role("append", &socket);
	assert_ok(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
	assert_ok(hipIpcGetEventHandle(&handles.event, event));
	append(numbers, 1);
	assert_ok(hipIpcGetMemHandle(&handles.memory, numbers));
	assert_ok(hipEventRecord(event, nullptr));
	assert_int_equal(write(socket, &handles, sizeof(handles)), sizeof(handles));
	assert_string_equal(finish_role(child, socket, &status).c_str(), "");
	assert_int_equal(status, 0);
	append(numbers, 3);
	assert_appended(numbers, "123");
	assert_appended(before, "");
	assert_appended(after, "");
	assert_ok(hipEventDestroy(event));
	assert_ok(hipFree(numbers));
}
