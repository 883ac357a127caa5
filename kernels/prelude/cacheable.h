/* These names make a program depend on the time of day or on files that are absent, which the cache cannot check. A
 * program is first compiled with this header, so that clang reports any use of them, however it was spelled. Such a
 * program is compiled again without it, and not kept. */
#pragma clang system_header

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything" /* even under -Wsystem-headers */
#pragma GCC poison __DATE__ __TIME__ __TIMESTAMP__ __has_include __has_include_next __has_embed
#pragma clang diagnostic pop
