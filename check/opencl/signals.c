/* cl_tandem_signal. An add is a release and a wait an acquire, under the handle that kernels know. */
#include <string.h>
#include <tandem/cl_ext.h>

#include "check/model/atomic.h"
#include "check/opencl/layer.h"
#include "util/clock.h"

/* A wait as long as this is not expected to time out. */
#define HOPELESS_NS (4 * NS_PER_S)

struct signal {
	struct table_link link;
	cl_ulong handle;
};

static struct table signals;
static void *create_signal, *add_signal, *wait_signal; /* the driver's */

static uintptr_t handle_of(cl_signal_tandem object)
{
	const struct signal *signal = find_handle(&signals, object);
	return signal ? signal->handle : 0;
}

static cl_signal_tandem wrap_create(cl_context context, cl_long value, cl_ulong *handle, cl_int *error)
{
	inside_checker++;
	cl_signal_tandem object = ((clCreateSignalTANDEM_fn)create_signal)(context, value, handle, error);
	inside_checker--;
	if (!object || !handle)
		return object;
	model_lock();
	struct signal *signal = find_handle(&signals, object);
	if (!signal)
		table_insert(&signals, &(signal = NEW(struct signal))->link, (uintptr_t)object);
	signal->handle = *handle;
	model_unlock();
	return object;
}

static cl_int wrap_add(cl_signal_tandem object, cl_long amount)
{
	model_lock();
	sync_release(calling_party(), handle_of(object));
	changes++;
	model_unlock();
	inside_checker++;
	cl_int error = ((clAddSignalTANDEM_fn)add_signal)(object, amount);
	inside_checker--;
	return error;
}

/* Shorter waits that time out again and again are polls. */
static cl_int wrap_wait(cl_signal_tandem object, cl_long seen, cl_ulong timeout_ns, cl_long *value_out)
{
	uint32_t site = site_of_call("clWaitSignalTANDEM");
	if (this_thread && timeout_ns >= HOPELESS_NS)
		thread_set_wait((struct wait){ .sleeps = true, .site = site });
	cl_long value = seen;
	inside_checker++;
	cl_int error = ((clWaitSignalTANDEM_fn)wait_signal)(object, seen, timeout_ns, &value);
	inside_checker--;
	if (value_out && !error)
		*value_out = value;
	model_lock();
	sync_acquire(calling_party(), handle_of(object));
	if (this_thread) {
		this_thread->wait = (struct wait){ 0 };
		if (value == seen)
			thread_note_poll(this_thread, record_of(calling_party(), site), 0, 0);
	}
	model_unlock();
	return error;
}

static void *wrapped(const char *name, void *function)
{
	static const struct {
		const char *name;
		void **drivers, *ours;
	} functions[] = {
		{ "clCreateSignalTANDEM", &create_signal, (void *)wrap_create },
		{ "clAddSignalTANDEM", &add_signal, (void *)wrap_add },
		{ "clWaitSignalTANDEM", &wait_signal, (void *)wrap_wait },
	};
	for (size_t i = 0; function && i < ARRAY_SIZE(functions); i++) {
		if (!strcmp(name, functions[i].name)) {
			*functions[i].drivers = function;
			return functions[i].ours;
		}
	}
	return function;
}

static void *wrap_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
	return wrapped(name, DRIVER(clGetExtensionFunctionAddressForPlatform(platform, name)));
}

void wrap_signals(cl_icd_dispatch *table)
{
	WRAP(table, clGetExtensionFunctionAddressForPlatform);
}
