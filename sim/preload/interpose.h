/* Standing in for functions of libc. */
#pragma once

#include <dlfcn.h>
#include <stdatomic.h>

#define EXPORT __attribute__((visibility("default")))
#define EXPORT_ALIAS(target) __attribute__((visibility("default"), alias(#target)))

/* The definition that ours hides: libc's, or a sanitizer's. */
#define NEXT(name)                                                                                                     \
	({                                                                                                             \
		static _Atomic(void *) found;                                                                          \
		if (!found)                                                                                            \
			found = dlsym(RTLD_NEXT, #name);                                                               \
		(__typeof__(&(name)))found;                                                                            \
	})
