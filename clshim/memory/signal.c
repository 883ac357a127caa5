#include "clshim/memory/signal.h"

#include "clshim/platform/context.h"
#include "util/clock.h"

struct _cl_signal_tandem {
	struct object object;
	hsa_signal_t hsa;
};

static void finalize_signal(struct object *object)
{
	cl_signal_tandem signal = (cl_signal_tandem)object;
	if (signal->hsa.handle)
		hsa_signal_destroy(signal->hsa);
}

static struct object_class signal_class =
        OBJECT_CLASS(struct _cl_signal_tandem, "signal", CL_INVALID_VALUE, finalize_signal);

static cl_int create_signal(cl_context context, cl_long initial_value, cl_ulong *handle_ret, cl_signal_tandem *out)
{
	TRY(check_context(context));
	if (!handle_ret)
		return refuse(CL_INVALID_VALUE, "handle_ret is NULL");
	cl_signal_tandem signal = *out = object_create(&signal_class);
	if (!signal)
		return out_of_host_memory();
	TRY(check_hsa(hsa_signal_create(initial_value, 0, NULL, &signal->hsa), CL_OUT_OF_RESOURCES));
	*handle_ret = signal->hsa.handle;
	return CL_SUCCESS;
}

cl_signal_tandem clCreateSignalTANDEM(cl_context context, cl_long initial_value, cl_ulong *handle_ret,
                                      cl_int *errcode_ret)
{
	ENTER();
	cl_signal_tandem signal = NULL;
	cl_int error = create_signal(context, initial_value, handle_ret, &signal);
	return object_publish(signal, error, errcode_ret);
}

cl_int clReleaseSignalTANDEM(cl_signal_tandem signal)
{
	ENTER();
	return object_release(&signal_class, signal);
}

cl_int clAddSignalTANDEM(cl_signal_tandem signal, cl_long amount)
{
	ENTER();
	TRY(object_check(&signal_class, signal));
	hsa_signal_add_screlease(signal->hsa, amount);
	return CL_SUCCESS;
}

cl_int clWaitSignalTANDEM(cl_signal_tandem signal, cl_long seen, cl_ulong timeout_ns, cl_long *value_ret)
{
	ENTER();
	TRY(object_check(&signal_class, signal));
	object_hold(signal);
	uint64_t deadline_ns = deadline_after_ns(timeout_ns), now_ns;
	cl_long value = hsa_signal_load_scacquire(signal->hsa);
	/* The runtime's ticks are nanoseconds, and its wait may return early. */
	while (value == seen && (now_ns = clock_now_ns()) < deadline_ns)
		value = hsa_signal_wait_scacquire(signal->hsa, HSA_SIGNAL_CONDITION_NE, seen, deadline_ns - now_ns,
		                                  HSA_WAIT_STATE_BLOCKED);
	object_drop(signal);
	if (value_ret)
		*value_ret = value;
	return CL_SUCCESS;
}
