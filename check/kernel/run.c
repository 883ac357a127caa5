/* The order in which work-items run. It gives no more progress than both of Tandem's devices do:
 *
 * - Only so many groups are started as may wait for each other on the CPU device.
 * - A lane that polls keeps the later lanes of its wave from starting, as on the CPU device.
 * - A lane that leaves a loop that polls waits for the lanes that are still in it, as on a GPU. */
#include "check/kernel/run.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "check/model/atomic.h"
#include "util/clock.h"

#define LEAST_RUNNING_GROUPS 16
#define STEPS_PER_TURN 100000
#define LEAST_PATIENCE 4
#define MOST_PATIENCE 256
#define NAP_NS (50 * NS_PER_US)

THREAD_LOCAL struct run *this_run;
static struct group *spare_groups;

void item_stop(enum item_state state)
{
	struct run *run = this_run;
	run->item->state = state;
	fiber_switch(&run->item->fiber->stack_pointer, run->stack_pointer);
}

static void run_item(const struct run *run)
{
	const struct item *item = run->item;
	struct check_item values = item->group->values;
	uint32_t index = item - item->group->items;
	values.linear_id = index;
	values.stack_top = (uintptr_t)item->fiber->stack + item->fiber->bytes;
	for (unsigned d = 0; d < 3; d++) {
		uint32_t size = MAX((&values.local_size_x)[d], 1), id = index < size ? index : index % size;
		index = index < size ? 0 : index / size;
		(&values.local_id_x)[d] = id;
		(&values.global_id_high_x)[d] = ((&values.global_id_low_x)[d] += id) >> 32;
	}
	run->kernel->run_item(&values, run->grid->kernarg);
}

/* Not inlined, since the fiber may have been another thread's when it last looked at `this_run`. */
__attribute__((noinline)) static void run_item_and_stop(void)
{
	run_item(this_run);
	item_stop(ITEM_DONE);
}

static void fiber_body(void)
{
	for (;;)
		run_item_and_stop();
}

/* What it has acquired from the host or other launches is known to those who wait for this one. */
static void end_party(struct run *run, struct party *party, const struct clock *counted)
{
	struct clock **knows = &party->knows[SPACE_GLOBAL];
	if (*knows != counted) {
		clock_forget(knows, party->agent, AGENT_MEMBER_BITS);
		clock_join(&run->learnt, *knows);
	}
	party_end(party);
}

static void begin_item(struct item *item)
{
	struct group *group = item->group;
	model_lock();
	item->fiber = fiber_take(group->run->kernel->stack_bytes, fiber_body);
	party_learn(&item->party, group->party.knows[SPACE_GLOBAL]);
	model_unlock();
}

static void end_item(struct item *item)
{
	struct run *run = item->group->run;
	model_lock();
	end_party(run, &item->party, item->group->party.knows[SPACE_GLOBAL]);
	fiber_give_back(item->fiber);
	model_unlock();
	run->progress++;
}

static void give_turn(struct item *item)
{
	struct run *run = item->group->run;
	if (!item->fiber)
		begin_item(item);
	run->item = item;
	run->steps_left = STEPS_PER_TURN;
	fiber_switch(&run->stack_pointer, item->fiber->stack_pointer);
	if (item->state == ITEM_DONE)
		end_item(item);
}

static uint32_t polled_loop(const struct item *item)
{
	return item->state == ITEM_POLLING ? sites[item->poll.record.site].code.loop : 0;
}

static struct item *wave_of(const struct item *item, const struct item **end)
{
	struct group *group = item->group;
	uint32_t lanes = group->run->wave_lanes;
	struct item *first = group->items + (item - group->items) / lanes * lanes;
	*end = MIN(first + lanes, group->items + group->item_count);
	return first;
}

const struct item *parked_lane(const struct item *item, uint32_t loop)
{
	const struct item *end;
	for (const struct item *lane = wave_of(item, &end); lane < end; lane++)
		if (lane->state == ITEM_PARKED && lane->site == loop)
			return lane;
	return NULL;
}

static bool is_polled(const struct item *first, const struct item *end, uint32_t loop)
{
	for (const struct item *lane = first; lane < end; lane++)
		if (polled_loop(lane) == loop)
			return true;
	return false;
}

/* Returns whether all its lanes are done or at a barrier. */
static bool run_wave(struct item *any_lane)
{
	const struct item *end;
	struct item *first = wave_of(any_lane, &end);
	for (;;) {
		bool polls = false, is_interrupted = false, has_parked = false;
		for (struct item *lane = first; lane < end; lane++) {
			if (lane->state <= ITEM_POLLING && !(polls && lane->state == ITEM_BEHIND))
				give_turn(lane);
			polls |= lane->state == ITEM_POLLING;
			is_interrupted |= lane->state == ITEM_GOING;
			has_parked |= lane->state == ITEM_PARKED;
		}
		for (struct item *lane = first; has_parked && lane < end; lane++)
			if (lane->state == ITEM_PARKED && !(polls && is_polled(first, end, lane->site)))
				lane->state = ITEM_GOING;
		if (polls || is_interrupted)
			return false;
		if (!has_parked && !sub_group_pass_stop(first, end))
			return true;
	}
}

/* Returns whether it has ended. */
static bool run_group(struct group *group)
{
	do {
		bool have_arrived = true;
		for (uint32_t first = 0; first < group->item_count; first += group->run->wave_lanes)
			have_arrived &= run_wave(&group->items[first]);
		if (!have_arrived)
			return false;
	} while (group_pass_barrier(group));
	return true;
}

static struct group *take_group(void)
{
	struct group *group = spare_groups;
	if (group) {
		spare_groups = group->next;
		return group;
	}
	group = zeroed_pages(sizeof(*group));
	group->memory = zeroed_pages(HOST_GROUP_SEGMENT_BYTES + ITEM_EXCHANGE_CELLS * sizeof(uint64_t));
	return group;
}

static void set_values(struct group *group, uint64_t index)
{
	const struct host_launch *grid = group->run->grid;
	const struct role *role = &group->run->launch->command->role;
	struct check_item *values = &group->values;
	*values = (struct check_item){
		.dimension_count = grid->dimensions,
		.group_segment = (uintptr_t)group->memory,
		.exchange = (uintptr_t)group->memory + HOST_GROUP_SEGMENT_BYTES,
		.signal_changed = (uintptr_t)grid->signal_changed,
		.queue = (uintptr_t)grid->queue,
	};
	group->item_count = 1;
	for (unsigned d = 0; d < 3; d++) {
		uint64_t id = index % grid->group_count[d], first = id * grid->group_size[d];
		index /= grid->group_count[d];
		(&values->group_id_x)[d] = id;
		(&values->global_id_low_x)[d] = role->offset[d] + first;
		(&values->global_offset_x)[d] = role->offset[d];
		(&values->enqueued_size_x)[d] = grid->group_size[d];
		(&values->grid_size_x)[d] = grid->grid_size[d];
		(&values->group_count_x)[d] = grid->group_count[d];
		group->item_count *= (&values->local_size_x)[d] = MIN(grid->group_size[d], grid->grid_size[d] - first);
	}
}

static struct group *begin_group(struct run *run, uint64_t index, const struct group *oldest)
{
	const struct party *launch = &run->launch->command->party;
	model_lock();
	struct group *group = take_group();
	struct party party = {
		.agent = group_agent(launch->agent, index),
		.launch_knows = run->knew,
		.since = { launch->since[SPACE_GLOBAL], ++present },
	};
	group->party = party;
	party_learn(&group->party, run->knew);
	actor_set_oldest_group(oldest ? oldest->party.agent : party.agent);
	model_unlock();

	group->run = run;
	group->next = NULL;
	list_init(&group->children);
	group->copies = 0;
	memset(group->is_written, 0, group->written_end);
	group->written_end = 0;
	set_values(group, index);
	for (uint32_t i = 0; i < group->item_count; i++) {
		party.agent = item_agent(group->party.agent, i);
		group->items[i] = (struct item){ .group = group, .party = party };
	}
	return group;
}

static void end_group(struct group *group)
{
	model_lock();
	children_follow_group(group);
	group_check_copies(group);
	end_party(group->run, &group->party, group->party.launch_knows);
	group->next = spare_groups;
	spare_groups = group;
	model_unlock();
}

/* The driver stops a kernel with a signal, whose handler does not return. That must not come while the lock is held. */
static void hold_off_stops(bool holds)
{
	sigset_t stop;
	sigemptyset(&stop);
	sigaddset(&stop, SIGFPE);
	pthread_sigmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &stop, NULL);
}

static void let_stop_come(struct run *run)
{
	uint64_t now = clock_now_ns();
	if (now < run->next_stop_ns)
		return;
	run->next_stop_ns = now + NS_PER_MS;
	hold_off_stops(false);
	hold_off_stops(true);
}

static void end_round(struct run *run, const struct group *groups, bool is_idle, uint64_t running, uint64_t unstarted)
{
	struct stall *stall = &run->launch->stall;
	run->patience = is_idle ? MIN(2 * run->patience, MOST_PATIENCE) : LEAST_PATIENCE;
	if (!is_idle && !stall->is_stalled)
		return;
	model_lock();
	*stall = (struct stall){
		.is_stalled = is_idle,
		.rounds = stall->rounds + run->has_polled,
		.groups_running = running,
		.groups_unstarted = unstarted,
	};
	command_set_stalled(run->launch->command, is_idle);
	if (is_idle)
		describe_stall(stall, groups);
	else
		changes++;
	model_unlock();
	if (is_idle && !run->has_polled)
		sleep_ns(NAP_NS);
	else if (run->patience == MOST_PATIENCE)
		sched_yield();
}

static uint64_t most_running_groups(void)
{
	static _Atomic int cores;
	cpu_set_t set;
	if (!cores)
		cores = sched_getaffinity(0, sizeof(set), &set) ? 1 : CPU_COUNT(&set);
	return MAX(cores, LEAST_RUNNING_GROUPS);
}

/* Each round starts one more group, so there is a second only while the first does not end. */
static void run_groups(struct run *run)
{
	const uint32_t *counts = run->grid->group_count;
	uint64_t total = (uint64_t)counts[0] * counts[1] * counts[2], started = 0, running = 0;
	uint64_t most_running = most_running_groups();
	struct group *groups = NULL, **end = &groups;
	while (running || started < total) {
		uint64_t progress = run->progress;
		run->has_polled = false;
		if (started < total && running < most_running) {
			*end = begin_group(run, started++, groups);
			running++;
			run->progress++;
		}
		for (end = &groups; *end;) {
			struct group *group = *end;
			if (!run_group(group)) {
				end = &group->next;
				continue;
			}
			*end = group->next;
			end_group(group);
			running--;
		}
		let_stop_come(run);
		end_round(run, groups, run->progress == progress, running, total - started);
	}
}

void run_launch(void *record, const struct host_launch *grid, const struct check_kernel *kernel)
{
	struct run run = { .launch = record, .grid = grid, .kernel = kernel, .patience = LEAST_PATIENCE };
	run.wave_lanes = kernel->has_sub_groups ? HOST_SUB_GROUP_SIZE : WAVE_LANES;
	struct command *command = run.launch->command;
	command->role.dimensions = grid->dimensions;
	memcpy(command->role.grid_size, grid->grid_size, sizeof(grid->grid_size));
	memcpy(command->role.group_size, grid->group_size, sizeof(grid->group_size));
	hold_off_stops(true);
	command_start(command);
	clock_assign(&run.knew, command->party.knows[SPACE_GLOBAL]);
	command->party.since[SPACE_GLOBAL] = present;
	run.first_site = sites_of_program(kernel->program);
	list_append(&running_launches, &run.launch->link);
	model_unlock();

	list_init(&run.children);
	this_run = &run;
	run_groups(&run);

	model_lock();
	party_learn(&command->party, run.learnt);
	clock_assign(&run.learnt, NULL);
	clock_assign(&run.knew, NULL);
	if (run.launch->has_children)
		children_follow_launch(&run);
	else
		command_finish(command);
	launch_free(run.launch);
	free(run.nowhere.data);
	model_unlock();
	hold_off_stops(false);
}
