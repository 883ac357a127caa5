/* What a GPU says of work-groups, to the host and to kernels. */
#pragma once

/* What clang compiles a GPU kernel for, unless the kernel requires more. */
#define GPU_MAX_GROUP_SIZE 256
