/* Usage: client [LIBRARY]
 * Prints which runtime answers: the one that it is linked to, or with OPENS the library that it opens. */
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <stdio.h>

static void *library;

#ifdef OPENS
#define CALL(name) ((__typeof__(&(name)))dlsym(library, #name))
#else
#define CALL(name) name
#endif

/* Only Tandem's CPU agent runs kernels. */
static hsa_status_t stop_at_tandem(hsa_agent_t agent, void *unused)
{
	(void)unused;
	hsa_device_type_t type;
	hsa_agent_feature_t features;
	CALL(hsa_agent_get_info)(agent, HSA_AGENT_INFO_DEVICE, &type);
	CALL(hsa_agent_get_info)(agent, HSA_AGENT_INFO_FEATURE, &features);
	bool is_tandem = type == HSA_DEVICE_TYPE_CPU && (features & HSA_AGENT_FEATURE_KERNEL_DISPATCH);
	return is_tandem ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

int main(int argc, char **argv)
{
	if (argc > 1 && !(library = dlopen(argv[1], RTLD_NOW))) {
		puts(dlerror());
		return 1;
	}
	if (CALL(hsa_init)())
		return 1;
	puts(CALL(hsa_iterate_agents)(stop_at_tandem, NULL) == HSA_STATUS_INFO_BREAK ? "Tandem" : "ROCr");
	return 0;
}
