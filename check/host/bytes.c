/* The C library's functions that move bytes, which no compiler instruments. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/host/thread.h"

static void note_move(uintptr_t caller, void *to, const void *from, size_t bytes)
{
	if (from)
		note_access(caller, from, bytes, OPERATION_READ, SITE_IN_BULK);
	if (to)
		note_access(caller, to, bytes, OPERATION_WRITE, 0);
}

// NOLINTBEGIN(bugprone-macro-parentheses)

/* With the forms of _FORTIFY_SOURCE and of newer clangs. */
#define DEFINE_MOVE(name, Source, from)                                                                                \
	EXPORTED void *name(void *to, Source source, size_t bytes)                                                     \
	{                                                                                                              \
		note_move(CALLER, to, from, bytes);                                                                    \
		return NEXT(name)(to, source, bytes);                                                                  \
	}                                                                                                              \
	EXPORTED void *__tsan_##name(void *to, Source source, size_t bytes)                                            \
	{                                                                                                              \
		note_move(CALLER, to, from, bytes);                                                                    \
		return NEXT(name)(to, source, bytes);                                                                  \
	}                                                                                                              \
	EXPORTED void *__##name##_chk(void *to, Source source, size_t bytes, size_t room)                              \
	{                                                                                                              \
		note_move(CALLER, to, from, bytes);                                                                    \
		return NEXT(__##name##_chk)(to, source, bytes, room);                                                  \
	}

DEFINE_MOVE(memcpy, const void *, source)
DEFINE_MOVE(memmove, const void *, source)
DEFINE_MOVE(memset, int, NULL)

// NOLINTEND(bugprone-macro-parentheses)

/* It may stop at the first difference, so only that much is sure to be read. */
static int compare(uintptr_t caller, const unsigned char *a, const unsigned char *b, size_t bytes)
{
	int result = NEXT(memcmp)(a, b, bytes);
	if (!checked_thread() || !host_is_seen)
		return result;
	size_t read = result ? 1 : bytes;
	while (read < bytes && a[read - 1] == b[read - 1])
		read++;
	note_move(caller, NULL, a, read);
	note_move(caller, NULL, b, read);
	return result;
}

EXPORTED int memcmp(const void *a, const void *b, size_t bytes)
{
	return compare(CALLER, a, b, bytes);
}

EXPORTED int bcmp(const void *a, const void *b, size_t bytes)
{
	return compare(CALLER, a, b, bytes);
}

EXPORTED char *strcpy(char *to, const char *from)
{
	size_t bytes = strlen(from) + 1;
	note_move(CALLER, to, from, bytes);
	return NEXT(memcpy)(to, from, bytes);
}

EXPORTED char *strncpy(char *to, const char *from, size_t bytes)
{
	note_move(CALLER, to, NULL, bytes);
	return NEXT(strncpy)(to, from, bytes);
}

int __vsnprintf_chk(char *to, size_t room, int flag, size_t object_bytes, const char *format, va_list arguments);

#define DEFINE_PRINT(name, parameters, room, call)                                                                     \
	EXPORTED int name parameters                                                                                   \
	{                                                                                                              \
		va_list arguments;                                                                                     \
		va_start(arguments, format);                                                                           \
		int length = call;                                                                                     \
		va_end(arguments);                                                                                     \
		note_move(CALLER, to, NULL, MIN((size_t)length + 1, room));                                            \
		return length;                                                                                         \
	}

DEFINE_PRINT(sprintf, (char *to, const char *format, ...), SIZE_MAX, vsprintf(to, format, arguments))
DEFINE_PRINT(snprintf, (char *to, size_t room, const char *format, ...), room, vsnprintf(to, room, format, arguments))
DEFINE_PRINT(__snprintf_chk, (char *to, size_t room, int flag, size_t object_bytes, const char *format, ...), room,
             __vsnprintf_chk(to, room, flag, object_bytes, format, arguments))

EXPORTED size_t fread(void *to, size_t size, size_t count, FILE *stream)
{
	size_t done = NEXT(fread)(to, size, count, stream);
	note_move(CALLER, to, NULL, done * size);
	return done;
}

EXPORTED size_t fwrite(const void *from, size_t size, size_t count, FILE *stream)
{
	note_move(CALLER, NULL, from, count * size);
	return NEXT(fwrite)(from, size, count, stream);
}
