/* libtandem-witness.so: `tandem run` names it in HSA_TOOLS_LIB, which only AMD's runtime reads. So it is called if that
 * starts in spite of the forwarder: when it is linked statically, say, or opened under a name of its own. */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

__attribute__((visibility("default"))) bool OnLoad(void);

bool OnLoad(void)
{
	Dl_info rocr = { .dli_fname = "an unknown file" };
	dladdr(__builtin_return_address(0), &rocr);
	fprintf(stderr, "tandem run: cannot bind %s to Tandem; it is running on AMD's runtime, from %s\n",
	        program_invocation_short_name, rocr.dli_fname);
	return true;
}
