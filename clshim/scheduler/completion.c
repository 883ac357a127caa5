#include "clshim/scheduler/completion.h"

#include <hsa/hsa_ext_amd.h>
#include <stdlib.h>

#include "clshim/scheduler/engine.h"

static struct {
	struct completion *first_free;
	size_t free_count, count;
} pools[COMPLETION_KINDS];

static void give_back(struct completion *completion)
{
	completion->next_free = pools[completion->kind].first_free;
	pools[completion->kind].first_free = completion;
	pools[completion->kind].free_count++;
}

cl_int completions_reserve(enum completion_kind kind, size_t count)
{
	engine_lock();
	size_t missing = count - MIN(count, pools[kind].count), made = 0;
	engine_unlock();
	if (!missing)
		return CL_SUCCESS;
	struct completion *batch = calloc(missing, sizeof(*batch));
	if (!batch)
		return out_of_host_memory();
	uint64_t attributes = kind == COMPLETION_QUIET ? HSA_AMD_SIGNAL_AMD_GPU_ONLY : 0;
	hsa_status_t status = HSA_STATUS_SUCCESS;
	while (made < missing &&
	       !(status = hsa_amd_signal_create(COMPLETION_PENDING, 0, NULL, attributes, &batch[made].signal)))
		batch[made++].kind = kind;
	if (!made)
		free(batch);

	engine_lock();
	pools[kind].count += made;
	while (made)
		give_back(&batch[--made]);
	engine_unlock();
	return check_hsa(status, CL_OUT_OF_RESOURCES);
}

size_t completions_left(enum completion_kind kind)
{
	return pools[kind].free_count;
}

struct completion *completion_take(enum completion_kind kind)
{
	struct completion *completion = pools[kind].first_free;
	pools[kind].first_free = completion->next_free;
	pools[kind].free_count--;
	hsa_signal_silent_store_relaxed(completion->signal, COMPLETION_PENDING);
	return completion_pin(completion);
}

void completion_prefetch(void)
{
	const struct completion *next = pools[COMPLETION_LOUD].first_free;
	if (next)
		__builtin_prefetch((void *)next->signal.handle, 1);
}

struct completion *completion_pin(struct completion *completion)
{
	completion->pins++;
	return completion;
}

void completion_unpin(struct completion *completion)
{
	if (completion && !--completion->pins)
		give_back(completion);
}
