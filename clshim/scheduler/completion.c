#include "clshim/scheduler/completion.h"

#include <stdlib.h>

#define COMPLETIONS_PER_BATCH 256

static struct completion *free_completions;

/* Records come in batches and are kept for good. Each gets its signal on first use. */
static void add_batch(void)
{
	struct completion *batch = calloc(COMPLETIONS_PER_BATCH, sizeof(*batch));
	for (size_t i = COMPLETIONS_PER_BATCH; batch && i--;) {
		batch[i].next_free = free_completions;
		free_completions = &batch[i];
	}
}

struct completion *completion_take(void)
{
	if (!free_completions)
		add_batch();
	struct completion *completion = free_completions;
	if (!completion)
		return NULL;
	if (completion->signal.handle)
		hsa_signal_silent_store_relaxed(completion->signal, COMPLETION_PENDING);
	else if (hsa_signal_create(COMPLETION_PENDING, 0, NULL, &completion->signal) != HSA_STATUS_SUCCESS)
		return NULL;
	free_completions = completion->next_free;
	return completion_pin(completion);
}

void completion_prefetch(void)
{
	if (free_completions)
		__builtin_prefetch((void *)free_completions->signal.handle, 1);
}

struct completion *completion_pin(struct completion *completion)
{
	completion->pins++;
	return completion;
}

void completion_unpin(struct completion *completion)
{
	if (!completion || --completion->pins)
		return;
	completion->next_free = free_completions;
	free_completions = completion;
}
