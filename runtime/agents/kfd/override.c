#include "runtime/agents/kfd/override.h"

#include <stdio.h>
#include <stdlib.h>
#include <tandem/hsa_ext.h>

#include "chips/apu.h"
#include "runtime/agents/kfd/diagnosis.h"

#define VARIABLE "HSA_OVERRIDE_GFX_VERSION"
#define PART_LIMIT 100

/* As strict as the thunk, which fails on anything else. 0 for such a text. */
static uint32_t parse_version(const char *text)
{
	unsigned major, minor, stepping;
	char more;
	// NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the ranges are checked
	bool is_valid = sscanf(text, "%3u.%3u.%3u%c", &major, &minor, &stepping, &more) == 3 &&
	                MAX(minor, stepping) < PART_LIMIT;
	return is_valid ? (major * PART_LIMIT + minor) * PART_LIMIT + stepping : 0;
}

static hsa_status_t choose(struct node_facts *facts, const char *variable, const char *text)
{
	const struct apu *apu = apu_by_version(facts->target_version);
	uint32_t version = parse_version(text);
	if (!version)
		return no_gpu("%s is '%s', not a version such as 10.3.0: correct it or unset it", variable, text);
	if (!apu)
		return no_gpu("%s is set, and this kernel does not say which chip it really has: unset it", variable);
	facts->stand_in = apu_stand_in(apu, version);
	if (facts->stand_in)
		return HSA_STATUS_SUCCESS;
	uint32_t usual = apu_usual_stand_in(apu)->target_version;
	return no_gpu("%s is %s, but this %s has another instruction set: unset it, or set it to %u.%u.%u", variable,
	              text, apu->name, usual / PART_LIMIT / PART_LIMIT, usual / PART_LIMIT % PART_LIMIT,
	              usual % PART_LIMIT);
}

hsa_status_t override_read(struct node_facts *facts)
{
	char for_node[sizeof(VARIABLE "_4294967295")];
	snprintf(for_node, sizeof(for_node), VARIABLE "_%u", facts->sysfs_node);
	const char *variable = getenv(for_node) ? for_node : VARIABLE;
	const char *text = getenv(variable);
	hsa_status_t status = text ? choose(facts, variable, text) : HSA_STATUS_SUCCESS;
	/* A program for ROCm does not ask why there is no GPU. */
	if (status != HSA_STATUS_SUCCESS)
		fprintf(stderr, "tandem: the GPU is not used, since %s\n", tandem_last_error());
	return status;
}
