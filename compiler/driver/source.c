#include "compiler/driver/source.h"

#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/text.h"
#include "compiler/shared/binary.h"

#define UTF16_LITTLE_ENDIAN_MARK "\xff\xfe"
#define UTF16_BIG_ENDIAN_MARK "\xfe\xff"
#define DOS_END_OF_FILE '\x1a'

/* Text that is not valid stays as it is, and clang reports it. */
static struct blob from_utf16(struct blob text)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return text;
	size_t capacity = 2 * text.size, in_left = text.size, out_left = capacity;
	char *converted = must_have(malloc(capacity));
	char *in = text.data, *out = converted;
	bool valid = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
	iconv_close(converter);
	return valid ? (struct blob){ converted, capacity - out_left } : text;
}

/* Source that was joined from several files has a mark at the start of each. */
static struct blob without_marks(struct blob text)
{
	const size_t mark_bytes = strlen(UTF8_BYTE_ORDER_MARK);
	char *plain = must_have(malloc(text.size + 1)), *out = plain;
	const char *in = text.data, *end = in + text.size;
	for (const char *mark; (mark = memmem(in, end - in, UTF8_BYTE_ORDER_MARK, mark_bytes)); in = mark + mark_bytes)
		out = mempcpy(out, in, mark - in);
	out = mempcpy(out, in, end - in);
	return (struct blob){ plain, out - plain };
}

struct blob source_normalize(struct blob text)
{
	if (blob_starts_with(text, UTF16_LITTLE_ENDIAN_MARK) || blob_starts_with(text, UTF16_BIG_ENDIAN_MARK))
		text = from_utf16(text);
	text = without_marks(text);
	const char *bytes = text.data;
	while (text.size && (bytes[text.size - 1] == '\0' || bytes[text.size - 1] == DOS_END_OF_FILE))
		text.size--;
	return text;
}

struct blob source_named(struct blob text, const char *name)
{
	struct blob named;
	FILE *stream = must_have(open_memstream((char **)&named.data, &named.size));
	fputs("#line 1 \"", stream);
	for (const char *letter = name; *letter; letter++)
		fprintf(stream, strchr("\"\\\n\r?", *letter) ? "\\%03o" : "%c", *letter);
	fputs("\"\n", stream);
	text = source_normalize(text);
	fwrite(text.data, 1, text.size, stream);
	must_have(fclose(stream) ? NULL : named.data);
	return named;
}
