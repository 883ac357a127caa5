#include "runtime/agents/kfd/resets.h"

#include <amdgpu_drm.h>
#include <unistd.h>
#include <xf86drm.h>

#include "runtime/agents/kfd/faults.h"
#include "runtime/agents/kfd/survey.h"
#include "util/clock.h"

/* KFD tells of a reset a little before DRM counts it. */
#define DOUBT_NS (5 * NS_PER_S)
#define PAUSE_NS (100 * NS_PER_MS)

/* A context of DRM's remembers how often its GPU had been reset when it was made. */
void resets_prepare(struct gpu *gpu)
{
	struct reset_witness *witness = &gpu->reset_witness;
	if (witness->exists || !gpu->kfd->has_other_gpus || gpu->kfd->minor_version >= KFD_MINOR_EVENT_AGES)
		return;
	union drm_amdgpu_ctx request = { .in.op = AMDGPU_CTX_OP_ALLOC_CTX };
	witness->fd = survey_open_render_node(gpu->render_minor);
	if (witness->fd < 0)
		return;
	witness->exists = drmCommandWriteRead(witness->fd, DRM_AMDGPU_CTX, &request, sizeof(request)) == 0;
	witness->context = request.out.alloc.ctx_id;
	if (!witness->exists)
		close(witness->fd);
}

void resets_take(struct kfd *kfd, uint32_t gpu_id)
{
	for_each_gpu (gpu, kfd) {
		if (!gpu_id && gpu->reset_witness.exists) {
			gpu->reset_witness.doubt_until_ns = deadline_after_ns(DOUBT_NS);
			chores_rouse(kfd);
		} else if (!gpu_id || gpu->id == gpu_id) {
			faults_take_reset(gpu);
		}
	}
}

uint64_t resets_investigate(struct gpu *gpu)
{
	struct reset_witness *witness = &gpu->reset_witness;
	uint64_t until_ns = witness->doubt_until_ns, now_ns = clock_now_ns();
	if (!until_ns)
		return NO_DEADLINE;
	union drm_amdgpu_ctx request = { .in = { .op = AMDGPU_CTX_OP_QUERY_STATE2, .ctx_id = witness->context } };
	bool was_reset = drmCommandWriteRead(witness->fd, DRM_AMDGPU_CTX, &request, sizeof(request)) != 0 ||
	                 (request.out.state.flags & AMDGPU_CTX_QUERY2_FLAGS_RESET);
	if (was_reset)
		faults_take_reset(gpu);
	if (was_reset || now_ns >= until_ns)
		atomic_compare_exchange_strong(&witness->doubt_until_ns, &until_ns, 0);
	return now_ns + PAUSE_NS;
}
