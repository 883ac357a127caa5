/* Flags, bounded rings and calls between host threads and running kernels. This header compiles as C11, C++ and
 * OpenCL C (2.0 or 3.0), and needs only fine-grained SVM with atomics. Names that end in an underscore are not for
 * callers. A process without OpenCL includes tandem/client.h instead.
 *
 *     tandem_port in = tandem_receiver(channel);
 *     while (tandem_receive(&in, &job, sizeof(job), 1, TANDEM_FOREVER))
 *             work_on(job);
 *
 * Each protocol is written at the top of its file in channel/: ring.h has the ring, wake.h sleeping and waking,
 * ending.h closing and failure, record.h records of any length, and call.h calls. */
#ifndef TANDEM_CHANNEL_H
#define TANDEM_CHANNEL_H

#include "channel/call.h"
#include "channel/flag.h"
#include "channel/record.h"
#include "channel/statistics.h"
#include "channel/transfer.h"
#include "channel/turn.h"

#ifdef __OPENCL_C_VERSION__
#include "channel/group.h"
#else
#include "channel/create.h"
#include "channel/server.h"
#endif

#endif
