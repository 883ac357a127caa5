/* A message is a run of 64-bit numbers and of fields. A field is its size, its bytes and a NUL. */
#include "compiler/shared/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *start_writing(struct blob *message)
{
	*message = (struct blob){ 0 };
	return open_memstream((char **)&message->data, &message->size);
}

static bool finish_writing(FILE *stream, struct blob *message)
{
	bool failed = ferror(stream);
	if (!fclose(stream) && !failed)
		return true;
	free(message->data);
	*message = (struct blob){ 0 };
	return false;
}

static void write_number(FILE *stream, uint64_t number)
{
	fwrite(&number, sizeof(number), 1, stream);
}

static void write_field(FILE *stream, struct blob field)
{
	write_number(stream, field.size);
	if (field.size)
		fwrite(field.data, field.size, 1, stream);
	fputc('\0', stream);
}

static void write_text(FILE *stream, const char *text)
{
	write_field(stream, (struct blob){ (void *)text, text ? strlen(text) : 0 });
}

/* After a failure, every read gives zero or an empty field. */
struct reader {
	struct blob rest;
	bool failed;
};

static void *take(struct reader *reader, size_t size)
{
	if (reader->failed || size > reader->rest.size) {
		reader->failed = true;
		return NULL;
	}
	char *taken = reader->rest.data;
	reader->rest = (struct blob){ taken + size, reader->rest.size - size };
	return taken;
}

static uint64_t read_number(struct reader *reader)
{
	uint64_t number = 0;
	const void *bytes = take(reader, sizeof(number));
	if (bytes)
		memcpy(&number, bytes, sizeof(number));
	return number;
}

static struct blob read_field(struct reader *reader)
{
	size_t size = read_number(reader);
	void *data = take(reader, size);
	const char *terminator = take(reader, 1);
	if (terminator && !*terminator)
		return (struct blob){ data, size };
	reader->failed = true;
	return (struct blob){ "", 0 };
}

static const char *read_text(struct reader *reader)
{
	return read_field(reader).data;
}

/* Reads the length of an array, and allocates it. */
static void *read_array(struct reader *reader, size_t element_bytes, size_t *count)
{
	*count = read_number(reader);
	void *array = *count <= reader->rest.size ? calloc(*count + 1, element_bytes) : NULL;
	if (!array) {
		*count = 0;
		reader->failed = true;
	}
	return array;
}

bool request_encode(const struct compile_request *request, struct blob *message)
{
	FILE *stream = start_writing(message);
	if (!stream)
		return false;
	write_number(stream, request->step);
	write_text(stream, request->target);
	write_text(stream, request->options);
	write_number(stream, request->source_kind);
	write_field(stream, request->source);
	write_text(stream, request->source_name);
	write_number(stream, request->header_count);
	for (size_t i = 0; i < request->header_count; i++) {
		write_text(stream, request->headers[i].name);
		write_field(stream, request->headers[i].text);
	}
	write_number(stream, request->input_count);
	for (size_t i = 0; i < request->input_count; i++)
		write_field(stream, request->inputs[i]);
	return finish_writing(stream, message);
}

bool request_decode(struct blob message, struct compile_request *request)
{
	struct reader reader = { .rest = message };
	request->step = (enum compile_step)read_number(&reader);
	request->target = read_text(&reader);
	request->options = read_text(&reader);
	request->source_kind = (enum source_kind)read_number(&reader);
	request->source = read_field(&reader);
	request->source_name = read_text(&reader);

	struct compile_header *headers = read_array(&reader, sizeof(*headers), &request->header_count);
	for (size_t i = 0; i < request->header_count; i++) {
		headers[i].name = read_text(&reader);
		headers[i].text = read_field(&reader);
	}
	request->headers = headers;

	struct blob *inputs = read_array(&reader, sizeof(*inputs), &request->input_count);
	for (size_t i = 0; i < request->input_count; i++)
		inputs[i] = read_field(&reader);
	request->inputs = inputs;
	return !reader.failed;
}

bool reply_encode(const struct compile_reply *reply, struct blob *message)
{
	FILE *stream = start_writing(message);
	if (!stream)
		return false;
	write_number(stream, reply->status);
	write_field(stream, reply->output);
	write_number(stream, reply->cacheable);
	write_number(stream, reply->dependency_count);
	for (size_t i = 0; i < reply->dependency_count; i++) {
		write_text(stream, reply->dependencies[i].path);
		write_number(stream, reply->dependencies[i].stamp);
	}
	return finish_writing(stream, message);
}

bool reply_decode(struct blob message, struct compile_reply *reply)
{
	struct reader reader = { .rest = message };
	reply->status = (enum compile_status)read_number(&reader);
	reply->output = read_field(&reader);
	reply->cacheable = read_number(&reader);
	reply->dependencies = read_array(&reader, sizeof(*reply->dependencies), &reply->dependency_count);
	for (size_t i = 0; i < reply->dependency_count; i++) {
		reply->dependencies[i].path = read_text(&reader);
		reply->dependencies[i].stamp = read_number(&reader);
	}
	return !reader.failed;
}
