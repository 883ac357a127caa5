/* Only one runtime can hold KFD in a process. The other is played here by the thunk, then by bare ioctls. */
#include <fcntl.h>
#include <hsakmt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/agents/kfd/ioctl.h"
#include "tests/support/hsa.h"

static void expect_only_the_cpu(void)
{
	const char *reason;
	assert_ok(hsa_init());
	assert_ok(hsa_system_get_info((hsa_system_info_t)TANDEM_SYSTEM_INFO_NO_GPU_REASON, &reason));
	assert_non_null(reason);
	if (!strstr(reason, "another HSA runtime"))
		fail_msg("the reason is: %s", reason);
	assert_ok(hsa_shut_down());
}

static void one_that_shares_our_thunk_keeps_it(void **state)
{
	HsaVersionInfo version;
	assert_int_equal(hsaKmtOpenKFD(), HSAKMT_STATUS_SUCCESS);
	expect_only_the_cpu();
	assert_int_equal(hsaKmtGetVersion(&version), HSAKMT_STATUS_SUCCESS);
	assert_int_equal(hsaKmtCloseKFD(), HSAKMT_STATUS_SUCCESS);
	assert_int_not_equal(hsaKmtGetVersion(&version), HSAKMT_STATUS_SUCCESS);
	fixture_open(state);
	fixture_close(state);
}

static void one_with_a_thunk_of_its_own_is_noticed(void **state)
{
	(void)state;
	int kfd = open("/dev/kfd", O_RDWR), render = open("/dev/dri/renderD128", O_RDWR);
	struct kfd_process_device_apertures gpu = { 0 };
	struct kfd_ioctl_get_process_apertures_new_args list = { (uintptr_t)&gpu, .num_of_nodes = 1 };
	assert_int_equal(kfd_ioctl(kfd, AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, &list), 0);
	struct kfd_ioctl_acquire_vm_args acquire = { .drm_fd = render, .gpu_id = gpu.gpu_id };
	assert_int_equal(kfd_ioctl(kfd, AMDKFD_IOC_ACQUIRE_VM, &acquire), 0);
	expect_only_the_cpu();
}

/* KFD forgets nothing until a process ends, so each test needs its own. */
int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_that_shares_our_thunk_keeps_it),
		cmocka_unit_test(one_with_a_thunk_of_its_own_is_noticed),
	};
	cmocka_set_test_filter(getenv("TEST_FILTER"));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
