/* OpenCL calls whose cost must not grow with the number of things that exist. Each records the time for one. */
#include <stdatomic.h>

#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"

#define LOOKUPS 20000

static size_t count_of(const struct trial *trial)
{
	return *(const size_t *)trial->parameter;
}

void measure_open_maps(struct trial *trial)
{
	size_t count = count_of(trial);
	struct session session = session_open(trial, NULL, NULL, NULL);
	cl_mem buffer = session_new_buffer(&session, count, NULL);
	void **maps = (void **)session_allocate(&session, count * sizeof(*maps));
	while (trial_next_round(trial)) {
		uint64_t start = clock_now_ns();
		for (size_t i = 0; i < count; i++) {
			cl_int error;
			maps[i] = clEnqueueMapBuffer(session.queue, buffer, CL_FALSE, CL_MAP_READ, i, 1, 0, NULL, NULL,
			                             &error);
			session_check(&session, error, "clEnqueueMapBuffer");
		}
		for (size_t i = 0; i < count; i++)
			CHECK(&session, clEnqueueUnmapMemObject(session.queue, buffer, maps[i], 0, NULL, NULL));
		CHECK(&session, clFinish(session.queue));
		trial_record_each(trial, start, count);
	}
}

static atomic_size_t call_count;

static void CL_CALLBACK count_event(cl_event event, cl_int status, void *unused)
{
	(void)event, (void)status, (void)unused;
	call_count++;
}

static void CL_CALLBACK count_buffer(cl_mem buffer, void *unused)
{
	(void)buffer, (void)unused;
	call_count++;
}

static void await_calls(struct trial *trial, size_t count)
{
	trial_await_count(trial, &call_count, count, "callbacks");
	call_count = 0;
}

/* As many callbacks as the command has events in its wait list. */
void measure_long_wait_list(struct trial *trial)
{
	size_t count = count_of(trial);
	struct session session = session_open(trial, NULL, NULL, NULL);
	cl_event *events = (cl_event *)session_allocate(&session, count * sizeof(cl_event)), marker;
	while (trial_next_round(trial)) {
		uint64_t start = clock_now_ns();
		for (size_t i = 0; i < count; i++)
			events[i] = clCreateUserEvent(session.context, NULL);
		CHECK(&session, clEnqueueMarkerWithWaitList(session.queue, count, events, &marker));
		for (size_t i = 0; i < count; i++)
			CHECK(&session, clSetEventCallback(marker, CL_RUNNING, count_event, NULL));
		for (size_t i = 0; i < count; i++) {
			CHECK(&session, clSetUserEventStatus(events[i], CL_COMPLETE));
			CHECK(&session, clReleaseEvent(events[i]));
		}
		await_calls(trial, count);
		CHECK(&session, clReleaseEvent(marker));
		trial_record_each(trial, start, count);
	}
}

/* Buffers with destructors are released while their kernels wait on the device. */
void measure_released_in_flight(struct trial *trial)
{
	static const char source[] = "kernel void hold(global atomic_int *gate, global int *unused)"
	                             "{ while (!atomic_load_explicit(gate, memory_order_acquire, "
	                             "memory_scope_all_svm_devices)) tandem_sleep(20000); }";
	size_t count = count_of(trial);
	struct session session = session_open(trial, source, "hold", "-cl-std=CL2.0");
	atomic_int *gate =
	        clSVMAlloc(session.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof(*gate), 0);
	CHECK(&session, clSetKernelArgSVMPointer(session.kernel, 0, (void *)gate));
	while (trial_next_round(trial)) {
		*gate = 0;
		uint64_t start = clock_now_ns();
		for (size_t i = 0; i < count; i++) {
			cl_mem buffer = clCreateBuffer(session.context, 0, sizeof(cl_int), NULL, NULL);
			CHECK(&session, clSetMemObjectDestructorCallback(buffer, count_buffer, NULL));
			CHECK(&session, clSetKernelArg(session.kernel, 1, sizeof(cl_mem), (void *)&buffer));
			CHECK(&session, clEnqueueNDRangeKernel(session.queue, session.kernel, 1, NULL, (size_t[]){ 1 },
			                                       NULL, 0, NULL, NULL));
			CHECK(&session, clReleaseMemObject(buffer));
		}
		trial_record_each(trial, start, count);
		*gate = 1;
		await_calls(trial, count);
	}
}

void measure_kernels_by_name(struct trial *trial)
{
	size_t count = count_of(trial);
	struct session session = session_open(trial, NULL, NULL, NULL);
	cl_program program = session_build_numbered_kernels(&session, count);
	while (trial_next_round(trial)) {
		uint64_t start = clock_now_ns();
		for (size_t i = 0; i < LOOKUPS; i++)
			CHECK(&session, clReleaseKernel(clCreateKernel(program, numbered_kernel(i % count), NULL)));
		trial_record_each(trial, start, LOOKUPS);
	}
}
