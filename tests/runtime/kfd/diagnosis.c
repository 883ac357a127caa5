/* The reasons for a missing GPU, on machines made up by wrapping the calls that look at them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tandem/hsa_ext.h>
#include <unistd.h>

#include "runtime/agents/kfd/diagnosis.h"
#include "runtime/agents/kfd/survey.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#define NAMELESS_GROUP 54321

static struct machine {
	bool has_amdgpu, has_kfd;
	mode_t node_mode;
	gid_t node_group;
	int gpu_error;           /* of reading node 1 */
	const char *gpu_version; /* NULL if there is no node 1 */
	const char *online_cpus;
} machine;

int __wrap_access(const char *path, int mode)
{
	(void)mode;
	return (strstr(path, "amdgpu") ? machine.has_amdgpu : machine.has_kfd) ? 0 : -1;
}

int __wrap_stat(const char *path, struct stat *facts)
{
	(void)path;
	*facts = (struct stat){ .st_mode = machine.node_mode, .st_gid = machine.node_group };
	return 0;
}

int __wrap_open(const char *path, int flags)
{
	(void)flags;
	if (strstr(path, "cpu/online")) {
		int file = memfd_create("sysfs", 0);
		dprintf(file, "%s\n", machine.online_cpus);
		lseek(file, 0, SEEK_SET);
		return file;
	}
	bool cpu = strstr(path, "nodes/0/"), gpu = strstr(path, "nodes/1/") && machine.gpu_version;
	errno = !machine.has_kfd || !(cpu || gpu) ? ENOENT : gpu ? machine.gpu_error : 0;
	if (errno)
		return -1;
	int file = memfd_create("sysfs", 0);
	if (strstr(path, "gpu_id"))
		dprintf(file, "%d\n", gpu ? 4660 : 0);
	else
		dprintf(file, "simd_count 8\ngfx_target_version %s\n", machine.gpu_version);
	lseek(file, 0, SEEK_SET);
	return file;
}

static void expect_reason(hsa_status_t status, const char *cause, const char *cure)
{
	assert_int_not_equal(status, HSA_STATUS_SUCCESS);
	assert_contains(tandem_last_error(), cause);
	assert_contains(tandem_last_error(), cure);
}

static void a_missing_node_has_three_causes(void **state)
{
	(void)state;
	machine = (struct machine){ 0 };
	expect_reason(diagnose_device_node(KFD_PATH, ENOENT), "not loaded", "modprobe amdgpu");
	machine.has_amdgpu = true;
	expect_reason(diagnose_device_node(KFD_PATH, ENOENT), "amdgpu is loaded", "CONFIG_HSA_AMD");
	machine.has_kfd = true;
	expect_reason(diagnose_device_node(KFD_PATH, ENOENT), "container", "--device /dev/kfd");
}

static void a_refusal_names_the_group(void **state)
{
	(void)state;
	machine = (struct machine){ .node_mode = 0600 };
	expect_reason(diagnose_device_node(KFD_PATH, EACCES), "may not open", "udev");
	machine = (struct machine){ .node_mode = 0660, .node_group = 1 };
	expect_reason(diagnose_device_node(KFD_PATH, EACCES), "not in the group", "usermod -aG");
	machine.node_group = NAMELESS_GROUP;
	expect_reason(diagnose_device_node(KFD_PATH, EACCES), "not in group", "--group-add 54321");
	machine.node_group = getegid();
	expect_reason(diagnose_device_node(KFD_PATH, EACCES), "is in its group", "SELinux");
	expect_reason(diagnose_device_node(KFD_PATH, EPERM), "cgroup", "--device /dev/dri");
}

static void a_topology_without_an_apu_is_explained(void **state)
{
	(void)state;
	struct survey survey;
	machine = (struct machine){ 0 };
	expect_reason(survey_take(&survey), "cannot read", "mount sysfs");
	machine.has_kfd = true;
	expect_reason(survey_take(&survey), "no GPU", "amdgpu.cik_support=1");
	machine.gpu_version = "90010";
	expect_reason(survey_take(&survey), "gfx90a", "ROCr");
	machine.gpu_version = "110501";
	assert_int_equal(survey_take(&survey), HSA_STATUS_SUCCESS);
	assert_int_equal(survey.gpus[0].gpu_id, 4660);
	machine.gpu_error = EPERM;
	expect_reason(survey_take(&survey), "cgroup", "--device /dev/dri");
}

static void parked_cores_are_named(void **state)
{
	(void)state;
	machine = (struct machine){ .online_cpus = "0,2,4-6" };
	expect_reason(diagnose_unread_topology(), "only 0,2,4-6 are online", "chcpu");
	machine.online_cpus = "0-7";
	expect_reason(diagnose_unread_topology(), "cannot read", "HSAKMT_DEBUG_LEVEL");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_missing_node_has_three_causes),
		cmocka_unit_test(a_refusal_names_the_group),
		cmocka_unit_test(a_topology_without_an_apu_is_explained),
		cmocka_unit_test(parked_cores_are_named),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
