#include "util/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* glibc's iconv takes numbers above U+10FFFF for characters, so their first byte becomes one that it refuses. */
static void spoil_beyond_unicode(char *bytes)
{
	for (unsigned char *at = (unsigned char *)bytes; *at; at++)
		if (at[0] > 0xf4 || (at[0] == 0xf4 && at[1] > 0x8f))
			*at = 0xff;
}

static char *replace_invalid(char *bytes)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-8");
	if (converter == (iconv_t)-1)
		return NULL;
	size_t left = strlen(bytes), room = left * strlen(TEXT_REPLACEMENT);
	char *text = calloc(room + 1, 1), *in = bytes, *out = text;
	for (; text && iconv(converter, &in, &left, &out, &room) == (size_t)-1; in++, left--) {
		out = stpcpy(out, TEXT_REPLACEMENT);
		room -= strlen(TEXT_REPLACEMENT);
	}
	iconv_close(converter);
	return text;
}

char *text_as_utf8(const char *bytes)
{
	char *copy = strdup(bytes);
	if (!copy)
		return NULL;
	spoil_beyond_unicode(copy);
	char *text = replace_invalid(copy);
	free(copy);
	return text;
}

size_t text_mark_bytes(const char *text)
{
	static const char mark[] = "\xef\xbb\xbf";
	return strncmp(text, mark, strlen(mark)) ? 0 : strlen(mark);
}
