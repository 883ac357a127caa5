/* As a profiler wraps a function of HSA. */
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <stdio.h>

hsa_status_t hsa_init(void)
{
	fputs("wrapped ", stdout);
	return ((__typeof__(&hsa_init))dlsym(RTLD_NEXT, "hsa_init"))();
}
