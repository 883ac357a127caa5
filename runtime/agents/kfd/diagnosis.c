#include "runtime/agents/kfd/diagnosis.h"

#include <errno.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/sysfs.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"
#define AMDGPU_MODULE "/sys/module/amdgpu"
#define CONTAINER_CURE "start the container with --device /dev/kfd --device /dev/dri"
#define GROUP_RECORD_BYTES 4096

static bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

static hsa_status_t diagnose_absence(const char *path)
{
	if (exists(KFD_TOPOLOGY))
		return no_gpu("the kernel has KFD, but %s is missing here, as in a container: " CONTAINER_CURE, path);
	if (exists(AMDGPU_MODULE))
		return no_gpu("amdgpu is loaded, but there is no %s: use a kernel built with CONFIG_HSA_AMD", path);
	return no_gpu("there is no %s, since the amdgpu driver is not loaded: on an AMD APU run `modprobe amdgpu`; "
	              "on any other machine `tandem sim` offers a virtual APU",
	              path);
}

static hsa_status_t diagnose_refusal(const char *path)
{
	struct stat node;
	if (stat(path, &node) != 0 || !(node.st_mode & S_IWGRP))
		return no_gpu(
		        "this user may not open %s: give a group, such as render, write access to it in a udev rule",
		        path);
	if (node.st_gid == getegid() || group_member(node.st_gid))
		return no_gpu(
		        "%s is refused although this user is in its group: look for a denial by AppArmor or SELinux",
		        path);

	struct group record, *group = NULL;
	char strings[GROUP_RECORD_BYTES];
	getgrgid_r(node.st_gid, &record, strings, sizeof(strings), &group);
	if (!group)
		return no_gpu("this user is not in group %u, which owns %s: start the container with --group-add %u",
		              node.st_gid, path, node.st_gid);
	return no_gpu(
	        "this user is not in the group %s, which owns %s: run `sudo usermod -aG %s $USER` and log in again",
	        group->gr_name, path, group->gr_name);
}

hsa_status_t diagnose_device_node(const char *path, int error)
{
	switch (error) {
	case ENOENT:
		return diagnose_absence(path);
	case EACCES:
		return diagnose_refusal(path);
	case EPERM:
		return no_gpu("a device cgroup forbids %s: " CONTAINER_CURE ", or allow both in the service", path);
	case ENODEV:
	case ENXIO:
		return no_gpu("%s has no driver behind it: run `modprobe amdgpu`", path);
	default:
		return no_gpu("cannot open %s (%s): `dmesg | grep -i kfd` may say why", path, strerror(error));
	}
}

hsa_status_t diagnose_other_render_node(const char *path, int error)
{
	return no_gpu(
	        "libhsakmt opens every AMD GPU, and cannot open %s of the one beside the APU (%s): give the process "
	        "that node too, or hide that GPU from it with a device cgroup",
	        path, strerror(error));
}

/* The thunk takes the count of the CPUs that are online for a bound on their numbers. */
hsa_status_t diagnose_unread_topology(void)
{
	char online[SYSFS_FILE_BYTES];
	if (sysfs_read(ONLINE_CPUS, online) == 0 && strchr(online, ','))
		return no_gpu("libhsakmt fails when a CPU before the last is offline, and only %.*s are online: turn "
		              "SMT and all cores back on, as with `sudo chcpu --enable LIST`",
		              (int)strcspn(online, "\n"), online);
	return no_gpu("libhsakmt cannot read " KFD_TOPOLOGY ": HSAKMT_DEBUG_LEVEL=7 may show why");
}

hsa_status_t diagnose_empty_topology(void)
{
	return no_gpu("KFD has taken on no GPU: `dmesg | grep -i kfd` says why. Kaveri needs amdgpu.cik_support=1 and "
	              "radeon.cik_support=0 on the kernel's command line; Kabini, Mullins and Stoney have no KFD");
}

hsa_status_t diagnose_foreign_chip(uint32_t target_version)
{
	return no_gpu("the GPU is a gfx%u%x%x, and Tandem drives only the APUs from gfx700 to gfx11.5: use ROCr for it",
	              target_version / 10000, target_version / 100 % 100, target_version % 100);
}

hsa_status_t diagnose_other_runtime(void)
{
	return no_gpu("another HSA runtime, such as ROCr, holds KFD in this process, and only one can: start the "
	              "program with `tandem run`");
}
