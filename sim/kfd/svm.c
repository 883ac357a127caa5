#include "sim/kfd/svm.h"

#include <errno.h>
#include <stdlib.h>

#include "sim/kfd/buffers.h"

#define DEFAULT_GRANULARITY 9
#define LARGEST_GRANULARITY 0x3f

/* They do not overlap. */
struct svm_range {
	struct range_node span;
	uint32_t access; /* one of the three attribute types that set it */
	uint32_t flags, preferred_location, prefetch_location, granularity;
};

static struct svm_range default_range(const struct process *process)
{
	return (struct svm_range){
		.access = process->xnack ? KFD_IOCTL_SVM_ATTR_ACCESS : KFD_IOCTL_SVM_ATTR_NO_ACCESS,
		.flags = KFD_IOCTL_SVM_FLAG_HOST_ACCESS | KFD_IOCTL_SVM_FLAG_COHERENT,
		.preferred_location = KFD_IOCTL_SVM_LOCATION_UNDEFINED,
		.prefetch_location = KFD_IOCTL_SVM_LOCATION_UNDEFINED,
		.granularity = DEFAULT_GRANULARITY,
	};
}

/* Goes through those that overlap the bytes, from the highest down. */
static struct svm_range *next_range(const struct process *process, uint64_t address, uint64_t bytes,
                                    const struct svm_range *previous)
{
	struct range_node *node = next_overlap(&process->svm_ranges, address, bytes, previous ? &previous->span : NULL);
	return node ? container_of(node, struct svm_range, span) : NULL;
}

static struct svm_range *first_overlap(const struct process *process, uint64_t address, uint64_t bytes)
{
	return next_range(process, address, bytes, NULL);
}

bool svm_overlaps(const struct process *process, uint64_t address, uint64_t bytes)
{
	return first_overlap(process, address, bytes) != NULL;
}

static bool add_range(struct process *process, struct svm_range attributes, uint64_t start, uint64_t end)
{
	struct svm_range *range = malloc(sizeof(*range));
	if (range) {
		*range = attributes;
		range_insert(&process->svm_ranges, &range->span, start, end - 1);
	}
	return range != NULL;
}

static bool split_at(struct process *process, uint64_t address)
{
	struct svm_range *range = first_overlap(process, address, 1);
	if (!range || range->span.first == address)
		return true;
	if (!add_range(process, *range, range->span.first, address))
		return false;
	range_remove(&process->svm_ranges, &range->span);
	range_insert(&process->svm_ranges, &range->span, address, range->span.last);
	return true;
}

/* Afterwards, whole ranges cover exactly these addresses. */
static bool cover(struct process *process, uint64_t start, uint64_t end)
{
	if (!split_at(process, start) || !split_at(process, end))
		return false;
	while (start < end) {
		const struct svm_range *highest = first_overlap(process, start, end - start);
		uint64_t gap = highest ? highest->span.last + 1 : start;
		if (gap < end && !add_range(process, default_range(process), gap, end))
			return false;
		end = highest ? highest->span.first : start;
	}
	return true;
}

static void drop_translations(struct process *process, uint64_t address, uint64_t bytes)
{
	l2_evict(&process->gpu.memory.l2, (const uint8_t *)address, bytes);
	page_table_flush(&process->gpu.memory.table);
}

void svm_forget(struct process *process, uint64_t address, uint64_t bytes)
{
	page_table_flush(&process->gpu.memory.table);
	if (!svm_overlaps(process, address, bytes))
		return;
	drop_translations(process, address, bytes);
	split_at(process, address);
	split_at(process, address + bytes);
	for (struct svm_range *range; (range = first_overlap(process, address, bytes));) {
		range_remove(&process->svm_ranges, &range->span);
		free(range);
	}
	process->gpu.has_svm_ranges = process->svm_ranges.root != NULL;
}

static bool may_set(struct kfd_ioctl_svm_attribute attribute)
{
	bool names_memory = attribute.value == GPU_ID || attribute.value == KFD_IOCTL_SVM_LOCATION_SYSMEM;
	switch (attribute.type) {
	case KFD_IOCTL_SVM_ATTR_PREFERRED_LOC:
		return names_memory || attribute.value == KFD_IOCTL_SVM_LOCATION_UNDEFINED;
	case KFD_IOCTL_SVM_ATTR_PREFETCH_LOC:
		return names_memory;
	case KFD_IOCTL_SVM_ATTR_ACCESS:
	case KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE:
	case KFD_IOCTL_SVM_ATTR_NO_ACCESS:
		return kfd_has_gpu(attribute.value);
	default:
		return attribute.type <= KFD_IOCTL_SVM_ATTR_GRANULARITY;
	}
}

static void set_attribute(struct svm_range *range, struct kfd_ioctl_svm_attribute attribute)
{
	switch (attribute.type) {
	case KFD_IOCTL_SVM_ATTR_PREFERRED_LOC:
		range->preferred_location = attribute.value;
		break;
	case KFD_IOCTL_SVM_ATTR_PREFETCH_LOC:
		range->prefetch_location = attribute.value;
		break;
	case KFD_IOCTL_SVM_ATTR_SET_FLAGS:
		range->flags |= attribute.value;
		break;
	case KFD_IOCTL_SVM_ATTR_CLR_FLAGS:
		range->flags &= ~attribute.value;
		break;
	case KFD_IOCTL_SVM_ATTR_GRANULARITY:
		range->granularity = MIN(attribute.value, LARGEST_GRANULARITY);
		break;
	default:
		if (attribute.value == GPU_ID)
			range->access = attribute.type;
	}
}

static int set_attributes(struct process *process, const struct kfd_ioctl_svm_args *args)
{
	for (uint32_t i = 0; i < args->nattr; i++)
		if (!may_set(args->attrs[i]))
			return -EINVAL;
	if (!cover(process, args->start_addr, args->start_addr + args->size))
		return -ENOMEM;
	for (struct svm_range *range = NULL; (range = next_range(process, args->start_addr, args->size, range));)
		for (uint32_t i = 0; i < args->nattr; i++)
			set_attribute(range, args->attrs[i]);
	process->gpu.has_svm_ranges = true;
	drop_translations(process, args->start_addr, args->size);
	return 0;
}

/* What all ranges in the span have in common, and the flags that any of them has. */
static struct svm_range summarise(const struct process *process, uint64_t address, uint64_t bytes, uint32_t *any_flags)
{
	const struct svm_range *first = first_overlap(process, address, bytes);
	struct svm_range common = first ? *first : default_range(process);
	*any_flags = common.flags;
	for (const struct svm_range *range = first; range; range = next_range(process, address, bytes, range)) {
		if (range->access != common.access)
			common.access = KFD_IOCTL_SVM_ATTR_NO_ACCESS;
		if (range->preferred_location != common.preferred_location)
			common.preferred_location = KFD_IOCTL_SVM_LOCATION_UNDEFINED;
		if (range->prefetch_location != common.prefetch_location)
			common.prefetch_location = KFD_IOCTL_SVM_LOCATION_UNDEFINED;
		common.granularity = MIN(common.granularity, range->granularity);
		common.flags &= range->flags;
		*any_flags |= range->flags;
	}
	return common;
}

static int get_attributes(const struct process *process, struct kfd_ioctl_svm_args *args)
{
	uint32_t any_flags;
	struct svm_range common = summarise(process, args->start_addr, args->size, &any_flags);
	const uint32_t values[] = {
		[KFD_IOCTL_SVM_ATTR_PREFERRED_LOC] = common.preferred_location,
		[KFD_IOCTL_SVM_ATTR_PREFETCH_LOC] = common.prefetch_location,
		[KFD_IOCTL_SVM_ATTR_SET_FLAGS] = common.flags,
		[KFD_IOCTL_SVM_ATTR_CLR_FLAGS] = ~any_flags,
		[KFD_IOCTL_SVM_ATTR_GRANULARITY] = common.granularity,
	};
	for (struct kfd_ioctl_svm_attribute *attribute = args->attrs; attribute < args->attrs + args->nattr;
	     attribute++) {
		if (attribute->type == KFD_IOCTL_SVM_ATTR_ACCESS && attribute->value == GPU_ID)
			attribute->type = common.access;
		else if (attribute->type >= ARRAY_SIZE(values) || (attribute->type >= KFD_IOCTL_SVM_ATTR_ACCESS &&
		                                                   attribute->type <= KFD_IOCTL_SVM_ATTR_NO_ACCESS))
			return -EINVAL;
		else
			attribute->value = values[attribute->type];
	}
	return 0;
}

int svm_ioctl(struct process *process, struct kfd_ioctl_svm_args *args)
{
	if (session.settings.without[FEATURE_SVM])
		return -EPERM;
	if (!args->start_addr || !args->size || (args->start_addr | args->size) % PAGE_BYTES ||
	    args->op > KFD_IOCTL_SVM_OP_GET_ATTR)
		return -EINVAL;
	if (!host_range_exists(args->start_addr, args->size) ||
	    buffers_have_device_pages_at(process, args->start_addr, args->size))
		return -EFAULT;
	if (page_table_find(&process->gpu.memory.table, args->start_addr, args->size))
		return -EADDRINUSE;
	return args->op == KFD_IOCTL_SVM_OP_SET_ATTR ? set_attributes(process, args) : get_attributes(process, args);
}

int svm_set_xnack(struct process *process, struct kfd_ioctl_set_xnack_mode_args *args)
{
	if (session.settings.without[FEATURE_SVM])
		return -EPERM;
	if (args->xnack_enabled < 0) {
		args->xnack_enabled = process->xnack;
		return 0;
	}
	if (!list_empty(&process->gpu.queues))
		return -EBUSY;
	if (args->xnack_enabled && !session.settings.xnack)
		return -EPERM;
	process->xnack = args->xnack_enabled;
	page_table_flush(&process->gpu.memory.table);
	return 0;
}

bool svm_is_always_mapped(const struct process *process, uint64_t address, uint64_t bytes)
{
	for (uint64_t end = address + bytes; address < end;) {
		const struct svm_range *range = first_overlap(process, address, 1);
		if (!range || range->access == KFD_IOCTL_SVM_ATTR_NO_ACCESS ||
		    !(range->flags & KFD_IOCTL_SVM_FLAG_GPU_ALWAYS_MAPPED))
			return false;
		address = range->span.last + 1;
	}
	return true;
}

unsigned svm_resolve(void *context, uint64_t address)
{
	struct process *process = context;
	const unsigned readable = PAGE_BORROWED | PAGE_READABLE;
	const struct svm_range *range = first_overlap(process, address, 1);
	if (!range && session.driver->shared_node)
		return readable | PAGE_WRITABLE | PAGE_EXECUTABLE;
	if (address >= chip_address_limit(session.chip))
		return 0;
	process->gpu.counts.retry_faults +=
	        process->xnack && !(range && (range->flags & KFD_IOCTL_SVM_FLAG_GPU_ALWAYS_MAPPED));
	if (!range)
		return process->xnack && !buffers_have_device_pages_at(process, address, 1) ? readable | PAGE_WRITABLE
		                                                                            : 0;
	if (range->access == KFD_IOCTL_SVM_ATTR_NO_ACCESS)
		return 0;
	return readable | (range->flags & KFD_IOCTL_SVM_FLAG_GPU_RO ? 0 : PAGE_WRITABLE) |
	       (range->flags & KFD_IOCTL_SVM_FLAG_GPU_EXEC ? PAGE_EXECUTABLE : 0) |
	       (range->flags & KFD_IOCTL_SVM_FLAG_COHERENT ? 0 : PAGE_COARSE);
}
