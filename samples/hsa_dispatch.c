/* The exchange of spin_flag through hsa.h alone: it loads a code object and writes the AQL packet by hand. */
#include <errno.h>
#include <fcntl.h>
#include <hsa/hsa.h>
#include <stdio.h>
#include <string.h>
#include <tandem/hsa_ext.h>
#include <unistd.h>

#include "samples/sample.h"
#include "samples/take_turns.h"
#include "util/clock.h"
#include "util/prefix.h"

#define AGENT_NAME_BYTES 64
#define FINISH_TIMEOUT_S 30

static const char help[] =
        "[ROUNDS [CODE_OBJECT]]\n\n" TAKE_TURNS_HELP
        "\nCODE_OBJECT is spin_flag.cl built by 'tandem cc'; the default is the one installed for the device.";

static void check(hsa_status_t status, const char *call)
{
	if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK)
		return;
	const char *text = "unknown status";
	hsa_status_string(status, &text);
	sample_fail("%.*s failed: %s (TANDEM_LOG=error says more)", (int)strcspn(call, "("), call, text);
}
#define CHECK(call) check(call, #call)

/* `data` is an array of agents by device type. */
static hsa_status_t keep_first_kernel_agents(hsa_agent_t agent, void *data)
{
	hsa_agent_t *by_type = data;
	hsa_device_type_t type;
	hsa_agent_feature_t features;
	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_FEATURE, &features));
	if (type <= HSA_DEVICE_TYPE_GPU && (features & HSA_AGENT_FEATURE_KERNEL_DISPATCH) && !by_type[type].handle)
		by_type[type] = agent;
	return HSA_STATUS_SUCCESS;
}

/* Also gives the target that the agent's code objects are built for. */
static hsa_agent_t find_agent(enum sample_device wanted, char target[AGENT_NAME_BYTES])
{
	hsa_agent_t by_type[HSA_DEVICE_TYPE_GPU + 1] = { 0 };
	CHECK(hsa_iterate_agents(keep_first_kernel_agents, by_type));
	bool gpu = wanted == SAMPLE_DEVICE_ANY ? by_type[HSA_DEVICE_TYPE_GPU].handle : wanted == SAMPLE_DEVICE_GPU;
	hsa_agent_t agent = by_type[gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU];
	if (!agent.handle)
		sample_fail_without_device(wanted);

	char name[AGENT_NAME_BYTES];
	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_NAME, name));
	sample_announce_device(gpu, name);
	/* Under HSA_OVERRIDE_GFX_VERSION a GPU has the name of another chip. */
	CHECK(hsa_agent_get_info(agent, (hsa_agent_info_t)TANDEM_AGENT_INFO_COMPILER_TARGET, name));
	snprintf(target, AGENT_NAME_BYTES, "%s", gpu ? name : "x86-64");
	return agent;
}

/* Kernarg memory is fine-grained, so it serves for the exchange too. */
static hsa_status_t find_kernarg_region(hsa_region_t region, void *found)
{
	hsa_region_segment_t segment;
	uint32_t flags = 0;
	CHECK(hsa_region_get_info(region, HSA_REGION_INFO_SEGMENT, &segment));
	if (segment == HSA_REGION_SEGMENT_GLOBAL)
		CHECK(hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
	if (!(flags & HSA_REGION_GLOBAL_FLAG_KERNARG))
		return HSA_STATUS_SUCCESS;
	*(hsa_region_t *)found = region;
	return HSA_STATUS_INFO_BREAK;
}

static void *allocate_shared(hsa_agent_t agent, size_t bytes)
{
	hsa_region_t region = { 0 };
	void *memory;
	CHECK(hsa_agent_iterate_regions(agent, find_kernarg_region, &region));
	CHECK(hsa_memory_allocate(region, bytes, &memory));
	return memset(memory, 0, bytes);
}

static hsa_executable_t load_executable(hsa_agent_t agent, const char *path)
{
	int file = open(path, O_RDONLY);
	if (file < 0)
		sample_fail("cannot open %s: %s", path, strerror(errno));
	hsa_profile_t profile;
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;
	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_PROFILE, &profile));
	CHECK(hsa_code_object_reader_create_from_file(file, &reader));
	CHECK(hsa_executable_create_alt(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable));
	CHECK(hsa_executable_load_agent_code_object(executable, agent, reader, NULL, NULL));
	CHECK(hsa_executable_freeze(executable, NULL));
	CHECK(hsa_code_object_reader_destroy(reader));
	close(file);
	return executable;
}

/* One work-item of the kernel, with `exchange` as its argument. */
static hsa_kernel_dispatch_packet_t describe_launch(hsa_agent_t agent, hsa_executable_t executable, void *exchange)
{
	hsa_kernel_dispatch_packet_t packet = {
		.workgroup_size_x = 1,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = 1,
		.grid_size_y = 1,
		.grid_size_z = 1,
	};
	hsa_executable_symbol_t kernel;
	uint32_t kernarg_bytes;
	CHECK(hsa_executable_get_symbol_by_name(executable, "answer.kd", &agent, &kernel));
	CHECK(hsa_executable_symbol_get_info(kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &packet.kernel_object));
	CHECK(hsa_executable_symbol_get_info(kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE,
	                                     &packet.group_segment_size));
	CHECK(hsa_executable_symbol_get_info(kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
	                                     &packet.private_segment_size));
	CHECK(hsa_executable_symbol_get_info(kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE,
	                                     &kernarg_bytes));
	packet.kernarg_address = allocate_shared(agent, kernarg_bytes);
	memcpy(packet.kernarg_address, &exchange, sizeof(exchange));
	CHECK(hsa_signal_create(1, 0, NULL, &packet.completion_signal));
	return packet;
}

/* The queue is new, so its next slot is free. */
static void submit(hsa_queue_t *queue, const hsa_kernel_dispatch_packet_t *packet)
{
	uint32_t header = HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE |
	                  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
	                  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
	uint32_t setup = 1 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
	size_t body = offsetof(hsa_kernel_dispatch_packet_t, workgroup_size_x);

	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
	char *slot = (char *)queue->base_address + index % queue->size * sizeof(*packet);
	memcpy(slot + body, (const char *)packet + body, sizeof(*packet) - body);
	/* Release, paired with the packet processor's acquire of the header: the body is complete by then. */
	atomic_store_explicit((_Atomic uint32_t *)slot, header | setup << 16, memory_order_release);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

static void await_completion(hsa_signal_t signal)
{
	uint64_t ticks_per_s, deadline = deadline_after_ns(FINISH_TIMEOUT_S * NS_PER_S);
	CHECK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_s));
	while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, ticks_per_s, HSA_WAIT_STATE_BLOCKED))
		if (clock_now_ns() > deadline)
			sample_fail("the kernel did not end");
}

static void on_queue_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
	(void)queue, (void)data;
	check(status, "the queue");
}

int main(int argc, char **argv)
{
	struct sample_arguments arguments = sample_parse(argc, argv, 0, 2, help);
	int rounds = arguments.operand_count ? sample_parse_count(arguments.operands[0], MAX_ROUNDS) : 0;
	const char *code_object = arguments.operand_count > 1 ? arguments.operands[1] : NULL;
	CHECK(hsa_init());
	char target[AGENT_NAME_BYTES], part[PATH_MAX], installed[PATH_MAX] = "";
	hsa_agent_t agent = find_agent(arguments.device, target);
	snprintf(part, sizeof(part), PREFIX_DATA "/samples/spin_flag.%s.co", target);
	if (!code_object && !prefix_path(part, installed))
		sample_fail("this is not in Tandem's prefix: name a code object");
	hsa_executable_t executable = load_executable(agent, code_object ? code_object : installed);

	uint32_t packet_count;
	hsa_queue_t *queue;
	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &packet_count));
	CHECK(hsa_queue_create(agent, packet_count, HSA_QUEUE_TYPE_SINGLE, on_queue_error, NULL, UINT32_MAX, UINT32_MAX,
	                       &queue));
	struct exchange *exchange = allocate_shared(agent, sizeof(*exchange));
	hsa_kernel_dispatch_packet_t packet = describe_launch(agent, executable, exchange);

	submit(queue, &packet);
	take_turns(exchange, rounds);
	await_completion(packet.completion_signal);

	CHECK(hsa_queue_destroy(queue));
	CHECK(hsa_signal_destroy(packet.completion_signal));
	CHECK(hsa_memory_free(packet.kernarg_address));
	CHECK(hsa_memory_free(exchange));
	CHECK(hsa_executable_destroy(executable));
	CHECK(hsa_shut_down());
	return 0;
}
