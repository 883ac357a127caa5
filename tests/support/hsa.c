#include "tests/support/hsa.h"

#include <hsa/amd_hsa_queue.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/client/compile.h"

#define PACKET_BYTES 64
#define NAME_BYTES 64
#define DIMENSIONS 3

struct hsa_fixture fixture;

static hsa_status_t note_agent(hsa_agent_t agent, void *unused)
{
	(void)unused;
	hsa_device_type_t type;
	assert_ok(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	if (type == HSA_DEVICE_TYPE_CPU)
		fixture.cpu = agent;
	if (type == (fixture.is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU))
		fixture.agent = agent;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t note_pool(hsa_amd_memory_pool_t pool, void *unused)
{
	(void)unused;
	uint32_t flags;
	assert_ok(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
	if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
		fixture.kernarg = pool;
	else if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
		fixture.fine = pool;
	else if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
		fixture.coarse = pool;
	return HSA_STATUS_SUCCESS;
}

int fixture_open(void **state)
{
	(void)state;
	fixture = (struct hsa_fixture){ .is_gpu = test_on_gpu() };
	assert_ok(hsa_init());
	assert_ok(hsa_iterate_agents(note_agent, NULL));
	if (!fixture.agent.handle) {
		const char *reason;
		assert_ok(hsa_system_get_info((hsa_system_info_t)TANDEM_SYSTEM_INFO_NO_GPU_REASON, &reason));
		fail_msg("there is no GPU: %s", reason);
	}
	assert_ok(hsa_amd_agent_iterate_memory_pools(fixture.cpu, note_pool, NULL));
	return 0;
}

int fixture_close(void **state)
{
	(void)state;
	assert_ok(hsa_shut_down());
	return 0;
}

hsa_executable_t fixture_load(hsa_agent_t agent, const char *source)
{
	char target[NAME_BYTES];
	hsa_profile_t profile;
	assert_ok(hsa_agent_get_info(agent, (hsa_agent_info_t)TANDEM_AGENT_INFO_COMPILER_TARGET, target));
	assert_ok(hsa_agent_get_info(agent, HSA_AGENT_INFO_PROFILE, &profile));
	const struct compile_request request = {
		.step = COMPILE_BUILD,
		.target = target,
		.options = "-cl-std=CL2.0",
		.source = { (void *)source, strlen(source) },
	};
	struct compile_result result;
	if (compile(&request, &result) != COMPILE_OK)
		fail_msg("%s", result.log);

	hsa_code_object_reader_t reader;
	assert_ok(hsa_code_object_reader_create_from_memory(result.output.data, result.output.size, &reader));
	assert_ok(
	        hsa_executable_create_alt(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &fixture.executable));
	assert_ok(hsa_executable_load_agent_code_object(fixture.executable, agent, reader, NULL, NULL));
	assert_ok(hsa_executable_freeze(fixture.executable, NULL));
	assert_ok(hsa_code_object_reader_destroy(reader));
	compile_result_free(&result);
	return fixture.executable;
}

void *fixture_allocate(hsa_amd_memory_pool_t pool, size_t bytes)
{
	void *memory;
	assert_ok(hsa_amd_memory_pool_allocate(pool, bytes, 0, &memory));
	return memory;
}

hsa_signal_t fixture_signal(hsa_signal_value_t value)
{
	hsa_signal_t signal;
	assert_ok(hsa_signal_create(value, 0, NULL, &signal));
	return signal;
}

hsa_signal_value_t fixture_wait(hsa_signal_t signal)
{
	uint64_t deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
	hsa_signal_value_t value =
	        hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, TEST_TIMEOUT_NS, HSA_WAIT_STATE_BLOCKED);
	if (clock_now_ns() >= deadline_ns)
		fail_msg("no wake-up came; the signal is %ld", (long)value);
	return value;
}

static void note_failure(hsa_status_t status, hsa_queue_t *source, void *data)
{
	(void)source;
	struct test_queue *queue = data;
	queue->status = status;
	queue->callback_count++;
}

void queue_open(struct test_queue *queue, hsa_agent_t agent)
{
	*queue = (struct test_queue){ 0 };
	assert_ok(hsa_queue_create(agent, 1, HSA_QUEUE_TYPE_MULTI, note_failure, queue, UINT32_MAX, UINT32_MAX,
	                           &queue->handle));
}

static uint16_t header_of(hsa_packet_type_t type)
{
	return type | 1 << HSA_PACKET_HEADER_BARRIER |
	       HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
	       HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

struct shape {
	uint32_t dimensions, grid[DIMENSIONS], group[DIMENSIONS];
	const amd_queue_t *queue;
};

static uint64_t hidden_value(const char *kind, const struct shape *shape)
{
	if (!strcmp(kind, "hidden_grid_dims"))
		return shape->dimensions;
	if (!strcmp(kind, "hidden_queue_ptr"))
		return ADDRESS(shape->queue);
	if (shape->queue && !strcmp(kind, "hidden_private_base"))
		return shape->queue->private_segment_aperture_base_hi;
	if (shape->queue && !strcmp(kind, "hidden_shared_base"))
		return shape->queue->group_segment_aperture_base_hi;
	unsigned axis = kind[strlen(kind) - 1] - 'x';
	if (axis >= DIMENSIONS)
		return 0;
	if (strstr(kind, "block_count"))
		return shape->grid[axis] / shape->group[axis];
	if (strstr(kind, "group_size"))
		return shape->group[axis];
	return strstr(kind, "remainder") ? shape->grid[axis] % shape->group[axis] : 0;
}

static void *make_kernargs(hsa_executable_symbol_t symbol, const uint64_t *arguments, const struct shape *shape)
{
	const tandem_kernel_info_t *info;
	uint32_t bytes;
	assert_ok(tandem_kernel_get_info(symbol, &info));
	assert_ok(
	        hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, &bytes));
	char *kernargs = fixture_allocate(fixture.kernarg, MAX(bytes, 1));
	for (uint32_t i = 0; i < info->arg_count; i++) {
		const tandem_kernel_arg_t *argument = &info->args[i];
		uint64_t value =
		        argument->kind == TANDEM_ARG_HIDDEN ? hidden_value(argument->value_kind, shape) : arguments[i];
		memcpy(kernargs + argument->offset, &value, MIN(argument->size, sizeof(value)));
	}
	return kernargs;
}

hsa_kernel_dispatch_packet_t packet_dispatch(const struct test_launch *launch)
{
	char name[strlen(launch->kernel) + sizeof(".kd")];
	hsa_executable_symbol_t symbol;
	const hsa_agent_t *agent = launch->agent.handle ? &launch->agent : &fixture.agent;
	snprintf(name, sizeof(name), "%s.kd", launch->kernel);
	assert_ok(hsa_executable_get_symbol_by_name(fixture.executable, name, agent, &symbol));

	struct shape shape = { .dimensions = 1, .queue = (const amd_queue_t *)launch->queue };
	for (uint32_t axis = 0; axis < DIMENSIONS; axis++) {
		shape.dimensions = launch->grid[axis] ? axis + 1 : shape.dimensions;
		shape.grid[axis] = MAX(launch->grid[axis], 1);
		shape.group[axis] = MAX(launch->group[axis], 1);
	}
	hsa_kernel_dispatch_packet_t packet = {
		.header = header_of(HSA_PACKET_TYPE_KERNEL_DISPATCH),
		.setup = shape.dimensions,
		.workgroup_size_x = shape.group[0],
		.workgroup_size_y = shape.group[1],
		.workgroup_size_z = shape.group[2],
		.grid_size_x = shape.grid[0],
		.grid_size_y = shape.grid[1],
		.grid_size_z = shape.grid[2],
		.kernarg_address = make_kernargs(symbol, launch->arguments, &shape),
		.completion_signal = launch->completion,
	};
	assert_ok(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
	                                         &packet.kernel_object));
	assert_ok(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE,
	                                         &packet.group_segment_size));
	assert_ok(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
	                                         &packet.private_segment_size));
	return packet;
}

hsa_barrier_and_packet_t packet_barrier(hsa_packet_type_t type, hsa_signal_t completion)
{
	return (hsa_barrier_and_packet_t){ .header = header_of(type), .completion_signal = completion };
}

void queue_submit(hsa_queue_t *queue, const void *packet)
{
	uint64_t index = hsa_queue_add_write_index_scacq_screl(queue, 1);
	assert_eventually(index < hsa_queue_load_read_index_scacquire(queue) + queue->size);
	char *slot = (char *)queue->base_address + (index & (queue->size - 1)) * PACKET_BYTES;
	uint32_t first_word;
	memcpy(&first_word, packet, sizeof(first_word));
	memcpy(slot + sizeof(first_word), (const char *)packet + sizeof(first_word), PACKET_BYTES - sizeof(first_word));
	/* Release, paired with the packet processor's acquire of the header. */
	atomic_store_explicit((_Atomic uint32_t *)slot, first_word, memory_order_release);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

hsa_signal_t queue_launch(const struct test_queue *queue, struct test_launch launch)
{
	launch.completion = fixture_signal(1);
	launch.queue = queue->handle;
	hsa_kernel_dispatch_packet_t packet = packet_dispatch(&launch);
	queue_submit(queue->handle, &packet);
	return launch.completion;
}
