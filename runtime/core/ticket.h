/* The 32 bytes with which another process finds a memory file: an hsa_amd_ipc_memory_t or hsa_amd_ipc_signal_t.
 * They name a descriptor of the exporter's, and so are good while it keeps that open. */
#pragma once

#include "runtime/core/backing.h"

enum ticket_subject {
	TICKET_MEMORY = 1,
	TICKET_SIGNAL
};

/* For a file from backing_create(), of which `bytes` are in use. */
MUST_CHECK hsa_status_t ticket_write(int fd, enum ticket_subject subject, size_t bytes, hsa_amd_ipc_memory_t *out);

struct ticket_file {
	int fd; /* the caller's to close */
	size_t bytes;
	enum memory_kind kind;
};

/* Opens nothing but the very file that the ticket was written for, and that only if it is this user's. */
MUST_CHECK hsa_status_t ticket_open(const hsa_amd_ipc_memory_t *handle, enum ticket_subject subject,
                                    struct ticket_file *file);
