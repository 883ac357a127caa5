#include "compiler/driver/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/ucnv.h>

#include "compiler/ir/text.h"

#define DOS_END_OF_FILE '\x1a'
#define UTF8_BYTES_PER_BYTE 3 /* at most */

/* Clang reads UTF-8 itself, and takes other bytes in comments and literals as they are. */
static bool convert_to_utf8(struct blob *text, const char *name)
{
	UErrorCode error = U_ZERO_ERROR;
	int32_t size = (int32_t)text->size, capacity = UTF8_BYTES_PER_BYTE * size;
	const char *encoding = ucnv_detectUnicodeSignature(text->data, size, NULL, &error);
	if (!encoding || !strcmp(encoding, "UTF-8"))
		return true;
	char *utf8 = must_have(malloc(capacity));
	UConverter *converter = ucnv_open(encoding, &error);
	ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &error);
	*text = (struct blob){ utf8,
		               ucnv_toAlgorithmic(UCNV_UTF8, converter, utf8, capacity, text->data, size, &error) };
	ucnv_close(converter);
	if (U_SUCCESS(error) && text->size > strlen(UTF8_BYTE_ORDER_MARK))
		return true;
	return report_error("%s has the byte-order mark of %s, but is cut short or not valid in that encoding", name,
	                    encoding);
}

static bool starts_with(const char *at, const char *end, const char *prefix)
{
	return (size_t)(end - at) >= strlen(prefix) && !memcmp(at, prefix, strlen(prefix));
}

/* The end of the literal that starts at `at`. One that is never closed, as by the apostrophe in an #error, ends with
 * its line. */
static const char *after_literal(const char *at, const char *end)
{
	char quote = *at++;
	for (; at < end && *at != quote && *at != '\n' && *at != '\r'; at++)
		if (*at == '\\')
			at += starts_with(at, end, "\\\r\n") ? 2 : at + 1 < end;
	return at + (at < end);
}

/* Source that was joined from several files has a mark at the start of each. In a literal, one is the user's data. */
static struct blob without_marks(struct blob text)
{
	if (!memmem(text.data, text.size, UTF8_BYTE_ORDER_MARK, strlen(UTF8_BYTE_ORDER_MARK)))
		return text;
	char *plain = must_have(malloc(text.size)), *out = plain;
	bool in_block_comment = false, in_line_comment = false;
	for (const char *at = text.data, *end = at + text.size, *next; at < end; at = next) {
		next = at + 1;
		if (starts_with(at, end, UTF8_BYTE_ORDER_MARK)) {
			next = at + strlen(UTF8_BYTE_ORDER_MARK);
			continue;
		}
		if (in_line_comment) {
			in_line_comment = *at != '\n' && *at != '\r';
		} else if (starts_with(at, end, in_block_comment ? "*/" : "/*")) {
			in_block_comment = !in_block_comment;
			next++;
		} else if (!in_block_comment) {
			in_line_comment = starts_with(at, end, "//");
			next = *at == '"' || *at == '\'' ? after_literal(at, end) : next;
		}
		out = mempcpy(out, at, next - at);
	}
	return (struct blob){ plain, out - plain };
}

bool source_decode(struct blob saved, const char *name, struct blob *text)
{
	if (saved.size > INT32_MAX / UTF8_BYTES_PER_BYTE)
		return report_error("%s is too large: it has %zu bytes", name, saved.size);
	if (!convert_to_utf8(&saved, name))
		return false;
	*text = without_marks(saved);
	const char *bytes = text->data;
	while (text->size && (bytes[text->size - 1] == '\0' || bytes[text->size - 1] == DOS_END_OF_FILE))
		text->size--;
	if (memchr(bytes, '\0', text->size))
		return report_error("%s holds NUL bytes: it is not text, or it is UTF-16 without a byte-order mark; "
		                    "save it as UTF-8",
		                    name);
	return true;
}

struct blob source_named(struct blob text, const char *name)
{
	struct blob named;
	FILE *stream = must_have(open_memstream((char **)&named.data, &named.size));
	fputs("#line 1 \"", stream);
	for (const char *letter = name; *letter; letter++)
		fprintf(stream, strchr("\"\\\n\r?", *letter) ? "\\%03o" : "%c", *letter);
	fputs("\"\n", stream);
	fwrite(text.data, 1, text.size, stream);
	must_have(fclose(stream) ? NULL : named.data);
	return named;
}
