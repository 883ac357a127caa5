#pragma once

#include <stdlib.h>

static inline int compare_doubles(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;
	return (left > right) - (left < right);
}

static inline void sort_doubles(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
}

/* Of at least one sorted value, interpolating between neighbours. */
static inline double percentile(const double *sorted, size_t count, double percent)
{
	double rank = percent / 100 * (double)(count - 1);
	size_t below = (size_t)rank;
	if (below + 1 >= count)
		return sorted[count - 1];
	return sorted[below] + (rank - (double)below) * (sorted[below + 1] - sorted[below]);
}
