/* Where a kernel's access lands, and whether it may. The caller holds the lock. */
#include <errno.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "check/kernel/run.h"
#include "check/model/access.h"
#include "check/model/report.h"

static bool lies_in(const struct access *access, uintptr_t start, size_t bytes)
{
	return access->address - start <= bytes && access->bytes <= bytes - (access->address - start);
}

static bool check_within(const struct access *access, const char *kind, uintptr_t start, size_t bytes)
{
	if (likely(lies_in(access, start, bytes)))
		return true;
	char object[300];
	snprintf(object, sizeof(object), "%s '%.200s', which has %zu bytes%s", kind,
	         sites[access->record.site].origin_name, bytes, access->allocation ? " and was made here" : "");
	report_bounds(access, object, access->address - start);
	return false;
}

static void check_flags(const struct access *access, const struct argument *argument)
{
	enum operation operation = sites[access->record.site].code.operation;
	bool writes = operation != OPERATION_READ && operation != OPERATION_LOAD;
	bool reads = operation != OPERATION_WRITE && operation != OPERATION_STORE;
	if (likely(!(writes && argument->is_read_only) && !(reads && argument->is_write_only)) ||
	    !report_is_new("access-flags", access->record.site, 0))
		return;
	report_begin(TAG_ERROR, "access-flags", "a kernel %s",
	             argument->is_read_only ? "writes to a buffer that is CL_MEM_READ_ONLY"
	                                    : "reads from a buffer that is CL_MEM_WRITE_ONLY");
	report_deed(TAG_ACCESS, access->record, "%s of %zu bytes", describe_access(access->record), access->bytes);
	report_memory(access->allocation, access->address);
	report_end("Create the buffer with CL_MEM_READ_WRITE.");
}

static bool is_readable(uintptr_t address)
{
	char byte;
	return shadow_is_watched(address) ||
	       process_vm_readv(getpid(), &(struct iovec){ &byte, 1 }, 1, &(struct iovec){ (void *)address, 1 }, 1, 0) >
	               0 ||
	       errno != EFAULT;
}

static void report_unwritten_pointer(const struct access *access)
{
	if (!report_is_new("unwritten", access->record.site, 0))
		return;
	report_begin(TAG_ERROR, "unwritten", "a pointer is followed that nobody has written");
	report_deed(TAG_ACCESS, access->record, "%s of %zu bytes", describe_access(access->record), access->bytes);
	report_end("Write it first: memory does not start as zeros.");
}

/* A pointer that was loaded from memory, or passed to a function that is not inlined. */
static bool check_unknown(const struct item *item, struct access *access, uintptr_t origin)
{
	if (access->space == SPACE_LOCAL || group_holds(item->group, origin))
		return check_within(access, "local memory", (uintptr_t)item->group->memory, HOST_GROUP_SEGMENT_BYTES);
	if (is_poison_pointer(origin)) {
		report_unwritten_pointer(access);
		return false;
	}
	if (!(access->allocation = allocation_at(access->address)))
		access->allocation = allocation_at(origin);
	bool may_go_on = access->allocation && access->allocation->kind == MEMORY_HOST_POINTER;
	if (access->allocation && !may_go_on ? allocation_holds(access->allocation, access->address, access->bytes)
	                                     : access->address < UINT64_C(1) << 47 && is_readable(access->address) &&
	                                               is_readable(access->address + access->bytes - 1))
		return true;
	report_bounds(access, NULL, 0);
	return false;
}

static bool check_argument(const struct item *item, struct access *access, uintptr_t origin, unsigned index)
{
	const struct argument *argument = &item->group->run->launch->arguments[index];
	if (!origin)
		return check_within(access, "the null pointer", 0, 0);
	if (argument->kind == ARGUMENT_UNKNOWN)
		return check_unknown(item, access, origin);
	if (argument->kind == ARGUMENT_LOCAL)
		return check_within(access, "the local argument", origin, argument->bytes);
	access->allocation = argument->allocation;
	check_flags(access, argument);
	return check_within(access, "the argument", argument->start, argument->bytes);
}

bool locate(const struct item *item, struct access *access, uintptr_t origin)
{
	const struct check_site *site = &sites[access->record.site].code;
	access->space = group_holds(item->group, access->address) ? SPACE_LOCAL : SPACE_GLOBAL;
	bool is_inside;
	if (site->origin == ORIGIN_ARGUMENT)
		is_inside = check_argument(item, access, origin, site->argument);
	else if (site->origin == ORIGIN_UNKNOWN)
		is_inside = check_unknown(item, access, origin);
	else
		is_inside = check_within(access,
		                         site->origin == ORIGIN_MEMBER              ? "the member"
		                         : site->origin == ORIGIN_ROW               ? "a row of"
		                         : group_holds(item->group, origin)         ? "the local variable"
		                         : fiber_holds(item->fiber, (void *)origin) ? "the private variable"
		                                                                    : "the variable",
		                         origin, site->origin_bytes);
	access->is_cached = allocation_is_cached(access->allocation);
	return is_inside;
}
