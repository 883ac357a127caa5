/* A container's limits. This program stands in for the files of cgroups. */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/hsa.h"

#define MOUNT "/sys/fs/cgroup"
#define MIB (UINT64_C(1) << 20)

struct container {
	const char *files[8][2]; /* paths and contents */
	uint32_t cores;          /* these two are 0 for all that the machine has */
	uint64_t memory_bytes;
};

static const struct container *container;

static bool is_pretended(const char *path)
{
	return container && (!strcmp(path, "/proc/self/cgroup") || !strncmp(path, MOUNT, strlen(MOUNT)));
}

/* The first file at or below `path`. */
static const char *const *find_file(const char *path)
{
	for (size_t i = 0; container->files[i][0]; i++)
		if (!strncmp(container->files[i][0], path, strlen(path)))
			return container->files[i];
	errno = ENOENT;
	return NULL;
}

int access(const char *path, int mode)
{
	if (!is_pretended(path))
		return ((__typeof__(&access))dlsym(RTLD_NEXT, "access"))(path, mode);
	return find_file(path) ? 0 : -1;
}

int open(const char *path, int flags, ...)
{
	if (!is_pretended(path))
		return ((__typeof__(&open))dlsym(RTLD_NEXT, "open"))(path, flags, 0600);
	const char *const *file = find_file(path);
	int fd = file ? memfd_create("cgroup", MFD_CLOEXEC) : -1;
	if (fd >= 0)
		assert_int_equal(pwrite(fd, file[1], strlen(file[1]), 0), strlen(file[1]));
	return fd;
}

struct sizes {
	uint32_t cores;
	size_t memory_bytes;
};

/* In a child, since a process looks at its GPUs only once. */
static struct sizes measure(const struct container *in)
{
	struct sizes *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child = fork();
	if (!child) {
		setenv("CMOCKA_TEST_ABORT", "1", true);
		alarm(TEST_TIMEOUT_NS / NS_PER_S);
		container = in;
		fixture_open(NULL);
		assert_ok(hsa_agent_get_info(fixture.cpu, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT,
		                             &shared->cores));
		assert_ok(hsa_amd_memory_pool_get_info(fixture.coarse, HSA_AMD_MEMORY_POOL_INFO_SIZE,
		                                       &shared->memory_bytes));
		void *memory;
		_exit(in->memory_bytes &&
		      !hsa_amd_memory_pool_allocate(fixture.coarse, 2 * in->memory_bytes, 0, &memory));
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	struct sizes sizes = *shared;
	munmap(shared, sizeof(*shared));
	return sizes;
}

static void the_tightest_limits_hold(void **state)
{
	(void)state;
	static const struct container none, containers[] = {
		{ { { "/proc/self/cgroup", "0::/\n" },
		    { MOUNT "/cpu.max", "50000 100000\n" },
		    { MOUNT "/memory.max", "268435456\n" } },
		  1,
		  256 * MIB },
		{ { { "/proc/self/cgroup", "0::/\n" },
		    { MOUNT "/cpu.max", "max 100000\n" },
		    { MOUNT "/memory.max", "max\n" } },
		  0,
		  0 },
		{ { { "/proc/self/cgroup", "0::/\n" }, { MOUNT "/cpu.max", "100001 100000\n" } }, 2, 0 },
		{ { { "/proc/self/cgroup", "0::/a:b/c d/e\n" },
		    { MOUNT "/a:b/cpu.max", "1000 1000\n" },
		    { MOUNT "/a:b/memory.max", "536870912\n" },
		    { MOUNT "/a:b/c d/memory.max", "268435456\n" },
		    { MOUNT "/a:b/c d/e/cpu.max", "800000 100000\n" },
		    { MOUNT "/a:b/c d/e/memory.max", "max\n" } },
		  1,
		  256 * MIB },
		{ { { "/proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/id/job\n2:cpu,cpuacct:/docker/id\n0::/\n" },
		    { MOUNT "/cpu/cpu.cfs_quota_us", "100000\n" },
		    { MOUNT "/cpu/cpu.cfs_period_us", "100000\n" },
		    { MOUNT "/memory/memory.limit_in_bytes", "9223372036854771712\n" },
		    { MOUNT "/memory/job/memory.limit_in_bytes", "268435456\n" } },
		  1,
		  256 * MIB },
		{ { { "/proc/self/cgroup", "1:cpu:/\n" },
		    { MOUNT "/cpu/cpu.cfs_quota_us", "-1\n" },
		    { MOUNT "/cpu/cpu.cfs_period_us", "100000\n" } },
		  0,
		  0 },
	};
	struct sizes all = measure(&none);
	for (const struct container *each = containers; each < containers + ARRAY_SIZE(containers); each++) {
		struct sizes seen = measure(each);
		assert_int_equal(seen.cores, each->cores ? MIN(each->cores, all.cores) : all.cores);
		assert_int_equal(seen.memory_bytes, each->memory_bytes ? each->memory_bytes : all.memory_bytes);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(the_tightest_limits_hold) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
