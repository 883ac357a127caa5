/* Asks the virtual APU under this test what the runtime has made it do. See sim/probe.h. */
#pragma once

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "sim/probe.h"
#include "tests/support/test.h"

/* NULL until the process has opened one of the virtual APU's device nodes. */
static inline const struct probe *sim_probe(void)
{
	const char *folder = getenv(SESSION_VARIABLE);
	if (!folder)
		return NULL;
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/" SESSION_DEVICE, folder);
	void *model = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
	return model ? dlsym(model, PROBE_SYMBOL) : NULL;
}

static inline struct counts sim_counts(void)
{
	const struct probe *probe = sim_probe();
	assert_non_null(probe);
	return probe ? probe->read_counts() : (struct counts){ 0 };
}

/* Call it before breaking a rule on purpose, once for each report. It does nothing without a virtual APU. */
static inline void sim_expect_error(enum rule rule)
{
	const struct probe *probe = sim_probe();
	if (probe)
		probe->expect_error(rule);
}
