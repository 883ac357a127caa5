/* Every kind of allocation and copy. */
#include "support.hip"

static void *new_pages(size_t bytes)
{
	return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* One of each that a kernel can use. */
static std::vector<int *> allocate_every_kind(size_t bytes)
{
	std::vector<int *> kinds(7);
	hipStream_t stream;
	assert_ok(hipStreamCreate(&stream));
	assert_ok(hipMalloc(&kinds[0], bytes));
	assert_ok(hipExtMallocWithFlags((void **)&kinds[1], bytes, hipDeviceMallocFinegrained));
	assert_ok(hipHostMalloc(&kinds[2], bytes, hipHostMallocCoherent));
	assert_ok(hipHostMalloc(&kinds[3], bytes, hipHostMallocNonCoherent));
	assert_ok(hipMallocManaged(&kinds[4], bytes));
	assert_ok(hipMallocAsync((void **)&kinds[5], bytes, stream));
	assert_ok(hipStreamSynchronize(stream));
	void *pages = new_pages(bytes);
	assert_ok(hipHostRegister(pages, bytes, hipHostRegisterMapped));
	assert_ok(hipHostGetDevicePointer((void **)&kinds[6], pages, 0));
	return kinds;
}

static void kernels_and_copies_reach_every_kind(void **)
{
	std::vector<int *> kinds = allocate_every_kind(BYTES);
	for (int *from : kinds) {
		for (int *to : kinds) {
			upload_ascending(from);
			append(from, 1);
			if (to != from)
				assert_ok(hipMemcpyAsync(to, from, BYTES, hipMemcpyDefault, nullptr));
			append(to, 2);
			assert_appended(to, "12");
		}
	}
}

/* HIP copies small, middling and large amounts each in another way. */
static void copies_of_every_size_arrive(void **)
{
	for (size_t count : { 1, 1000, 100'000, 600'000 }) {
		int *numbers, *pinned;
		size_t bytes = count * sizeof(int);
		std::vector<int> sent = ascending(count + 1);
		assert_ok(hipMalloc(&numbers, bytes));
		assert_ok(hipHostMalloc(&pinned, bytes));
		assert_ok(hipMemcpyAsync(numbers, &sent[1], bytes, hipMemcpyHostToDevice, nullptr));
		assert_ok(hipMemcpyAsync(pinned, numbers, bytes, hipMemcpyDeviceToHost, nullptr));
		assert_ok(hipStreamSynchronize(nullptr));
		assert_int_equal(memcmp(pinned, &sent[1], bytes), 0);
		assert_int_equal(memcmp(download(numbers, count).data(), &sent[1], bytes), 0);
		assert_ok(hipFree(numbers));
		assert_ok(hipHostFree(pinned));
	}
}

/* On ROCr that ends no program, and some have come to count on it. */
static void a_kernel_may_stray_past_a_small_allocation(void **)
{
	for (size_t bytes : { 4096, 1 << 20 }) {
		int *numbers, *next;
		assert_ok(hipMalloc(&numbers, bytes));
		next = new_numbers();
		append(numbers + bytes / sizeof(int) + 2 * COUNT, 1);
		assert_appended(next, "");
		assert_ok(hipFree(numbers));
	}
}

static void an_allocation_tells_its_grain(void **)
{
	uint32_t mode = hipMemRangeCoherencyModeIndeterminate;
	assert_ok(hipMemRangeGetAttribute(&mode, sizeof(mode), hipMemRangeAttributeCoherencyMode, new_numbers(), BYTES));
	assert_int_equal(mode, hipMemRangeCoherencyModeCoarseGrain);
}

static void fills_keep_to_their_range(void **)
{
	int *numbers = new_numbers();
	assert_ok(hipMemset(numbers + 1, 1, 2 * sizeof(int)));
	assert_ok(hipMemsetD32Async(numbers + 3, 77, 2, nullptr));
	assert_true(download(numbers, 6) == std::vector<int>({ 0, 0x01010101, 0x01010101, 77, 77, 5 }));
}

static void rows_are_copied_between_pitches(void **)
{
	const size_t width = 10 * sizeof(int), height = 4;
	int *rows;
	size_t pitch;
	std::vector<int> back(COUNT, -1);
	assert_ok(hipMallocPitch((void **)&rows, &pitch, width, height));
	assert_int_equal(pitch, BYTES / height);
	assert_ok(hipMemset2D(rows, pitch, 0, pitch, height));
	assert_ok(hipMemcpy2D(rows, pitch, ascending().data(), width, width, height, hipMemcpyHostToDevice));
	append(rows, 7);
	assert_ok(hipMemcpy2D(back.data(), 2 * width, rows, pitch, width, height, hipMemcpyDeviceToHost));
	for (int i = 0; i < 80; i++)
		assert_int_equal(back[i], i % 20 < 10 ? 10 * (i / 20 * 10 + i % 20) + 7 : -1);
}

static void boxes_are_copied_between_pitches(void **)
{
	const size_t side = 4, width = side * sizeof(int);
	hipPitchedPtr box;
	std::vector<int> sent = ascending(), back(8);
	assert_ok(hipMalloc3D(&box, make_hipExtent(width, side, side)));
	hipMemcpy3DParms in = {}, out = {};
	in.srcPtr = make_hipPitchedPtr(sent.data(), width, width, side);
	in.dstPtr = out.srcPtr = box;
	in.extent = make_hipExtent(width, side, side);
	in.kind = hipMemcpyHostToDevice;
	out.srcPos = make_hipPos(sizeof(int), 1, 2);
	out.dstPtr = make_hipPitchedPtr(back.data(), width / 2, width / 2, 2);
	out.extent = make_hipExtent(width / 2, 2, 2);
	out.kind = hipMemcpyDeviceToHost;
	assert_ok(hipMemcpy3D(&in));
	assert_ok(hipMemcpy3D(&out));
	assert_true(back == std::vector<int>({ 37, 38, 41, 42, 53, 54, 57, 58 }));
}

static void arrays_are_refused(void **)
{
	hipArray *array;
	hipChannelFormatDesc format = hipCreateChannelDesc<float>();
	assert_int_not_equal(hipMallocArray(&array, &format, 16, 16), hipSuccess);
	(void)hipGetLastError();
}

__constant__ int constant_factor;
__device__ int device_product;
__managed__ int managed_term = 3;

__global__ void use_symbols()
{
	device_product = constant_factor * managed_term++;
}

static void symbols_are_read_and_written(void **)
{
	int number = 14;
	assert_ok(hipMemcpyToSymbol(HIP_SYMBOL(constant_factor), &number, sizeof(number)));
	use_symbols<<<1, 1>>>();
	assert_ok(hipMemcpyFromSymbol(&number, HIP_SYMBOL(device_product), sizeof(number)));
	assert_int_equal(number, 42);
	assert_int_equal(managed_term, 4);
}

/* Answers each odd number in flags[0] with the next even one, and doubles flags[1] meanwhile. */
__global__ void rally(int *flags, int rounds)
{
	for (int round = 0; round < rounds; round++) {
		while (__atomic_load_n(flags, __ATOMIC_ACQUIRE) != 2 * round + 1)
			__builtin_amdgcn_s_sleep(1);
		flags[1] *= 2;
		__atomic_fetch_add(flags, 1, __ATOMIC_RELEASE);
	}
}

/* `flags` is the host's view of what the kernel has. */
static void play_rally(int *flags, int rounds)
{
	for (int round = 0; round < rounds; round++) {
		flags[1] = 100 + round;
		__atomic_fetch_add(flags, 1, __ATOMIC_RELEASE);
		assert_eventually(__atomic_load_n(flags, __ATOMIC_ACQUIRE) == 2 * round + 2);
		assert_int_equal(flags[1], 2 * (100 + round));
	}
}

static void assert_live(int *flags)
{
	flags[0] = 0;
	rally<<<1, 1>>>(flags, 5);
	play_rally(flags, 5);
	assert_ok(hipDeviceSynchronize());
}

static void a_flag_is_live_in_pinned_memory(void **)
{
	int *flags;
	assert_ok(hipHostMalloc(&flags, BYTES, hipHostMallocCoherent));
	assert_live(flags);
	assert_ok(hipHostFree(flags));
}

static void a_flag_is_live_in_managed_memory(void **)
{
	int *flags;
	assert_ok(hipMallocManaged(&flags, BYTES));
	assert_live(flags);
	assert_ok(hipFree(flags));
}

static int range_attribute(hipMemRangeAttribute attribute, const void *start)
{
	int value = -7;
	assert_ok(hipMemRangeGetAttribute(&value, sizeof(value), attribute, start, BYTES));
	return value;
}

static void managed_memory_takes_advice(void **)
{
	int *numbers;
	assert_ok(hipMallocManaged(&numbers, BYTES));
	upload_ascending(numbers);
	assert_int_equal(range_attribute(hipMemRangeAttributeReadMostly, numbers), 0);
	assert_ok(hipMemAdvise(numbers, BYTES, hipMemAdviseSetReadMostly, 0));
	assert_ok(hipMemAdvise(numbers, BYTES, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
	assert_ok(hipMemAdvise(numbers, BYTES, hipMemAdviseSetAccessedBy, 0));
	assert_ok(hipMemAdvise(numbers, BYTES, hipMemAdviseSetCoarseGrain, 0));
	assert_ok(hipMemPrefetchAsync(numbers, BYTES, 0, nullptr));
	append(numbers, 1);
	assert_appended(numbers, "1");
	assert_int_equal(range_attribute(hipMemRangeAttributeReadMostly, numbers), 1);
	assert_int_equal(range_attribute(hipMemRangeAttributePreferredLocation, numbers), hipCpuDeviceId);
	assert_int_equal(range_attribute(hipMemRangeAttributeAccessedBy, numbers), 0);
	assert_int_equal(range_attribute(hipMemRangeAttributeLastPrefetchLocation, numbers), 0);
	assert_ok(hipFree(numbers));
}

static void registered_memory_is_given_back(void **)
{
	skip_if_unregistering_aborts();
	for (int round = 0; round < 2; round++) {
		std::vector<int> numbers = ascending();
		int *on_device;
		assert_ok(hipHostRegister(numbers.data(), BYTES, hipHostRegisterMapped));
		assert_ok(hipHostGetDevicePointer((void **)&on_device, numbers.data(), 0));
		append(on_device, 3);
		assert_ok(hipDeviceSynchronize());
		assert_ok(hipHostUnregister(numbers.data()));
		assert_appended(numbers.data(), "3");
	}
}

static void virtual_memory_grows_in_place(void **)
{
#if HIP_VERSION_MAJOR < 6
	skip(); /* HIP 5.2 has the functions, and never calls the runtime */
#else
	hipMemAllocationProp kind = {};
	kind.type = hipMemAllocationTypePinned;
	kind.location.type = hipMemLocationTypeDevice;
	const hipMemAccessDesc access = { kind.location, hipMemAccessFlagsProtReadWrite };
	hipMemGenericAllocationHandle_t handles[2];
	size_t granule;
	char *start;
	assert_ok(hipMemGetAllocationGranularity(&granule, &kind, hipMemAllocationGranularityMinimum));
	assert_ok(hipMemAddressReserve((void **)&start, 8 * granule, 0, nullptr, 0));
	for (int i = 0; i < 2; i++) {
		assert_ok(hipMemCreate(&handles[i], granule, &kind, 0));
		assert_ok(hipMemMap(start + i * granule, granule, 0, handles[i], 0));
		assert_ok(hipMemSetAccess(start + i * granule, granule, &access, 1));
	}
	int *second = (int *)(start + granule);
	upload_ascending(second);
	append(second - COUNT / 2, 0);
	assert_int_equal(download(second)[COUNT / 2 - 1], 10 * (COUNT / 2 - 1));
	assert_int_equal(download(second)[COUNT / 2], COUNT / 2);
	for (int i = 0; i < 2; i++) {
		assert_ok(hipMemUnmap(start + i * granule, granule));
		assert_ok(hipMemRelease(handles[i]));
	}
	assert_ok(hipMemAddressFree(start, 8 * granule));
#endif
}
