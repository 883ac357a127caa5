#include "runtime/core/ticket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/sealed_file.h"

#define TICKET_MAGIC 0x6d646e54 /* "Tndm" */
#define TICKET_VERSION 1
#define PATH_BYTES 64

struct ticket {
	uint32_t magic;
	uint16_t version, subject;
	int32_t process, fd;
	uint64_t number; /* of the file, since the process and the descriptor may be others by now */
	uint64_t bytes;
};
_Static_assert(sizeof(struct ticket) == sizeof(hsa_amd_ipc_memory_t), "the application carries it");

hsa_status_t ticket_write(int fd, enum ticket_subject subject, size_t bytes, hsa_amd_ipc_memory_t *out)
{
	const struct ticket ticket = { TICKET_MAGIC, TICKET_VERSION, subject, getpid(), fd, backing_number(fd), bytes };
	if (!ticket.number)
		return fail(HSA_STATUS_ERROR, "sharing between processes needs /proc");
	memcpy(out, &ticket, sizeof(ticket));
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t fail_to_open(const struct ticket *ticket, int error)
{
	if (error == EMFILE || error == ENFILE || error == ENOMEM)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot open what process %d shares: %s",
		            ticket->process, strerror(error));
	if (error == ENOENT)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "the handle is stale: process %d has ended, or has freed what it shared", ticket->process);
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
	            "the handle is of process %d, which is another user's or keeps its files private", ticket->process);
}

/* Returns 0 or an errno. O_PATH only holds the file, so a wrong descriptor's device or pipe never learns of it. */
static int open_file(const struct ticket *ticket, int *fd)
{
	char path[PATH_BYTES];
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", ticket->process, ticket->fd);
	int held = open(path, O_PATH | O_CLOEXEC);
	if (held < 0)
		return errno;
	struct stat file;
	int error = 0;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", held);
	if (fstat(held, &file) || !S_ISREG(file.st_mode) || backing_number(held) != ticket->number)
		error = ENOENT;
	else if (file.st_uid != geteuid())
		error = EACCES;
	else if ((*fd = descriptor_above_standard(open(path, O_RDWR | O_CLOEXEC))) < 0)
		error = errno;
	close(held);
	return error;
}

hsa_status_t ticket_open(const hsa_amd_ipc_memory_t *handle, enum ticket_subject subject, struct ticket_file *file)
{
	struct ticket ticket;
	if (!handle)
		return fail_null("handle");
	memcpy(&ticket, handle, sizeof(ticket));
	if (ticket.magic != TICKET_MAGIC || ticket.version != TICKET_VERSION || ticket.subject != subject ||
	    !ticket.number)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "the handle is not one that this version of Tandem made for %s",
		            subject == TICKET_MEMORY ? "memory" : "a signal");
	int error = open_file(&ticket, &file->fd);
	if (error)
		return fail_to_open(&ticket, error);
	struct backing_facts facts;
	if (backing_examine(file->fd, &facts) || !facts.is_sealed || !ticket.bytes || ticket.bytes > facts.bytes ||
	    facts.bytes % getpagesize()) {
		close(file->fd);
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the handle is damaged: it does not fit its memory");
	}
	file->bytes = ticket.bytes;
	file->kind = facts.kind;
	return HSA_STATUS_SUCCESS;
}
