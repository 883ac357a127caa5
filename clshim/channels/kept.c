#include "clshim/channels/kept.h"

#include <fcntl.h>
#include <hsa/hsa_ext_amd.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <tandem/hsa_ext.h>
#include <unistd.h>

#include "clshim/channels/peers.h"
#include "util/sealed_file.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table all_kept;
static _Atomic size_t kept_count; /* relaxed: the application orders a channel's making before its launches */

static void finalize_kept(struct object *object)
{
	struct kept *kept = (struct kept *)object;
	pthread_mutex_destroy(&kept->memory_lock);
	pthread_mutex_destroy(&kept->descriptor_lock);
}

static struct object_class kept_class = OBJECT_CLASS(struct kept, "channel", CL_INVALID_VALUE, finalize_kept);

static struct kept *kept_of(tandem_keeper_ *keeper)
{
	return container_of(keeper, struct kept, keeper);
}

static tandem_gate_ gate_of(const struct kept *kept, tandem_side side)
{
	return kept->is_channel ? tandem_channel_gate_((tandem_channel *)kept->control, side)
	                        : tandem_gate_of_(tandem_flag_gate_((tandem_flag *)kept->control), side);
}

static void ring(tandem_keeper_ *keeper, uint32_t side)
{
	struct kept *kept = kept_of(keeper);
	pthread_mutex_lock(&kept->descriptor_lock);
	int descriptor = atomic_load(&kept->bells[side].descriptor);
	if (descriptor >= 0)
		eventfd_write(descriptor, 1);
	peers_ring(kept, side);
	pthread_mutex_unlock(&kept->descriptor_lock);
}

static bool clear(tandem_keeper_ *keeper, uint32_t side)
{
	int descriptor = atomic_load(&kept_of(keeper)->bells[side].descriptor);
	eventfd_t rings;
	if (descriptor >= 0)
		eventfd_read(descriptor, &rings);
	return descriptor >= 0;
}

/* It starts out readable, since only a call that has timed out asks for a wake-up. */
static int open_descriptor(tandem_keeper_ *keeper, uint32_t side)
{
	struct kept *kept = kept_of(keeper);
	pthread_mutex_lock(&kept->descriptor_lock);
	int descriptor = atomic_load(&kept->bells[side].descriptor);
	if (descriptor < 0)
		atomic_store(&kept->bells[side].descriptor, descriptor = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK));
	pthread_mutex_unlock(&kept->descriptor_lock);
	return descriptor;
}

static int export_side(tandem_keeper_ *keeper, uint32_t side, const void *ticket, size_t bytes)
{
	struct kept *kept = kept_of(keeper);
	return kept->file < 0 ? tandem_refuse_(ENOTSUP) : peers_invite(kept, side, ticket, bytes);
}

/* A handler cannot be taken back, so it ends itself at the first ring after the channel is gone. */
static bool pass_on_ring(hsa_signal_value_t value, void *argument)
{
	(void)value;
	struct bell *bell = argument;
	struct kept *kept = bell->kept;
	/* Acquire, paired with each add that this undoes. */
	hsa_signal_exchange_scacq_screl(bell->signal, 0);
	pthread_mutex_lock(&kept->memory_lock);
	bool lives = kept->control;
	if (lives)
		tandem_wake_(gate_of(kept, bell->side), TANDEM_ASLEEP_ | TANDEM_ARMED_);
	pthread_mutex_unlock(&kept->memory_lock);
	if (!lives) {
		hsa_signal_destroy(bell->signal);
		object_drop(kept);
	}
	return lives;
}

static cl_int hang_bell(struct bell *bell)
{
	hsa_signal_t signal;
	TRY(check_hsa(hsa_signal_create(0, 0, NULL, &signal), CL_OUT_OF_RESOURCES));
	bell->signal = signal;
	cl_int error = check_hsa(hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_NE, 0, pass_on_ring, bell),
	                         CL_OUT_OF_RESOURCES);
	if (error == CL_SUCCESS) {
		object_hold(bell->kept);
	} else {
		hsa_signal_destroy(signal);
		bell->signal.handle = 0;
	}
	return error;
}

/* Also for one that is half made. */
static void dismantle(struct kept *kept)
{
	pthread_mutex_lock(&kept->memory_lock);
	kept->control = NULL;
	for (struct bell *bell = kept->bells; bell < kept->bells + ARRAY_SIZE(kept->bells); bell++)
		if (bell->signal.handle) /* under the lock, since its handler may now destroy it */
			hsa_signal_add_screlease(bell->signal, 1);
	pthread_mutex_unlock(&kept->memory_lock);

	pthread_mutex_lock(&kept->descriptor_lock);
	for (struct bell *bell = kept->bells; bell < kept->bells + ARRAY_SIZE(kept->bells); bell++) {
		int descriptor = atomic_exchange(&bell->descriptor, -1);
		if (descriptor >= 0)
			close(descriptor);
	}
	peers_dismiss(kept);
	pthread_mutex_unlock(&kept->descriptor_lock);
	if (kept->file >= 0)
		close(kept->file);
	shared_memory_free(kept->body);
	object_drop(kept);
}

static void end_lease(struct object *object)
{
	const struct lease *lease = (struct lease *)object;
	struct kept *kept = lease->kept;
	if (!kept)
		return;
	void *memory = kept->control;
	pthread_mutex_lock(&lock);
	table_remove(&all_kept, &kept->link);
	atomic_store_explicit(&kept_count, all_kept.count, memory_order_relaxed);
	pthread_mutex_unlock(&lock);
	dismantle(kept);
	svm_table_free(&lease->context->svm, memory);
	object_drop(lease->context);
}

static struct object_class lease_class = OBJECT_CLASS(struct lease, "channel", CL_INVALID_VALUE, end_lease);

static void release(tandem_keeper_ *keeper)
{
	if (check_not_forked() == CL_SUCCESS) /* a child has none of the threads, and may share the signals */
		object_drop(kept_of(keeper)->lease);
}

/* A file of its own shows a peer nothing else, and the seals keep the peer from cutting it short under us. */
static cl_int make_body(struct kept *kept, size_t bytes)
{
	if (bytes > shared_memory_max_allocation_bytes())
		return refuse(CL_INVALID_VALUE, "a channel of %zu bytes is larger than the %lu that can be allocated",
		              bytes, shared_memory_max_allocation_bytes());
	bytes = align_up(bytes, getpagesize());
	kept->file = sealed_file_create("tandem-channel", bytes);
	if (kept->file < 0)
		return refuse(CL_OUT_OF_RESOURCES, "cannot make a channel's memory file: %s", strerror(-kept->file));
	void *body;
	TRY(check_hsa(tandem_memory_map_file(kept->file, bytes, &body), CL_MEM_OBJECT_ALLOCATION_FAILURE));
	kept->body = body;
	return CL_SUCCESS;
}

static cl_int equip(struct kept *kept, tandem_keeping_ *keeping)
{
	if (!(kept->lease = object_create(&lease_class)))
		return out_of_host_memory();
	if (keeping->file_bytes)
		TRY(make_body(kept, keeping->file_bytes));
	for (size_t side = 0; side < ARRAY_SIZE(kept->bells); side++) {
		TRY(hang_bell(&kept->bells[side]));
		keeping->signals[side] = kept->bells[side].signal.handle;
	}
	keeping->keeper = &kept->keeper;
	keeping->body = kept->body;
	return CL_SUCCESS;
}

cl_int clKeepChannelTANDEM(cl_context context, tandem_keeping_ *keeping)
{
	ENTER();
	TRY(check_context(context));
	if (keeping->version != TANDEM_CHANNEL_VERSION) {
		context_report_failure(context, "the program has another version of tandem/channel.h; rebuild it");
		return CL_INVALID_OPERATION;
	}
	struct kept *kept = object_create(&kept_class);
	if (!kept)
		return out_of_host_memory();
	kept->keeper = (tandem_keeper_){ .ring = ring,
		                         .clear = clear,
		                         .descriptor = open_descriptor,
		                         .export_side = export_side,
		                         .release = release };
	kept->is_channel = keeping->is_channel;
	kept->control = keeping->control;
	kept->file = -1;
	pthread_mutex_init(&kept->memory_lock, NULL);
	pthread_mutex_init(&kept->descriptor_lock, NULL);
	list_init(&kept->peers);
	for (tandem_side side = TANDEM_SENDERS; side <= TANDEM_RECEIVERS; side++)
		kept->bells[side] = (struct bell){ .kept = kept, .side = side, .descriptor = -1 };
	cl_int error = equip(kept, keeping);
	if (error != CL_SUCCESS) {
		object_drop(kept->lease);
		dismantle(kept);
		return error;
	}
	kept->lease->kept = kept;
	kept->lease->context = object_hold(context);
	pthread_mutex_lock(&lock);
	table_insert(&all_kept, &kept->link, (uintptr_t)kept->control);
	atomic_store_explicit(&kept_count, all_kept.count, memory_order_relaxed);
	pthread_mutex_unlock(&lock);
	return CL_SUCCESS;
}

bool channels_exist(void)
{
	return atomic_load_explicit(&kept_count, memory_order_relaxed);
}

struct lease *channel_lease_at(const void *address, uint32_t *generation)
{
	if (!channels_exist())
		return NULL;
	pthread_mutex_lock(&lock);
	struct table_link *link = table_find(&all_kept, (uintptr_t)address);
	struct lease *lease = link ? container_of(link, struct kept, link)->lease : NULL;
	if (lease)
		*generation = atomic_load_explicit(&lease->object.generation, memory_order_relaxed);
	pthread_mutex_unlock(&lock);
	return lease;
}

void kept_fail(struct kept *kept, uint32_t cause)
{
	pthread_mutex_lock(&kept->memory_lock);
	/* Every launch behind a failed one fails too, and need not pay for it again. */
	uint32_t bits = cause | (kept->is_channel ? TANDEM_HOLES_BIT_ : 0);
	bool is_news = kept->control && (tandem_load_(&kept->control->state, TANDEM_RELAXED_) & bits) != bits;
	if (is_news && kept->is_channel)
		tandem_fail_((tandem_channel *)kept->control, cause);
	else if (is_news)
		tandem_end_(gate_of(kept, TANDEM_RECEIVERS), cause);
	pthread_mutex_unlock(&kept->memory_lock);
}

void kept_count_departure(struct kept *kept, tandem_side side)
{
	pthread_mutex_lock(&kept->memory_lock);
	if (kept->control)
		tandem_count_departure_((tandem_channel *)kept->control, side);
	pthread_mutex_unlock(&kept->memory_lock);
}

void channels_fail_among(const void *words, size_t bytes)
{
	for (size_t offset = 0; offset + sizeof(uint64_t) <= bytes; offset += sizeof(uint64_t)) {
		uint64_t address;
		memcpy(&address, (const char *)words + offset, sizeof(address));
		pthread_mutex_lock(&lock);
		struct table_link *link = table_find(&all_kept, address);
		struct kept *kept = link ? object_hold(container_of(link, struct kept, link)) : NULL;
		pthread_mutex_unlock(&lock);
		if (kept)
			kept_fail(kept, TANDEM_FAILED_BIT_ | TANDEM_RECEIVER_GONE_BIT_);
		object_drop(kept);
	}
}
