/* hsa_amd_ipc_memory_*. An allocation's first export moves it into a memory file of its own, at the same address. */
#include <unistd.h>

#include "runtime/core/runtime.h"
#include "runtime/core/ticket.h"
#include "runtime/svm/address_map.h"

/* ROCr rounds its allocations to pages, so programs give either size. */
static bool have_same_pages(size_t bytes, size_t other_bytes)
{
	return bytes && (bytes - 1) / getpagesize() == (other_bytes - 1) / getpagesize();
}

hsa_status_t hsa_amd_ipc_memory_create(void *address, size_t bytes, hsa_amd_ipc_memory_t *handle)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!handle)
		return fail_null("handle");
	struct memory_range range = address_describe(address);
	if (range.type != HSA_EXT_POINTER_TYPE_HSA || range.host != address || !have_same_pages(bytes, range.bytes))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "the %zu bytes at %p are not one whole allocation of this process", bytes, address);
	int fd = -1;
	hsa_status_t status = heap_export(address, &fd);
	return status ? status : ticket_write(fd, TICKET_MEMORY, range.bytes, handle);
}

hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t *handle, size_t bytes, uint32_t agent_count,
                                       const hsa_agent_t *agents, void **address)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!address)
		return fail_null("mapped_ptr");
	struct ticket_file file;
	hsa_status_t status;
	if ((status = agents_check(agents, agent_count)) || (status = ticket_open(handle, TICKET_MEMORY, &file)))
		return status;
	if (have_same_pages(bytes, file.bytes))
		status = heap_map_file(pool_for_import(file.kind), HSA_EXT_POINTER_TYPE_IPC, file.fd,
		                       MAX(bytes, file.bytes), address);
	else
		status = fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the shared allocation has %zu bytes, not %zu",
		              file.bytes, bytes);
	close(file.fd);
	return status;
}

hsa_status_t hsa_amd_ipc_memory_detach(void *address)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!heap_free_of_type(address, HSA_EXT_POINTER_TYPE_IPC))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%p is not the start of attached memory", address);
	return HSA_STATUS_SUCCESS;
}
