#include "runtime/loader/reader.h"

#include <errno.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define URI_PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_.~-"

static hsa_status_t check_creation(const hsa_code_object_reader_t *out)
{
	hsa_status_t status = require_runtime();
	return status != HSA_STATUS_SUCCESS || out ? status : fail_null("code_object_reader");
}

static hsa_status_t publish(struct reader *reader, struct source source, hsa_code_object_reader_t *out)
{
	reader->source = source;
	handle_publish(&reader->handle, HANDLE_READER);
	out->handle = handle_value(&reader->handle);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *code_object, size_t size,
                                                       hsa_code_object_reader_t *code_object_reader)
{
	hsa_status_t status = check_creation(code_object_reader);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (!code_object || !size)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the code object is empty");
	struct reader *reader = malloc(sizeof(*reader));
	if (!reader)
		return fail_no_memory("a code object reader");
	return publish(reader, (struct source){ code_object, size, NO_FILE, 0 }, code_object_reader);
}

static hsa_status_t find_file_size(hsa_file_t file, size_t *size)
{
	struct stat facts;
	if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
		return fail(HSA_STATUS_ERROR_INVALID_FILE, "descriptor %d is not an open regular file", file);
	*size = (size_t)facts.st_size;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t read_range(hsa_file_t file, size_t offset, size_t size, char *content)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(file, content + done, size - done, (off_t)(offset + done));
		if (got > 0)
			done += (size_t)got;
		else if (got == 0 || errno != EINTR)
			return fail(HSA_STATUS_ERROR_INVALID_FILE, "cannot read the code object: %s",
			            got ? strerror(errno) : "the file has shrunk");
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size(hsa_file_t file, size_t offset, size_t size,
                                                                        hsa_code_object_reader_t *code_object_reader)
{
	size_t file_size = 0;
	hsa_status_t status = check_creation(code_object_reader);
	if (status == HSA_STATUS_SUCCESS)
		status = find_file_size(file, &file_size);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (!size || offset > file_size || size > file_size - offset)
		return fail(HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
		            "a file of %zu bytes holds no code object of %zu at %zu", file_size, size, offset);

	struct reader *reader = malloc(sizeof(*reader) + size);
	if (!reader)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "out of memory for a code object of %zu bytes", size);
	status = read_range(file, offset, size, reader->file_content);
	if (status != HSA_STATUS_SUCCESS) {
		free(reader);
		return status;
	}
	return publish(reader, (struct source){ reader->file_content, size, file, offset }, code_object_reader);
}

hsa_status_t hsa_code_object_reader_create_from_file(hsa_file_t file, hsa_code_object_reader_t *code_object_reader)
{
	size_t size = 0;
	hsa_status_t status = check_creation(code_object_reader);
	if (status == HSA_STATUS_SUCCESS)
		status = find_file_size(file, &size);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	return hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size(file, 0, size,
	                                                                               code_object_reader);
}

void reader_destroy(struct reader *reader)
{
	handle_withdraw(&reader->handle);
	free(reader);
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader)
{
	hsa_status_t status;
	struct reader *reader = handle_find(code_object_reader.handle, HANDLE_READER, &status);
	if (reader)
		reader_destroy(reader);
	return status;
}

static bool find_path(hsa_file_t file, char path[PATH_MAX])
{
	char link[sizeof("/proc/self/fd/2147483647")];
	snprintf(link, sizeof(link), "/proc/self/fd/%d", file);
	ssize_t length = readlink(link, path, PATH_MAX - 1);
	path[MAX(length, 0)] = '\0';
	return length > 0;
}

char *source_uri(const struct source *source)
{
	char *uri = NULL;
	size_t length;
	FILE *text = open_memstream(&uri, &length);
	if (!text)
		return NULL;
	char path[PATH_MAX];
	if (source->file != NO_FILE && find_path(source->file, path)) {
		fputs("file://", text);
		for (const char *at = path; *at; at++)
			fprintf(text, strchr(URI_PLAIN_CHARACTERS, *at) ? "%c" : "%%%02X", (unsigned char)*at);
		fprintf(text, "#offset=%zu&size=%zu", source->file_offset, source->size);
	} else {
		fprintf(text, "memory://%d#offset=%p&size=%zu", getpid(), source->bytes, source->size);
	}
	fclose(text);
	return uri;
}
