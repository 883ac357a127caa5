/* What the system refuses: a thread, for a moment, or the locking of memory that cannot be written. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "tests/clshim/commands.h"

static atomic_bool refuses_threads;
static atomic_int refusal_count;

/* In front of the C library's, for the driver too. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
	if (refuses_threads) {
		refusal_count++;
		return EAGAIN;
	}
	__typeof__(pthread_create) *create = (__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create");
	return create(thread, attributes, run, argument);
}

static void CL_CALLBACK note_status(cl_event event, cl_int status, void *place)
{
	(void)event;
	*(_Atomic cl_int *)place = status;
}

static void a_transfer_and_its_callback_outlast_refused_threads(void **state)
{
	(void)state;
	static char bytes[1 << 20];
	static _Atomic cl_int status = CL_QUEUED;
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(bytes), memset(bytes, 1, sizeof(bytes)));
	memset(bytes, 0, sizeof(bytes));
	cl_event read;
	refuses_threads = true;
	assert_cl(clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, sizeof(bytes), bytes, 0, NULL, &read));
	assert_cl(clSetEventCallback(read, CL_COMPLETE, note_status, (void *)&status));
	assert_true(refusal_count > 0);
	refuses_threads = false;
	assert_eventually(status == CL_COMPLETE);
	assert_int_equal(bytes[sizeof(bytes) - 1], 1);
	RELEASE(read);
}

static void a_second_kernel_outlasts_refused_threads(void **state)
{
	(void)state;
	cl_command_queue queue = out_of_order_queue();
	struct gate *gates = cl_test_svm(2 * sizeof(*gates));
	RELEASE(launch_wait_at(queue, &gates[0], NOW));
	assert_eventually(gates[0].arrived);
	refusal_count = 0;
	refuses_threads = true;
	RELEASE(launch_wait_at(queue, &gates[1], NOW));
	assert_eventually(refusal_count > 0 || gates[1].arrived);
	refuses_threads = false;
	assert_eventually(gates[1].arrived);
	gates[0].open = gates[1].open = 1;
	assert_cl(clFinish(queue));
}

static void a_constant_table_backs_a_buffer(void **state)
{
	(void)state;
	static const cl_uint table[3000] = { 11, [2999] = 31 };
	cl_mem buffer = cl_test_buffer(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, sizeof(table), (void *)table);
	cl_uint *sum = cl_test_svm(sizeof(*sum));
	cl_kernel add = cl_test_kernel(
	        cl_test_program("kernel void add(global const uint *t, global uint *sum) { *sum = t[0] + t[2999]; }",
	                        ""),
	        "add");
	cl_test_set(add, 0, cl_mem, buffer);
	cl_test_set_svm(add, 1, sum);
	cl_test_run(add, 1, 1);
	assert_int_equal(*sum, 42);
	void *mapped =
	        clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof(table), 0, NULL, NULL, NULL);
	assert_ptr_equal(mapped, table);
	assert_cl(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, NULL, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_transfer_and_its_callback_outlast_refused_threads),
		cmocka_unit_test(a_second_kernel_outlasts_refused_threads),
		cmocka_unit_test(a_constant_table_backs_a_buffer),
	};
	return cmocka_run_group_tests(tests, commands_setup, cl_test_teardown);
}
