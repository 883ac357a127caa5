#include "tools/bench/readings.h"

#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

static int compare_kinds(const struct reading *a, const struct reading *b)
{
	return memcmp(&a->kind, &b->kind, sizeof(a->kind));
}

static int by_kind_and_time(const void *first, const void *second)
{
	const struct reading *a = first, *b = second;
	int order = compare_kinds(a, b);
	return order ? order : (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

struct program_times readings_add_up(struct reading *readings, size_t count)
{
	qsort(readings, count, sizeof(*readings), by_kind_and_time);
	struct program_times times = { 0 };
	for (const struct reading *first = readings, *end; first < readings + count; first = end) {
		double first_ns = (double)(first->end_ns - first->start_ns), later_ns = 0;
		for (end = first + 1; end < readings + count && !compare_kinds(first, end); end++)
			later_ns += (double)(end->end_ns - end->start_ns);
		if (!first->kind.program) {
			times.build_ns += first_ns + later_ns;
			continue;
		}
		double usual_ns = end > first + 1 ? MIN(first_ns, later_ns / (double)(end - first - 1)) : first_ns;
		times.build_ns += first_ns - usual_ns;
		times.kernel_ns += usual_ns + later_ns;
	}
	return times;
}
