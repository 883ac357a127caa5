#include "check/model/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "check/model/lock.h"
#include "check/model/party.h"
#include "util/table.h"

#define PHRASE_BYTES 400

static struct {
	char bytes[CHECK_MESSAGE_BYTES];
	size_t size;
} message;

bool report_is_new(const char *rule, uint32_t site, uint32_t other_site)
{
	static struct table reported;
	uint64_t key = (uint64_t)MIN(site, other_site) << SITE_BITS | MAX(site, other_site);
	key |= (uint64_t)(uint8_t)rule[0] << 2 * SITE_BITS | (uint64_t)(uint8_t)rule[1] << (2 * SITE_BITS + 8);
	if (table_find(&reported, key))
		return false;
	table_insert(&reported, NEW(struct table_link), key);
	return true;
}

static PRINTF_LIKE(1, 0) void append_list(const char *format, va_list arguments)
{
	size_t room = sizeof(message.bytes) - message.size;
	size_t wanted = vsnprintf(message.bytes + message.size, room, format, arguments);
	message.size += MIN(wanted, room - 1);
}

static PRINTF_LIKE(1, 2) void append(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	append_list(format, arguments);
	va_end(arguments);
}

static void begin_field(enum check_tag tag)
{
	append("%c%c", '\0', tag);
}

#define ADD_FIELD(tag, format)                                                                                         \
	do {                                                                                                           \
		va_list arguments;                                                                                     \
		va_start(arguments, format);                                                                           \
		begin_field(tag);                                                                                      \
		append_list(format, arguments);                                                                        \
		va_end(arguments);                                                                                     \
	} while (0)

void report_begin(enum check_tag severity, const char *rule, const char *format, ...)
{
	message.size = 0;
	append("%c%s", severity, rule);
	ADD_FIELD(TAG_SUMMARY, format);
}

static void add_place(uint32_t number)
{
	const struct site *site = &sites[number];
	begin_field(TAG_PLACE);
	append("%s", site->place ? site->place : "");
	for (unsigned i = 0; i < site->frame_count; i++)
		append(PLACE_ADDRESS "%" PRIxPTR PLACE_END_OF_FRAME, site->frames[i]);
}

void report_deed(enum check_tag tag, struct record record, const char *format, ...)
{
	ADD_FIELD(tag, format);
	append(" by %s", describe_agent(record));
	add_place(record.site);
}

void report_text(enum check_tag tag, uint32_t site, const char *format, ...)
{
	ADD_FIELD(tag, format);
	add_place(site);
}

void report_memory(const struct allocation *allocation, uintptr_t address)
{
	if (allocation)
		report_text(TAG_MEMORY, allocation->made, "at offset %td of %s, which has %zu bytes and was made here",
		            (ptrdiff_t)(address - allocation->start), allocation_kind_name(allocation),
		            allocation->bytes);
	else
		report_text(TAG_MEMORY, 0, "at %#" PRIxPTR ", in no allocation of OpenCL's", address);
}

static bool send_message(void)
{
	const char *name = getenv(CHECK_SOCKET_VARIABLE);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	if (!name || strlen(name) + 1 >= sizeof(address.sun_path))
		return false;
	socklen_t size = stpcpy(address.sun_path + 1, name) - (char *)&address;
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return false;
	bool sent = !TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, size)) &&
	            TEMP_FAILURE_RETRY(send(fd, message.bytes, message.size + 1, MSG_NOSIGNAL)) > 0;
	if (sent)
		TEMP_FAILURE_RETRY(recv(fd, &(char){ 0 }, 1, 0));
	close(fd);
	return sent;
}

void report_start(void)
{
	message.size = 0;
	append("%c", TAG_START);
	send_message();
}

void report_end(const char *cure)
{
	begin_field(TAG_CURE);
	append("%s", cure);
	int error = errno;
	/* The process may have outlived the command, or be out of descriptors. */
	if (!send_message())
		dprintf(STDERR_FILENO, "tandem check: %s [%s]: %s (the rest could not be sent)\n",
		        message.bytes[0] == TAG_ERROR ? "error" : "warning", message.bytes + 1,
		        strchr(message.bytes, '\0') + 2);
	errno = error;
}

const char *scope_name(enum scope scope)
{
	static const char *const names[] = { "memory_scope_work_item", "memory_scope_work_group", "memory_scope_device",
		                             "memory_scope_all_svm_devices" };
	return names[scope];
}

const char *describe_access(struct record record)
{
	static const char *const deeds[] = { [DEED_MAP] = "change of mapping", "free", "reservation", "commit" };
	static const char *const orders[] = { "relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst" };
	static char text[PHRASE_BYTES];
	const struct site *site = &sites[record.site];
	enum operation operation = site->code.operation;
	if (site->deed != DEED_ACCESS)
		return deeds[site->deed];
	if (operation == OPERATION_READ || operation == OPERATION_WRITE) {
		snprintf(text, sizeof(text), "%s%s", site->code.flags & SITE_VOLATILE ? "volatile " : "",
		         operation == OPERATION_READ ? "read" : "write");
		return text;
	}
	bool has_scope = is_in_kernel(record.agent);
	snprintf(text, sizeof(text), "%s (%s%s%s)",
	         operation == OPERATION_NONE    ? "fence"
	         : operation == OPERATION_LOAD  ? "atomic load"
	         : operation == OPERATION_STORE ? "atomic store"
	                                        : "atomic update",
	         orders[record.order], has_scope ? ", " : "",
	         !has_scope                ? ""
	         : record.is_for_sub_group ? "memory_scope_sub_group"
	                                   : scope_name(record.scope));
	return text;
}

static char *put_ids(char *text, const char *name, const uint64_t *ids, unsigned dimensions)
{
	text += sprintf(text, "%s ", name);
	for (unsigned d = 0; d < dimensions; d++)
		text += sprintf(text, "%c%" PRIu64, d ? ',' : '(', ids[d]);
	return stpcpy(text, ")");
}

static void describe_item(char *text, uint64_t agent, const struct role *role)
{
	uint64_t group = ((group_of(agent) - actor_of(agent)) >> AGENT_ITEM_BITS) - 1,
	         item = agent - group_of(agent) - 1;
	uint64_t group_ids[3], global_ids[3];
	for (unsigned d = 0; d < 3; d++) {
		uint64_t count = divide_up(role->grid_size[d], role->group_size[d]);
		group_ids[d] = group % count;
		group /= count;
		uint64_t first = group_ids[d] * role->group_size[d];
		uint64_t size = MIN(role->group_size[d], role->grid_size[d] - first);
		global_ids[d] = role->offset[d] + first + item % size;
		item /= size;
	}
	text = is_copier(agent) ? stpcpy(text, "an asynchronous copy")
	                        : put_ids(text, "work-item", global_ids, role->dimensions);
	text = put_ids(text, " of group", group_ids, role->dimensions);
	sprintf(text, " of kernel '%.200s'", role->kernel);
}

const char *describe_agent(struct record record)
{
	static char text[PHRASE_BYTES];
	const struct role *role = role_at(record.agent, record.time);
	const char *call = sites[record.site].call;
	if (!role)
		return is_in_kernel(record.agent) ? "a work-item of an earlier launch" : call ? call : "the host";
	if (is_in_kernel(record.agent))
		describe_item(text, record.agent, role);
	else if (!role->thread)
		snprintf(text, sizeof(text), "the command %s", sites[role->site].call);
	else if (host_is_seen)
		snprintf(text, sizeof(text), "host thread %u%s%s", role->thread, call ? " in " : "", call ? call : "");
	else
		snprintf(text, sizeof(text), "the host%s%s", call ? " in " : "", call ? call : "");
	return text;
}
