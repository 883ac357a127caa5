/* The ioctls of /dev/kfd. As in the kernel, the number alone selects one, and a short argument is padded with zeros. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/kfd/buffers.h"
#include "sim/kfd/dmabuf.h"
#include "sim/kfd/queues.h"
#include "sim/kfd/svm.h"
#include "util/clock.h"

#define APERTURE_BYTES (UINT64_C(1) << 32)
#define LOWEST_GPUVM_ADDRESS 0x10000
#define SCRATCH_BASE_SHIFT 16
#define CACHE_POLICY_ALIGNMENT 0x10000
#define TRAP_HANDLER_ALIGNMENT 256
#define INTERRUPTED_ONE_IN 4
#define LOGGED_WORDS 12

/* Newer than the kernel headers that this is built with. */
#define NUMBER_EXPORT_DMABUF 0x24
#define NUMBER_RUNTIME_ENABLE 0x25
#define RUNTIME_ENABLE_MODE 1

struct export_dmabuf_args {
	uint64_t handle;
	uint32_t flags, dmabuf_fd;
};

struct runtime_enable_args {
	uint64_t debugger_interface;
	uint32_t mode, capabilities;
};

union arguments {
	struct kfd_ioctl_get_version_args version;
	struct kfd_ioctl_create_queue_args create_queue;
	struct kfd_ioctl_destroy_queue_args destroy_queue;
	struct kfd_ioctl_update_queue_args update_queue;
	struct kfd_ioctl_set_cu_mask_args cu_mask;
	struct kfd_ioctl_set_memory_policy_args memory_policy;
	struct kfd_ioctl_get_clock_counters_args clocks;
	struct kfd_ioctl_get_process_apertures_new_args apertures;
	struct kfd_ioctl_create_event_args create_event;
	struct kfd_ioctl_set_event_args event;
	struct kfd_ioctl_wait_events_args wait;
	struct kfd_ioctl_set_scratch_backing_va_args scratch;
	struct kfd_ioctl_set_trap_handler_args trap_handler;
	struct kfd_ioctl_acquire_vm_args acquire_vm;
	struct kfd_ioctl_alloc_memory_of_gpu_args allocate;
	struct kfd_ioctl_free_memory_of_gpu_args free;
	struct kfd_ioctl_map_memory_to_gpu_args map; /* unmapping has the same */
	struct kfd_ioctl_set_xnack_mode_args xnack;
	struct kfd_ioctl_get_available_memory_args available;
	struct kfd_ioctl_get_tile_config_args tiles;
	struct kfd_ioctl_alloc_queue_gws_args gws;
	struct kfd_ioctl_get_dmabuf_info_args dmabuf_info;
	struct kfd_ioctl_import_dmabuf_args import;
	struct export_dmabuf_args export;
	struct runtime_enable_args runtime_enable;
	uint64_t words[LOGGED_WORDS];
};

static int get_version(struct kfd_ioctl_get_version_args *args)
{
	args->major_version = KFD_IOCTL_MAJOR_VERSION;
	args->minor_version = session.driver->kfd_minor;
	return 0;
}

static int get_clock_counters(const struct process *process, struct kfd_ioctl_get_clock_counters_args *args)
{
	args->gpu_clock_counter = kfd_has_gpu(args->gpu_id) ? gpu_clock_read(&process->gpu.clock) : 0;
	args->cpu_clock_counter = clock_read_ns(CLOCK_MONOTONIC_RAW);
	args->system_clock_counter = clock_read_ns(CLOCK_BOOTTIME);
	args->system_clock_freq = NS_PER_S;
	return 0;
}

/* No image is ever tiled here, so there are no tables, as from gfx9 on. */
static int get_tile_config(struct kfd_ioctl_get_tile_config_args *args)
{
	args->num_tile_configs = args->num_macro_tile_configs = 0;
	args->gb_addr_config = args->num_banks = args->num_ranks = 0;
	return kfd_has_gpu(args->gpu_id) ? 0 : -EINVAL;
}

static struct kfd_process_device_apertures apertures_of(const struct chip *chip, uint32_t gpu_id)
{
	uint64_t window = kfd_gpuvm_window();
	return (struct kfd_process_device_apertures){
		.lds_base = chip_lds_aperture(chip),
		.lds_limit = chip_lds_aperture(chip) + APERTURE_BYTES - 1,
		.scratch_base = chip_scratch_aperture(chip),
		.scratch_limit = chip_scratch_aperture(chip) + APERTURE_BYTES - 1,
		.gpuvm_base = window ? window : LOWEST_GPUVM_ADDRESS,
		.gpuvm_limit = window + chip_address_limit(chip) - 1,
		.gpu_id = gpu_id,
	};
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *args)
{
	struct kfd_process_device_apertures *out = (void *)args->kfd_process_device_apertures_ptr;
	const struct kfd_process_device_apertures all[] = { apertures_of(&discrete_chip, CARD_GPU_ID),
		                                            apertures_of(session.chip, GPU_ID) };
	uint32_t first = !kfd_has_gpu(CARD_GPU_ID), count = ARRAY_SIZE(all) - first;
	if (args->num_of_nodes) {
		if (!out)
			return -EFAULT;
		count = MIN(count, args->num_of_nodes);
		memcpy(out, &all[first], count * sizeof(*out));
	}
	args->num_of_nodes = count;
	return 0;
}

static int acquire_vm(struct process *process, const struct kfd_ioctl_acquire_vm_args *args)
{
	const struct open_file *file = open_file_find((int)args->drm_fd);
	enum device_node node = kfd_render_node(args->gpu_id);
	if (!file || !kfd_has_gpu(args->gpu_id))
		return -EINVAL;
	if (process->vm_files[node])
		return process->vm_files[node] == file ? 0 : -EBUSY;
	/* A render node's address space serves one process only. */
	if (file->node != node || (file->process != process && file->process->vm_files[node] == file))
		return -EINVAL;
	process->vm_files[node] = file;
	return 0;
}

static int accept_for_card(uint32_t gpu_id)
{
	return kfd_has_gpu(gpu_id) ? 0 : -EINVAL;
}

static int set_memory_policy(struct process *process, const struct kfd_ioctl_set_memory_policy_args *args)
{
	if (args->gpu_id != GPU_ID)
		return accept_for_card(args->gpu_id);
	if (args->default_policy > KFD_IOC_CACHE_POLICY_NONCOHERENT ||
	    args->alternate_policy > KFD_IOC_CACHE_POLICY_NONCOHERENT)
		return -EINVAL;
	if (chip_generation(session.chip) < 9 &&
	    (args->alternate_aperture_base | args->alternate_aperture_size) % CACHE_POLICY_ALIGNMENT)
		return -EINVAL;
	process->cache_policy.base = args->alternate_aperture_base;
	process->cache_policy.bytes = args->alternate_aperture_size;
	process->cache_policy.inside_is_coarse = args->alternate_policy == KFD_IOC_CACHE_POLICY_NONCOHERENT;
	process->cache_policy.outside_is_coarse = args->default_policy == KFD_IOC_CACHE_POLICY_NONCOHERENT;
	return 0;
}

static int set_scratch_base(struct process *process, const struct kfd_ioctl_set_scratch_backing_va_args *args)
{
	if (args->gpu_id != GPU_ID)
		return accept_for_card(args->gpu_id);
	process->gpu.hidden_private_base = args->va_addr << SCRATCH_BASE_SHIFT;
	return 0;
}

static int set_trap_handler(struct process *process, const struct kfd_ioctl_set_trap_handler_args *args)
{
	if (args->gpu_id != GPU_ID)
		return accept_for_card(args->gpu_id);
	if (args->tba_addr % TRAP_HANDLER_ALIGNMENT)
		report_error(RULE_LAYOUT, &(struct site){ .address = args->tba_addr },
		             "the trap handler must be aligned to %d bytes", TRAP_HANDLER_ALIGNMENT);
	process->gpu.trap_handler = args->tba_addr;
	process->gpu.trap_memory = args->tma_addr;
	return 0;
}

static int adopt_event_page(struct process *process, uint64_t handle)
{
	struct buffer *buffer = buffers_find(process, handle);
	if (process->events.slots || !buffer || buffer_is_userptr(buffer) || buffer->bytes < EVENT_PAGE_BYTES)
		return -EINVAL;
	process->event_buffer = buffer;
	events_set_page(&process->events, buffer->host);
	return 0;
}

static int create_event(struct process *process, struct kfd_ioctl_create_event_args *args)
{
	int error = args->event_page_offset ? adopt_event_page(process, args->event_page_offset) : 0;
	if (error)
		return error;
	bool has_slot = event_type_has_slot(args->event_type);
	if (has_slot && !process->events.slots) {
		void *page = backing_create(process->backing, EVENT_PAGE_BYTES);
		if (!page)
			return -ENOMEM;
		events_set_page(&process->events, page);
	}
	error = events_create(&process->events, args);
	args->event_page_offset = has_slot && !error ? kfd_mmap_offset(MMAP_EVENTS) : 0;
	if (has_slot && !error)
		args->event_slot_index = args->event_id;
	return error;
}

static int runtime_enable(struct process *process, const struct runtime_enable_args *args)
{
	bool enable = args->mode & RUNTIME_ENABLE_MODE;
	if (!driver_has_runtime_enable(session.driver))
		return -ENOTTY;
	if (enable && process->gpu.exceptions_go_to_runtime)
		return -EBUSY;
	if (enable && !list_empty(&process->gpu.queues))
		return -EEXIST;
	process->gpu.exceptions_go_to_runtime = enable;
	return 0;
}

static int export_dmabuf(struct process *process, struct export_dmabuf_args *args)
{
	int fd = driver_exports_dmabufs(session.driver) ? buffers_export(process, args->handle, args->flags) : -ENOTTY;
	if (fd < 0)
		return fd;
	args->dmabuf_fd = fd;
	return 0;
}

static int svm_with_attributes(struct process *process, void *arguments, size_t bytes)
{
	struct kfd_ioctl_svm_args *args = arguments;
	if (bytes < sizeof(*args) + args->nattr * sizeof(*args->attrs))
		return -EINVAL;
	return svm_ioctl(process, args);
}

static int run_locked(struct process *process, unsigned long request, union arguments *args)
{
	switch (_IOC_NR(request)) {
	case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
		return get_apertures(&args->apertures);
	case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
		return acquire_vm(process, &args->acquire_vm);
	case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
		return set_memory_policy(process, &args->memory_policy);
	case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
		return set_scratch_base(process, &args->scratch);
	case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
		return set_trap_handler(process, &args->trap_handler);
	case NUMBER_RUNTIME_ENABLE:
		return runtime_enable(process, &args->runtime_enable);
	case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
		return create_event(process, &args->create_event);
	case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
		return queues_create(process, &args->create_queue);
	case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
		return queues_destroy(process, args->destroy_queue.queue_id);
	case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
		return queues_update(process, &args->update_queue);
	case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
		return queues_set_cu_mask(process, &args->cu_mask);
	case _IOC_NR(AMDKFD_IOC_ALLOC_QUEUE_GWS):
		return queues_set_gws(process, &args->gws);
	case NUMBER_EXPORT_DMABUF:
		return export_dmabuf(process, &args->export);
	case _IOC_NR(AMDKFD_IOC_GET_DMABUF_INFO):
		return dmabuf_describe(process, &args->dmabuf_info);
	case _IOC_NR(AMDKFD_IOC_IMPORT_DMABUF):
		return buffers_import(process, &args->import);
	case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
		return buffers_allocate(process, &args->allocate);
	case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
		return buffers_free(process, args->free.handle);
	case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
		return buffers_set_mapped(process, &args->map, true);
	case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):
		return buffers_set_mapped(process, &args->map, false);
	case _IOC_NR(AMDKFD_IOC_AVAILABLE_MEMORY):
		return buffers_tell_available(process, &args->available);
	case _IOC_NR(AMDKFD_IOC_SVM):
		return svm_with_attributes(process, args, _IOC_SIZE(request));
	case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
		return svm_set_xnack(process, &args->xnack);
	default:
		return -ENOTTY;
	}
}

static int run(struct process *process, unsigned long request, union arguments *args)
{
	switch (_IOC_NR(request)) {
	case _IOC_NR(AMDKFD_IOC_GET_VERSION):
		return get_version(&args->version);
	case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
		return get_clock_counters(process, &args->clocks);
	case _IOC_NR(AMDKFD_IOC_GET_TILE_CONFIG):
		return get_tile_config(&args->tiles);
	case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
		return events_destroy(&process->events, args->event.event_id);
	case _IOC_NR(AMDKFD_IOC_RESET_EVENT):
		return events_reset(&process->events, args->event.event_id);
	case _IOC_NR(AMDKFD_IOC_SET_EVENT):
		return events_set(&process->events, args->event.event_id);
	case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
		/* Whoever goes to sleep has probably just rung a doorbell. */
		gpu_nudge(&process->gpu);
		return events_wait(&process->events, &args->wait);
	}
	gpu_lock(&process->gpu);
	int result = run_locked(process, request, args);
	gpu_unlock(&process->gpu);
	return result;
}

#define NAME(name) [_IOC_NR(AMDKFD_IOC_##name)] = #name

static const char *name_of(unsigned long request)
{
	static const char *const names[1 << _IOC_NRBITS] = {
		NAME(GET_VERSION),
		NAME(CREATE_QUEUE),
		NAME(DESTROY_QUEUE),
		NAME(SET_MEMORY_POLICY),
		NAME(GET_CLOCK_COUNTERS),
		NAME(UPDATE_QUEUE),
		NAME(CREATE_EVENT),
		NAME(DESTROY_EVENT),
		NAME(SET_EVENT),
		NAME(RESET_EVENT),
		NAME(WAIT_EVENTS),
		NAME(SET_SCRATCH_BACKING_VA),
		NAME(GET_TILE_CONFIG),
		NAME(SET_TRAP_HANDLER),
		NAME(GET_PROCESS_APERTURES_NEW),
		NAME(ACQUIRE_VM),
		NAME(ALLOC_MEMORY_OF_GPU),
		NAME(FREE_MEMORY_OF_GPU),
		NAME(MAP_MEMORY_TO_GPU),
		NAME(UNMAP_MEMORY_FROM_GPU),
		NAME(SET_CU_MASK),
		NAME(GET_DMABUF_INFO),
		NAME(IMPORT_DMABUF),
		NAME(ALLOC_QUEUE_GWS),
		NAME(SVM),
		NAME(SET_XNACK_MODE),
		NAME(AVAILABLE_MEMORY),
		[NUMBER_EXPORT_DMABUF] = "EXPORT_DMABUF",
		[NUMBER_RUNTIME_ENABLE] = "RUNTIME_ENABLE",
	};
	return names[_IOC_NR(request)] ? names[_IOC_NR(request)] : "unknown";
}

static int injected_error(uint64_t count, unsigned long request)
{
	if (count == session.settings.injected[INJECT_IOCTL_FAILURE]) {
		report_injection(INJECT_IOCTL_FAILURE, "ioctl %" PRIu64 ", %s, fails", count, name_of(request));
		return -ENOMEM;
	}
	struct random dice = { session.settings.seed ^ count };
	return session_injects(INJECT_IOCTL_INTERRUPTION) && random_below(&dice, INTERRUPTED_ONE_IN) == 0 ? -EINTR : 0;
}

static void log_ioctl(uint64_t count, unsigned long request, const union arguments *args, int result)
{
	char words[256] = "";
	size_t length = 0;
	for (size_t i = 0; i < MIN(divide_up(_IOC_SIZE(request), sizeof(uint64_t)), LOGGED_WORDS); i++)
		length += snprintf(words + length, sizeof(words) - length, " %" PRIx64, args->words[i]);
	const char *outcome = result ? strerrorname_np(-result) : "ok";
	session_log(LOG_IOCTLS, "%" PRIu64 " %s (%#lx) %s:%s", count, name_of(request), _IOC_NR(request),
	            outcome ? outcome : "ENOTSUPP", words);
}

int kfd_ioctl(struct process *process, unsigned long request, void *argument)
{
	size_t bytes = _IOC_SIZE(request);
	if (bytes && !argument)
		return -EFAULT;
	union arguments *args = calloc(1, MAX(bytes, sizeof(*args)));
	if (!args)
		return -ENOMEM;
	if (bytes && (_IOC_DIR(request) & _IOC_WRITE))
		memcpy(args, argument, bytes);

	uint64_t count = ++process->ioctl_count;
	int result = injected_error(count, request);
	if (!result)
		result = run(process, request, args);
	if (bytes && (_IOC_DIR(request) & _IOC_READ))
		memcpy(argument, args, bytes);
	if (session.settings.logged[LOG_IOCTLS])
		log_ioctl(count, request, args, result);
	free(args);
	return result;
}
