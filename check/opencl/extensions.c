/* Tandem's own functions, which an application looks up by name. */
#include <string.h>
#include <tandem/channel.h>

#include "check/model/access.h"
#include "check/model/atomic.h"
#include "check/opencl/layer.h"
#include "util/clock.h"

/* A wait as long as this is not expected to time out. */
#define HOPELESS_NS (4 * NS_PER_S)

/* An add is a release and a wait an acquire, under the handle that kernels know. */
struct signal {
	struct table_link link;
	cl_ulong handle;
};

static struct table signals;
static void *create_signal, *add_signal, *wait_signal, *keep_channel; /* the driver's */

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

/* The driver frees a channel or flag itself, when its keeper is released. */
struct channel {
	struct table_link link;
	uintptr_t start, body; /* a shared channel has its body in a file, which is no allocation */
	size_t body_bytes;
	void (*release)(tandem_keeper_ *keeper);
};

static struct table channels;

static void wrap_release(tandem_keeper_ *keeper)
{
	uint32_t site = site_of_call(NULL);
	model_lock();
	struct channel channel = *(struct channel *)find_handle(&channels, keeper);
	struct allocation *allocation = allocation_at(channel.start);
	if (allocation) {
		access_free(calling_party(), site, allocation);
		allocation_remove(allocation);
	}
	shadow_clear(channel.body, channel.body_bytes);
	model_unlock();
	inside_checker++;
	channel.release(keeper);
	inside_checker--;
}

static cl_int wrap_keep(cl_context context, tandem_keeping_ *keeping)
{
	inside_checker++;
	cl_int error = ((tandem_keep_fn_)keep_channel)(context, keeping);
	inside_checker--;
	if (error)
		return error;
	model_lock();
	struct channel *channel = find_handle(&channels, keeping->keeper);
	if (!channel)
		table_insert(&channels, &(channel = NEW(struct channel))->link, (uintptr_t)keeping->keeper);
	channel->start = (uintptr_t)keeping->control;
	channel->body = (uintptr_t)keeping->body;
	channel->body_bytes = keeping->file_bytes;
	shadow_clear(channel->body, channel->body_bytes);
	shadow_watch(channel->body, channel->body_bytes);
	channel->release = keeping->keeper->release;
	keeping->keeper->release = wrap_release;
	model_unlock();
	return CL_SUCCESS;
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
		{ "clKeepChannelTANDEM", &keep_channel, (void *)wrap_keep },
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

void wrap_extensions(cl_icd_dispatch *table)
{
	WRAP(table, clGetExtensionFunctionAddressForPlatform);
}
