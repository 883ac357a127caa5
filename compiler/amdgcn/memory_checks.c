#include "compiler/amdgcn/memory_checks.h"

#include <inttypes.h>

#include "compiler/ir/stack.h"

/* Far more than any GPU has, and safe from overflow: in the sum of all kernels' local variables, and where LLVM
 * multiplies a private one by the size of the group to see whether it fits local memory. */
#define MAX_LOCAL_BYTES (UINT64_C(1) << 30)
#define MAX_PRIVATE_BYTES (UINT64_C(1) << 21)

static bool check_local_variables(void)
{
	uint64_t bytes = 0;
	for (LLVMValueRef global = LLVMGetFirstGlobal(unit.module); global; global = LLVMGetNextGlobal(global)) {
		if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != LOCAL_ADDRESS_SPACE || !LLVMGetFirstUse(global))
			continue;
		bytes += size_of(LLVMGlobalGetValueType(global));
		if (bytes > MAX_LOCAL_BYTES)
			return report_error("local memory (%" PRIu64 " bytes) exceeds the GPU's limit at '%s'", bytes,
			                    ir_name(global));
	}
	return true;
}

bool check_variable_sizes(void)
{
	ir_for_each_function (function, unit.module) {
		uint64_t bytes = ir_is_kernel(function) ? stack_need_of(function).bytes : 0;
		if (bytes > MAX_PRIVATE_BYTES)
			return report_error("private memory (%" PRIu64 " bytes) exceeds the GPU's limit in kernel '%s'",
			                    bytes, ir_name(function));
	}
	return check_local_variables();
}

bool check_stacks_are_bounded(void)
{
	ir_for_each_function (function, unit.module) {
		struct stack_need need = ir_is_kernel(function) ? stack_need_of(function) : (struct stack_need){ 0 };
		if (need.unbounded)
			return report_error(
			        "function '%s' %s, which OpenCL C forbids: the GPU must know how much private "
			        "memory kernel '%s' needs",
			        ir_source_name(need.unbounded), need.reason, ir_name(function));
	}
	return true;
}
