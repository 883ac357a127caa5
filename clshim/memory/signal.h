/* The functions of cl_tandem_signal, which <tandem/cl_ext.h> describes. */
#pragma once

#include <tandem/cl_ext.h>

cl_signal_tandem clCreateSignalTANDEM(cl_context context, cl_long initial_value, cl_ulong *handle_ret,
                                      cl_int *errcode_ret);
cl_int clReleaseSignalTANDEM(cl_signal_tandem signal);
cl_int clAddSignalTANDEM(cl_signal_tandem signal, cl_long amount);
cl_int clWaitSignalTANDEM(cl_signal_tandem signal, cl_long seen, cl_ulong timeout_ns, cl_long *value_ret);
