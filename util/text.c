#include "util/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

char *text_as_utf8(const char *bytes)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-8");
	if (converter == (iconv_t)-1)
		return NULL;
	size_t left = strlen(bytes), room = left * strlen(TEXT_REPLACEMENT);
	char *text = calloc(room + 1, 1), *in = (char *)bytes, *out = text;
	for (; text && iconv(converter, &in, &left, &out, &room) == (size_t)-1; in++, left--) {
		out = stpcpy(out, TEXT_REPLACEMENT);
		room -= strlen(TEXT_REPLACEMENT);
	}
	iconv_close(converter);
	return text;
}
