#include "runtime/agents/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "runtime/agents/kfd/diagnosis.h"

const char *kfd_thunk_version(void)
{
	return THUNK_VERSION;
}

hsa_status_t kfd_driver_open(struct driver **out)
{
	*out = NULL;
	int fd = open(KFD_PATH, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return diagnose_device_node(KFD_PATH, errno);
	close(fd);
	return no_gpu("this build has no GPU agent");
}
