/* rocPRIM's sort, scan and reduction, against the standard library's. The scan's groups wait for each other. */
#include <hip/hip_runtime.h>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

using numbers = std::vector<unsigned>;

/* An algorithm says first how much room it needs. The result is empty if anything fails. */
template <class Algorithm> static numbers on_gpu(const numbers &input, size_t result_count, Algorithm algorithm)
{
	numbers result(result_count);
	size_t bytes = input.size() * sizeof(unsigned), room_bytes = 0;
	unsigned *in, *out;
	void *room;
	if (hipMalloc(&in, bytes) || hipMalloc(&out, bytes) || hipMemcpy(in, input.data(), bytes, hipMemcpyHostToDevice) ||
	    algorithm(nullptr, room_bytes, in, out) || hipMalloc(&room, room_bytes) ||
	    algorithm(room, room_bytes, in, out) ||
	    hipMemcpy(result.data(), out, result_count * sizeof(unsigned), hipMemcpyDeviceToHost) || hipFree(room) ||
	    hipFree(out) || hipFree(in))
		return {};
	return result;
}

int main()
{
	const size_t count = 50000;
	numbers input(count), sums(count);
	std::generate(input.begin(), input.end(), std::mt19937());
	std::partial_sum(input.begin(), input.end(), sums.begin());
	numbers sorted = input;
	std::sort(sorted.begin(), sorted.end());

	bool sorts = sorted == on_gpu(input, count, [&](void *room, size_t &bytes, unsigned *in, unsigned *out) {
		return rocprim::radix_sort_keys(room, bytes, in, out, count);
	});
	bool scans = sums == on_gpu(input, count, [&](void *room, size_t &bytes, unsigned *in, unsigned *out) {
		return rocprim::inclusive_scan(room, bytes, in, out, count);
	});
	bool reduces = numbers{ sums.back() } == on_gpu(input, 1, [&](void *room, size_t &bytes, unsigned *in, unsigned *out) {
		return rocprim::reduce(room, bytes, in, out, count);
	});
	printf("sort %d, scan %d, reduce %d\n", sorts, scans, reduces);
}
