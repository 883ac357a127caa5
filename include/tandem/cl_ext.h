/* Tandem's OpenCL extension, cl_tandem_signal: a running kernel wakes a host thread that sleeps.
 *
 * A signal is a 64-bit counter. A kernel takes its handle as a ulong and calls the built-in function
 *
 *     void tandem_signal_add(ulong handle, long amount);
 *
 * which adds with release order for all devices, and wakes the waiters. The functions below come from
 * clGetExtensionFunctionAddressForPlatform(), each under the name of its type without "_fn". */
#ifndef TANDEM_CL_EXT_H
#define TANDEM_CL_EXT_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define cl_tandem_signal 1

typedef struct _cl_signal_tandem *cl_signal_tandem;

/* Makes a signal, and stores its handle for kernels in *handle_ret. It serves every device of the context. */
typedef cl_signal_tandem(CL_API_CALL *clCreateSignalTANDEM_fn)(cl_context context, cl_long initial_value,
                                                               cl_ulong *handle_ret, cl_int *errcode_ret);

/* Frees a signal, once no kernel will use its handle again. */
typedef cl_int(CL_API_CALL *clReleaseSignalTANDEM_fn)(cl_signal_tandem signal);

/* Adds to a signal from the host, as tandem_signal_add() does from a kernel. */
typedef cl_int(CL_API_CALL *clAddSignalTANDEM_fn)(cl_signal_tandem signal, cl_long amount);

/* Sleeps while a signal's value is `seen`, for at most `timeout_ns`. CL_ULONG_MAX has no limit, and 0 only reads. It
 * then reads the value, with acquire order, into *value_ret, which may be NULL. A timeout is no error: the value is
 * still `seen`. */
typedef cl_int(CL_API_CALL *clWaitSignalTANDEM_fn)(cl_signal_tandem signal, cl_long seen, cl_ulong timeout_ns,
                                                   cl_long *value_ret);

/* Stops the kernel launch that `event` stands for, as if it had faulted; tandem_stop_kernel() in tandem/channel.h calls
 * it. It does not wait, and does nothing to a launch that has ended. It returns CL_INVALID_EVENT for any other command,
 * and CL_INVALID_OPERATION on a GPU that cannot stop a kernel. */
typedef cl_int(CL_API_CALL *clStopKernelTANDEM_fn)(cl_event event);

#ifdef __cplusplus
}
#endif

#endif
