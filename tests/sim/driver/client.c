#include "tests/sim/driver/client.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "util/blob.h"

#define GPU_NODE "/sys/class/kfd/kfd/topology/nodes/1/"
#define PACKET_DWORDS 16
#define DEBUG_BYTES_PER_WAVE 32
/* gfx7 and gfx8 reach only 40 bits, and there the address says what is coherent. */
#define LOW_FINE_BASE (UINT64_C(1) << 30)
#define LOW_FINE_BYTES (UINT64_C(1) << 29)

struct client client;

static uint64_t number_after(const char *path, const char *label)
{
	struct blob text;
	assert_int_equal(blob_read_file(path, &text), 0);
	const char *found = strstr(text.data, label);
	uint64_t number = found ? strtoull(found + strlen(label), NULL, 10) : 0;
	free(text.data);
	return number;
}

uint64_t node_property(const char *name)
{
	char label[64];
	snprintf(label, sizeof(label), "\n%s ", name);
	return number_after(GPU_NODE "properties", label);
}

int kfd(unsigned long request, void *arguments)
{
	int result;
	do {
		result = ioctl(client.kfd, request, arguments);
	} while (result && errno == EINTR);
	return result ? errno : 0;
}

void client_open(void)
{
	client = (struct client){
		.kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC),
		.render = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC),
		.gpu_id = number_after(GPU_NODE "gpu_id", ""),
		.generation = node_property("gfx_target_version") / 10000,
		.doorbell_type = node_property("capability") >> 12 & 3,
		.cus = node_property("simd_count") / node_property("simd_per_cu"),
		.waves_per_cu = node_property("max_waves_per_simd") * node_property("simd_per_cu"),
	};
	struct kfd_ioctl_get_process_apertures_new_args apertures = { ADDRESS(&client.apertures), 1, 0 };
	struct kfd_ioctl_acquire_vm_args vm = { client.render, client.gpu_id };
	struct kfd_ioctl_set_memory_policy_args policy = { LOW_FINE_BASE, LOW_FINE_BYTES, client.gpu_id,
		                                           .default_policy = KFD_IOC_CACHE_POLICY_NONCOHERENT };
	assert_int_equal(kfd(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, &apertures), 0);
	assert_int_equal(kfd(AMDKFD_IOC_ACQUIRE_VM, &vm), 0);
	assert_int_equal(kfd(AMDKFD_IOC_SET_MEMORY_POLICY, &policy), 0);
}

static void *map_anonymous(void *address, size_t bytes)
{
	void *pages = mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_ptr_not_equal(pages, MAP_FAILED);
	return pages;
}

void *cpu_pages(size_t bytes)
{
	return map_anonymous(NULL, bytes);
}

static void *reserve(size_t bytes, uint32_t flags)
{
	static uint64_t used_low_bytes;
	if (client.generation >= 9)
		return cpu_pages(bytes);
	uint64_t address = LOW_FINE_BASE + (flags & MEMORY_FLAG(COHERENT) ? 0 : LOW_FINE_BYTES) + used_low_bytes;
	used_low_bytes += bytes;
	return map_anonymous((void *)address, bytes);
}

struct allocation allocate_unmapped(size_t bytes, uint32_t flags)
{
	bytes = align_up(bytes, PAGE);
	size_t span = flags & MEMORY_FLAG(AQL_QUEUE_MEM) ? 2 * bytes : bytes;
	void *pointer = reserve(span, flags);
	struct kfd_ioctl_alloc_memory_of_gpu_args args = {
		.va_addr = ADDRESS(pointer),
		.size = span,
		.mmap_offset = ADDRESS(pointer),
		.gpu_id = client.gpu_id,
		.flags = flags,
	};
	assert_int_equal(kfd(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &args), 0);
	if (!(flags & MEMORY_FLAG(USERPTR)))
		assert_ptr_equal(mmap(pointer, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, client.render,
		                      (off_t)args.mmap_offset),
		                 pointer);
	return (struct allocation){ pointer, args.handle };
}

int map_to_gpu(uint64_t handle)
{
	struct kfd_ioctl_map_memory_to_gpu_args args = { handle, ADDRESS(&client.gpu_id), 1, 0 };
	return kfd(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &args);
}

int unmap_from_gpu(uint64_t handle)
{
	struct kfd_ioctl_unmap_memory_from_gpu_args args = { handle, ADDRESS(&client.gpu_id), 1, 0 };
	return kfd(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, &args);
}

struct allocation allocate_mapped(size_t bytes, uint32_t flags)
{
	struct allocation allocation = allocate_unmapped(bytes, flags);
	assert_int_equal(map_to_gpu(allocation.handle), 0);
	return allocation;
}

void *allocate(size_t bytes, uint32_t flags)
{
	return allocate_mapped(bytes, flags).pointer;
}

int set_svm_attribute(void *start, size_t bytes, uint32_t type, uint32_t value)
{
	size_t size = sizeof(struct kfd_ioctl_svm_args) + sizeof(struct kfd_ioctl_svm_attribute);
	struct kfd_ioctl_svm_args *args = test_calloc(1, size);
	*args = (struct kfd_ioctl_svm_args){ ADDRESS(start), bytes, KFD_IOCTL_SVM_OP_SET_ATTR, 1 };
	args->attrs[0] = (struct kfd_ioctl_svm_attribute){ type, value };
	int error = kfd(_IOC(_IOC_READ | _IOC_WRITE, AMDKFD_IOCTL_BASE, _IOC_NR(AMDKFD_IOC_SVM), size), args);
	test_free(args);
	return error;
}

uint32_t create_event(uint32_t type)
{
	struct kfd_ioctl_create_event_args args = { .event_type = type, .auto_reset = true };
	if (!client.mailboxes) {
		struct allocation page = allocate_mapped(KFD_SIGNAL_EVENT_LIMIT * sizeof(uint64_t), FINE);
		client.mailboxes = page.pointer;
		args.event_page_offset = page.handle;
	}
	assert_int_equal(kfd(AMDKFD_IOC_CREATE_EVENT, &args), 0);
	return args.event_id;
}

bool wait_events(struct kfd_event_data *entries, uint32_t count, uint32_t timeout_ms)
{
	struct kfd_ioctl_wait_events_args args = {
		.events_ptr = ADDRESS(entries), .num_events = count, .wait_for_all = count > 1, .timeout = timeout_ms
	};
	return kfd(AMDKFD_IOC_WAIT_EVENTS, &args) == 0 && args.wait_result == KFD_IOC_WAIT_RESULT_COMPLETE;
}

bool wait_event(struct kfd_event_data *entry, uint32_t timeout_ms)
{
	return wait_events(entry, 1, timeout_ms);
}

amd_signal_t *create_signal(int64_t value)
{
	amd_signal_t *signal = allocate(sizeof(*signal), FINE);
	signal->kind = AMD_SIGNAL_KIND_USER;
	signal->value = value;
	return signal;
}

void attach_event(amd_signal_t *signal, uint32_t event)
{
	signal->event_id = event;
	signal->event_mailbox_ptr = ADDRESS(&client.mailboxes[event]);
}

int64_t signal_value(const amd_signal_t *signal)
{
	return __atomic_load_n(&signal->value, __ATOMIC_SEQ_CST);
}

void set_signal(amd_signal_t *signal, int64_t value)
{
	__atomic_store_n(&signal->value, value, __ATOMIC_SEQ_CST);
}

static void prepare_save_area(struct kfd_ioctl_create_queue_args *request)
{
	/* The sizes for 8 CUs of gfx9 serve where the driver does not state its own. */
	bool is_stated = node_property("cwsr_size") != 0;
	request->ctx_save_restore_size = is_stated ? node_property("cwsr_size") : 0x2a9000;
	request->ctl_stack_size = is_stated ? node_property("ctl_stack_size") : 0x1000;
	size_t debug_bytes = client.cus * client.waves_per_cu * DEBUG_BYTES_PER_WAVE;
	request->ctx_save_restore_address = ADDRESS(allocate(request->ctx_save_restore_size + debug_bytes, FINE));
	request->eop_buffer_address = ADDRESS(allocate(PAGE, COARSE));
	request->eop_buffer_size = PAGE;
}

struct queue queue_prepare(void)
{
	bool is_doubled = client.generation < 9;
	struct allocation ring = allocate_mapped(PAGE, FINE | (is_doubled ? MEMORY_FLAG(AQL_QUEUE_MEM) : 0));
	struct queue queue = { .fields = allocate(PAGE, FINE), .ring = ring.pointer, .ring_handle = ring.handle };
	queue.inactive = create_signal(0);
	for (int slot = 0; slot < RING_PACKETS; slot++)
		queue.ring[slot * PACKET_DWORDS] = HSA_PACKET_TYPE_INVALID;
	*queue.fields = (amd_queue_t){
		.hsa_queue = { .base_address = queue.ring, .size = RING_PACKETS },
		.group_segment_aperture_base_hi = client.apertures.lds_base >> 32,
		.private_segment_aperture_base_hi = client.apertures.scratch_base >> 32,
		.max_cu_id = client.cus - 1,
		.max_wave_id = client.waves_per_cu - 1,
		.read_dispatch_id_field_base_byte_offset = offsetof(amd_queue_t, read_dispatch_id),
		.queue_properties = AMD_QUEUE_PROPERTIES_IS_PTR64,
		.queue_inactive_signal = { ADDRESS(queue.inactive) },
	};
	queue.request = (struct kfd_ioctl_create_queue_args){
		.ring_base_address = ADDRESS(queue.ring),
		.ring_size = is_doubled ? 2 * PAGE : PAGE,
		.write_pointer_address = ADDRESS(is_doubled ? &queue.fields->max_legacy_doorbell_dispatch_id_plus_1
		                                            : &queue.fields->write_dispatch_id),
		.read_pointer_address = ADDRESS(&queue.fields->read_dispatch_id),
		.gpu_id = client.gpu_id,
		.queue_type = KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
		.queue_percentage = KFD_MAX_QUEUE_PERCENTAGE,
	};
	if (client.generation >= 8)
		prepare_save_area(&queue.request);
	return queue;
}

int queue_create(struct queue *queue)
{
	int error = kfd(AMDKFD_IOC_CREATE_QUEUE, &queue->request);
	if (error)
		return error;
	size_t width = client.doorbell_type == 2 ? sizeof(uint64_t) : sizeof(uint32_t), span = 1024 * width;
	if (!client.doorbells)
		client.doorbells = mmap(NULL, span, PROT_READ | PROT_WRITE, MAP_SHARED, client.kfd,
		                        (off_t)(queue->request.doorbell_offset & ~(span - 1)));
	assert_ptr_not_equal(client.doorbells, MAP_FAILED);
	queue->doorbell = client.doorbells + queue->request.queue_id * width;
	return 0;
}

struct queue queue_open(void)
{
	struct queue queue = queue_prepare();
	assert_int_equal(queue_create(&queue), 0);
	return queue;
}

int queue_destroy(const struct queue *queue)
{
	return kfd(AMDKFD_IOC_DESTROY_QUEUE,
	           &(struct kfd_ioctl_destroy_queue_args){ .queue_id = queue->request.queue_id });
}

uint64_t queue_read_index(const struct queue *queue)
{
	return __atomic_load_n(&queue->fields->read_dispatch_id, __ATOMIC_SEQ_CST);
}

uint64_t queue_write(struct queue *queue, const void *packet)
{
	uint64_t index = queue->fields->write_dispatch_id;
	assert_eventually(index - queue_read_index(queue) < RING_PACKETS);
	uint32_t words[PACKET_DWORDS], *slot = &queue->ring[index % RING_PACKETS * PACKET_DWORDS];
	memcpy(words, packet, sizeof(words));
	memcpy(slot + 1, words + 1, sizeof(words) - sizeof(*words));
	__atomic_store_n(slot, words[0], __ATOMIC_SEQ_CST);
	queue->fields->write_dispatch_id = queue->fields->max_legacy_doorbell_dispatch_id_plus_1 = index + 1;
	return index;
}

void queue_ring(struct queue *queue, uint64_t index)
{
	uint32_t legacy = client.doorbell_type == 1 ? index + 1 : (index + 1) % (2 * RING_PACKETS) * PACKET_DWORDS;
	if (client.doorbell_type == 2)
		__atomic_store_n((uint64_t *)queue->doorbell, index, __ATOMIC_SEQ_CST);
	else
		__atomic_store_n((uint32_t *)queue->doorbell, legacy, __ATOMIC_SEQ_CST);
}

void queue_submit(struct queue *queue, const void *packet)
{
	queue_ring(queue, queue_write(queue, packet));
}

hsa_barrier_and_packet_t barrier_packet(const amd_signal_t *completion)
{
	return (hsa_barrier_and_packet_t){
		.header = HSA_PACKET_TYPE_BARRIER_AND | BARRIER_BIT | ACQUIRE(SYSTEM) | RELEASE(SYSTEM),
		.completion_signal = { ADDRESS(completion) },
	};
}

void queue_finish(struct queue *queue)
{
	const amd_signal_t *done = create_signal(1);
	hsa_barrier_and_packet_t barrier = barrier_packet(done);
	queue_submit(queue, &barrier);
	assert_eventually(signal_value(done) == 0);
}

void let_time_pass(void)
{
	sleep_ns(40 * NS_PER_MS);
}
