/* Commands that touch no memory which the checker knows. Others may still wait for them. */
#include "check/opencl/enqueue.h"

#define UNPACK(...) __VA_ARGS__

#define COMMANDS(X)                                                                                                    \
	X(clEnqueueMigrateMemObjects, (cl_uint a, const cl_mem *b, cl_mem_migration_flags c), (a, b, c))               \
	X(clEnqueueSVMMigrateMem, (cl_uint a, const void **b, const size_t *c, cl_mem_migration_flags d),              \
	  (a, b, c, d))                                                                                                \
	X(clEnqueueAcquireGLObjects, (cl_uint a, const cl_mem *b), (a, b))                                             \
	X(clEnqueueReleaseGLObjects, (cl_uint a, const cl_mem *b), (a, b))

#define DEFINE(name, parameters, arguments)                                                                            \
	static cl_int wrap_##name(cl_command_queue queue, UNPACK parameters, WAIT_LIST)                                \
	{                                                                                                              \
		struct enqueue enqueue = ENQUEUE(false);                                                               \
		return enqueue_end(&enqueue, driver.name(queue, UNPACK arguments, PASS_WAIT_LIST(enqueue)));           \
	}
#define ENTER(name, parameters, arguments) WRAP(table, name);

COMMANDS(DEFINE)

void wrap_other_commands(cl_icd_dispatch *table)
{
	COMMANDS(ENTER)
}
