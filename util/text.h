/* Names and messages may hold any bytes, but JSON and XML hold only Unicode. */
#pragma once

#include <stddef.h>

#define TEXT_REPLACEMENT "\xef\xbf\xbd" /* U+FFFD */

/* A copy in which each byte that is not UTF-8 has become U+FFFD. The caller frees it. NULL if memory ran out. */
char *text_as_utf8(const char *bytes);

/* The bytes of the byte order mark that an editor has put in front, or 0. */
size_t text_mark_bytes(const char *text);
