#include "runtime/loader/host_libraries.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <string.h>

#include "util/log.h"

#define VECTOR_FUNCTION_PREFIX "_ZGV"

static struct library {
	const char *file;
	bool vector; /* its functions have VECTOR_FUNCTION_PREFIX */
	void *handle;
} libraries[] = {
	{ .file = LIBC_SO },
	{ .file = LIBM_SO },
	{ .file = LIBGCC_S_SO },
	{ .file = LIBMVEC_SO, .vector = true },
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *find_in(struct library *library, const char *name)
{
	if (!library->handle)
		library->handle = dlopen(library->file, RTLD_LAZY | RTLD_LOCAL);
	void *function = library->handle ? dlsym(library->handle, name) : NULL;
	if (!function)
		log_debug("%s", dlerror());
	return function;
}

bool host_libraries_find(const char *name, uint64_t *address)
{
	bool vector = strncmp(name, VECTOR_FUNCTION_PREFIX, strlen(VECTOR_FUNCTION_PREFIX)) == 0;
	void *function = NULL;
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < ARRAY_SIZE(libraries) && !function; i++)
		if (libraries[i].vector == vector)
			function = find_in(&libraries[i], name);
	pthread_mutex_unlock(&lock);
	*address = (uintptr_t)function;
	return function;
}

void host_libraries_close(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++) {
		if (libraries[i].handle)
			dlclose(libraries[i].handle);
		libraries[i].handle = NULL;
	}
}
