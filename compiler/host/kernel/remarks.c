#include "compiler/host/kernel/remarks.h"

#include <stdio.h>

static const char *describe_versions(const struct vector_versions *versions, enum direction direction)
{
	const char *text = text_format("%u lanes along dimension %d", versions->general.lanes, (int)direction);
	if (versions->fast.function)
		text = text_format("%s, or %u where they keep together", text, versions->fast.lanes);
	if (versions->why_narrow)
		text = text_format("%s; no wider, since %s", text, versions->why_narrow);
	if (versions->scatters)
		text = text_format("%s; some addresses are not adjacent", text);
	return text;
}

void explain_kernel(const struct kernel *kernel)
{
	if (kernel->why_rounds) {
		fprintf(stderr, "remark: kernel '%s': one work-item at a time, since %s\n", kernel->name,
		        kernel->why_rounds);
		return;
	}
	for (unsigned i = 0; i < kernel->region_count; i++) {
		const struct region *region = &kernel->regions[i];
		const char *place = i ? text_format(", after barrier %u", i) : "";
		bool has_vectors = false;
		for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
			if (!region->vectors[direction].general.function)
				continue;
			has_vectors = true;
			fprintf(stderr, "remark: kernel '%s'%s: %s\n", kernel->name, place,
			        region->in_lockstep ? "a lane for each work-item of a sub-group"
			                            : describe_versions(&region->vectors[direction], direction));
		}
		if (!has_vectors)
			fprintf(stderr, "remark: kernel '%s'%s: one work-item at a time, since %s\n", kernel->name,
			        place, region->why_scalar);
	}
}
