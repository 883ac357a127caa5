/* The kernels of pairs.h, in one program so that all pairs share two builds. */
#include <tandem/channel.h>

#if WRONG
#define PICK(mistake, correction) mistake
#else
#define PICK(mistake, correction) correction
#endif

#define ITEMS 128
#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define GROUP memory_scope_work_group
#define DEVICE memory_scope_device
#define SYSTEM memory_scope_all_svm_devices

#define FLAG(words, index) ((global atomic_int *)(words) + (index))
#define ID get_global_id(0)
#define LOCAL_ID get_local_id(0)
#define AWAIT(flag, order, scope) while (!atomic_load_explicit(flag, order, scope))

#include "among_kernels.cl"
#include "channels.cl"
#include "children.cl"
#include "hangs.cl"
#include "with_host.cl"
