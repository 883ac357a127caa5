#include "tools/rig/subject.h"

#include <gnu/libc-version.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "tools/cli/cli.h"
#include "tools/cli/facts.h"
#include "tools/rig/scenario.h"
#include "util/macros.h"

#define VERSION_PREFIX "OpenCL "

static cl_platform_id find_platform(const struct subject *subject)
{
	return opencl_find_platform(subject->platform ? subject->platform : "Tandem");
}

cl_device_id subject_find_device(const struct subject *subject)
{
	cl_platform_id platform = find_platform(subject);
	return platform ? opencl_find_device(platform, subject->type) : NULL;
}

static void explain_absence(struct subject *subject)
{
	FILE *out = fmemopen(subject->text, sizeof(subject->text), "w");
	if (!out)
		return;
	if (!subject->platform) {
		fputs("Tandem has no such device here; 'tandem info' says why", out);
	} else if (find_platform(subject)) {
		fprintf(out, "the platform '%s' has no such device", subject->platform);
	} else {
		fprintf(out, "no OpenCL platform matches '%s'. There are: 'Tandem'", subject->platform);
		cl_platform_id platforms[OPENCL_MAX_PLATFORMS];
		for (cl_uint i = 0, count = opencl_list_platforms(platforms); i < count; i++) {
			char name[OPENCL_NAME_BYTES];
			if (!strstr(opencl_platform_text(platforms[i], CL_PLATFORM_NAME, name), "Tandem"))
				fprintf(out, ", '%s'", name);
		}
	}
	fclose(out);
}

/* A query that the driver does not know gives no bits. */
static bool has_bits(cl_device_id device, cl_device_info what, cl_bitfield wanted)
{
	cl_bitfield bits = 0;
	clGetDeviceInfo(device, what, sizeof(bits), &bits, NULL);
	return (bits & wanted) == wanted;
}

static void read_capabilities(struct subject *subject, cl_device_id device)
{
	char version[OPENCL_NAME_BYTES] = "";
	char major = opencl_device_text(device, CL_DEVICE_VERSION, version)[strlen(VERSION_PREFIX)];
	/* What OpenCL 2 requires, OpenCL 3 makes optional. */
	cl_device_info atomics = CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES;
	bool acq_rel = major == '2' || has_bits(device, atomics, CL_DEVICE_ATOMIC_ORDER_ACQ_REL);
	bool seq_cst = major == '2' || has_bits(device, atomics, CL_DEVICE_ATOMIC_ORDER_SEQ_CST);
	bool shares =
	        has_bits(device, CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS);

	subject->is_gpu = !has_bits(device, CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU);
	subject->language = major == '2' ? "-cl-std=CL2.0" : major > '2' ? "-cl-std=CL3.0" : "";
	if (shares && acq_rel)
		subject->met_needs |= NEED_SVM_ATOMICS;
	if (seq_cst)
		subject->met_needs |= NEED_SEQ_CST;
	if (has_bits(device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
		subject->met_needs |= NEED_OUT_OF_ORDER;
	if (!subject->is_gpu)
		subject->met_needs |= NEED_LEAVE_TO_RESET;
}

/* Takes facts by name, so that none with a path or a user's name can slip into a report. */
static void add_runtime_facts(struct subject *subject, json_t *machine)
{
	json_t *facts = gather_facts();
	static const char *const keys[] = { "kfd_version", "thunk_version", "agents" };
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_object_set(machine, keys[i], json_object_get(facts, keys[i]));
	json_object_set(machine, "llvm_version", json_object_get(json_object_get(facts, "compiler"), "llvm_version"));
	const char *reason = json_string_value(json_object_get(facts, "no_gpu_reason"));
	snprintf(subject->no_gpu_reason, sizeof(subject->no_gpu_reason), "%s", reason ? reason : "");

	subject->met_needs |= NEED_TANDEM | NEED_STOPPABLE_KERNELS;
	const json_t *agents = json_object_get(facts, "agents");
	for (size_t i = 0; subject->is_gpu && i < json_array_size(agents); i++) {
		if (json_is_false(json_object_get(json_array_get(agents, i), "can_stop_kernels")))
			subject->met_needs &= ~NEED_STOPPABLE_KERNELS;
	}
	json_decref(facts);
}

static json_t *describe_machine(const struct subject *subject, cl_device_id device)
{
	struct utsname system;
	uname(&system);
	char platform_version[OPENCL_NAME_BYTES], driver_version[OPENCL_NAME_BYTES];
	opencl_platform_text(find_platform(subject), CL_PLATFORM_VERSION, platform_version);
	opencl_device_text(device, CL_DRIVER_VERSION, driver_version);
	return json_pack("{so so so ss so so ss}", "platform", cli_json_text(subject->platform_name),
	                 "platform_version", cli_json_text(platform_version), "device",
	                 cli_json_text(subject->device_name), "device_type", subject->is_gpu ? "gpu" : "cpu",
	                 "driver_version", cli_json_text(driver_version), "linux_version",
	                 cli_json_text(system.release), "libc_version", gnu_get_libc_version());
}

void subject_examine(struct subject *subject)
{
	cl_device_id device = subject_find_device(subject);
	if (!device) {
		explain_absence(subject);
		return;
	}
	opencl_platform_text(find_platform(subject), CL_PLATFORM_NAME, subject->platform_name);
	opencl_device_text(device, CL_DEVICE_NAME, subject->device_name);
	read_capabilities(subject, device);

	json_t *machine = describe_machine(subject, device);
	if (!subject->platform)
		add_runtime_facts(subject, machine);
	json_dumpb(machine, subject->text, sizeof(subject->text) - 1, JSON_COMPACT);
	json_decref(machine);
	subject->found = true;
}

json_t *subject_machine(const struct subject *subject)
{
	return subject->found ? json_loads(subject->text, 0, NULL) : json_object();
}
