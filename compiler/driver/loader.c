#include <dlfcn.h>

#include "compiler/driver/build.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/limits.h"
#include "util/prefix.h"

const struct backend_ops *load_backend(void)
{
	static const struct backend_ops *loaded;
	if (loaded)
		return loaded;
	const char *path = text_prefix_path(PREFIX_BACKEND);
	void *library = dlopen(path, RTLD_LAZY);
	if (!library || !(loaded = dlsym(library, "backend_ops")))
		give_up("cannot load the compiler's back end: %s", dlerror());
	depend_on_file(path);
	depend_on_file(text_prefix_path_or(PREFIX_LLVM_LIBRARY, TANDEM_LLVM_LIBRARY));
	return loaded;
}
