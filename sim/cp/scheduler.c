#include "sim/cp/scheduler.h"

#include <stdlib.h>

#include "sim/cp/group.h"
#include "sim/cp/scratch.h"

/* In instructions. Turns of every length between these bring different interleavings. */
#define SHORTEST_BUDGET 32
#define BUDGET_DOUBLINGS 8
#define PASSES_PER_TURN 8
/* A group that polls in one phase of a loop with barriers does nothing visible in the others. */
#define TURNS_TO_FORGET_POLLING 4

static struct queue *queue_of(const struct group *group)
{
	return group->dispatch->packet->queue;
}

static bool fits(const struct compute_unit *cu, const struct footprint *needs)
{
	return cu->waves == 0 || (cu->waves + needs->waves <= chip_waves_per_cu(session.chip) &&
	                          cu->vgpr_bytes + needs->vgpr_bytes <= session.chip->vgpr_bytes_per_cu &&
	                          cu->lds_bytes + needs->lds_bytes <= LDS_BYTES_PER_CU);
}

static struct compute_unit *find_room(const struct dispatch *dispatch)
{
	const struct queue *queue = dispatch->packet->queue;
	struct gpu *gpu = queue->gpu;
	for (uint32_t tried = 0; tried < session.chip->cus; tried++) {
		uint32_t cu = gpu->next_cu;
		gpu->next_cu = cu + 1 == session.chip->cus ? 0 : cu + 1;
		if ((queue->cu_mask >> cu & 1) && fits(&gpu->cus[cu], &dispatch->footprint))
			return &gpu->cus[cu];
	}
	return NULL;
}

static void occupy(struct group *group, struct compute_unit *cu)
{
	struct gpu *gpu = group->gpu;
	const struct footprint *needs = &group->dispatch->footprint;
	group->cu = cu;
	cu->waves += needs->waves;
	cu->vgpr_bytes += needs->vgpr_bytes;
	cu->lds_bytes += needs->lds_bytes;
	/* Sometimes at the front, so that a later packet's group can overtake an earlier one's. */
	list_append(random_below(&gpu->random, 4) ? &gpu->groups : gpu->groups.next, &group->link);
	gpu->group_count++;
}

static void vacate(struct group *group)
{
	const struct footprint *needs = &group->dispatch->footprint;
	group->cu->waves -= needs->waves;
	group->cu->vgpr_bytes -= needs->vgpr_bytes;
	group->cu->lds_bytes -= needs->lds_bytes;
	list_remove(&group->link);
	group->gpu->group_count--;
}

static void destroy_group(struct group *group)
{
	scratch_return_slots(group->dispatch, group->shape.scratch_slots);
	if (group->cores)
		isa_group_destroy(group->cores);
	free(group);
}

bool scheduler_launch_next(struct dispatch *dispatch)
{
	struct compute_unit *cu = find_room(dispatch);
	struct isa_group_shape shape = { 0 };
	if (!cu || !scratch_take_slots(dispatch, shape.scratch_slots))
		return false;
	dispatch_next_group(dispatch, &shape);
	struct group *group = calloc(1, sizeof(*group) + dispatch->footprint.waves * sizeof(*group->waves));
	if (!group) {
		scratch_return_slots(dispatch, shape.scratch_slots);
		return false;
	}
	group->gpu = dispatch->packet->queue->gpu;
	group->dispatch = dispatch;
	group->shape = shape;
	group->cu = cu;
	group->turns_since_poll = TURNS_TO_FORGET_POLLING;
	group->cores = isa_group_create(group->gpu->core, &dispatch->state, &group->shape, group);
	if (!group->cores) {
		destroy_group(group);
		return false;
	}
	group->wave_count = group->unfinished_waves = isa_group_wave_count(group->cores);
	occupy(group, cu);
	dispatch->launched_groups++;
	return true;
}

static struct site wave_site(struct group *group, uint32_t wave)
{
	return group_site(group, isa_wave_pc(group->cores, wave));
}

static void report_findings(struct group *group)
{
	struct finding finding = group->finding;
	if (finding.text && !group->dispatch->has_reported[finding.rule]) {
		group->dispatch->has_reported[finding.rule] = true;
		struct site site = group_site(group, finding.pc);
		site.address = finding.address;
		report_error(finding.rule, &site, "%s", finding.text);
	}
	group->finding.text = NULL;
	if (group->gpu->memory.l2.contested_atomic)
		gpu_check_atomics(group->gpu, dispatch_site(group->dispatch));
}

static void stop_for_problem(struct group *group, uint32_t wave)
{
	if (queue_of(group)->failed)
		return;
	struct site site = wave_site(group, wave);
	report_error(RULE_INSTRUCTION, &site, "the wave stops: %s", isa_wave_problem(group->cores, wave));
	queue_fail(queue_of(group), QUEUE_ERROR_ILLEGAL_INSTRUCTION);
}

static void halt(struct group *group, uint32_t wave)
{
	if (group->gpu->trap_handler || group->dispatch->has_reported[RULE_PREEMPTION])
		return;
	group->dispatch->has_reported[RULE_PREEMPTION] = true;
	struct site site = wave_site(group, wave);
	report_warning(RULE_PREEMPTION, &site,
	               "a wave has halted and no trap handler is set, so its kernel never ends: %s",
	               isa_wave_problem(group->cores, wave));
}

static void take_page_fault(struct group *group, uint32_t wave)
{
	uint64_t pc = isa_wave_pc(group->cores, wave);
	struct fault fault = group->gpu->memory.table.fault;
	isa_wave_handle_fault(group->cores, wave);
	group->gpu->memory.table.fault = fault;
	gpu_page_fault(group->gpu, group_site(group, pc));
}

static enum isa_wave_state run_wave(struct group *group, uint32_t wave, uint32_t budget)
{
	group->running_wave = wave;
	enum isa_wave_state state = isa_wave_run(group->cores, wave, budget);
	report_findings(group);

	switch (state) {
	case ISA_WAVE_READY:
	case ISA_WAVE_AT_BARRIER:
		return state;
	case ISA_WAVE_SLEEPING:
		group->did_poll = true;
		return state;
	case ISA_WAVE_ENDED:
		group->unfinished_waves--;
		group->did_work = true;
		break;
	case ISA_WAVE_HALTED:
		halt(group, wave);
		break;
	case ISA_WAVE_PAGE_FAULT:
		take_page_fault(group, wave);
		break;
	case ISA_WAVE_VIOLATION:
	case ISA_WAVE_UNSUPPORTED:
		stop_for_problem(group, wave);
		break;
	}
	group->waves[wave].is_done = true;
	group->has_halted_wave |= state != ISA_WAVE_ENDED;
	return state;
}

/* Runs each wave once, starting anywhere. Returns the states that they ended in, as a mask. */
static unsigned run_pass(struct group *group, uint32_t budget)
{
	unsigned states = 0;
	uint32_t first = random_below(&group->gpu->random, group->wave_count);
	for (uint32_t i = 0; i < group->wave_count && !group->gpu->stopped; i++) {
		uint32_t wave = (first + i) % group->wave_count;
		if (!group->waves[wave].is_done)
			states |= 1u << run_wave(group, wave, budget);
	}
	return states;
}

bool scheduler_take_turn(struct gpu *gpu)
{
	struct group *group = list_first(&gpu->groups, struct group, link);
	if (!group)
		return false;
	bool was_polling = group->turns_since_poll < TURNS_TO_FORGET_POLLING;
	uint32_t budget = SHORTEST_BUDGET << (was_polling ? 1 : random_below(&gpu->random, BUDGET_DOUBLINGS));
	group->did_work = group->did_poll = false;
	unsigned states = run_pass(group, budget);
	for (int pass = 1; pass < PASSES_PER_TURN && states == 1u << ISA_WAVE_AT_BARRIER && !group->has_halted_wave;
	     pass++)
		states = run_pass(group, budget);

	if (!group->unfinished_waves) {
		struct dispatch *dispatch = group->dispatch;
		vacate(group);
		destroy_group(group);
		dispatch_finish_group(dispatch);
		return true;
	}
	list_remove(&group->link);
	list_append(&gpu->groups, &group->link);
	if (group->did_work)
		group->turns_since_poll = TURNS_TO_FORGET_POLLING;
	else if (group->did_poll || (group->has_halted_wave && !(states & 1u << ISA_WAVE_READY)))
		group->turns_since_poll = 0;
	else if (was_polling)
		group->turns_since_poll++;
	return group->turns_since_poll == TURNS_TO_FORGET_POLLING;
}

bool scheduler_holds_waves_of(const struct queue *queue)
{
	list_for_each (group, &queue->gpu->groups, struct group, link)
		if (queue_of(group) == queue)
			return true;
	return false;
}

bool scheduler_suspend(struct queue *queue)
{
	bool had_groups = false;
	list_for_each_safe (group, &queue->gpu->groups, struct group, link) {
		if (queue_of(group) == queue) {
			vacate(group);
			list_append(&queue->saved_groups, &group->link);
			had_groups = true;
		}
	}
	return had_groups;
}

bool scheduler_resume(struct queue *queue)
{
	list_for_each_safe (group, &queue->saved_groups, struct group, link) {
		struct compute_unit *cu = find_room(group->dispatch);
		if (!cu)
			return false;
		/* The wave may come back on another CU, whose cache must not be older than what it has seen. */
		l1_invalidate(&cu->vector_cache);
		list_remove(&group->link);
		occupy(group, cu);
	}
	return true;
}

void scheduler_discard(struct queue *queue)
{
	scheduler_suspend(queue);
	list_for_each_safe (group, &queue->saved_groups, struct group, link)
		destroy_group(group);
	list_init(&queue->saved_groups);
}
