#include "compiler/amdgcn/apertures.h"

#include "compiler/ir/local_constants.h"

#define PRIVATE_ADDRESS_SPACE 5
#define HIDDEN_PRIVATE_BASE_OFFSET 192
#define HIDDEN_SHARED_BASE_OFFSET 196

/* The upper half of the generic addresses of that space. */
static LLVMValueRef build_aperture(unsigned space)
{
	LLVMValueRef hidden = build_intrinsic("llvm.amdgcn.implicitarg.ptr", NULL, NULL);
	int offset = space == PRIVATE_ADDRESS_SPACE ? HIDDEN_PRIVATE_BASE_OFFSET : HIDDEN_SHARED_BASE_OFFSET;
	LLVMValueRef base = LLVMBuildLoad2(unit.builder, unit.i32, build_offset(hidden, const_i64(offset)), "");
	return LLVMBuildZExt(unit.builder, base, unit.i64, "");
}

/* The null pointer of both spaces is -1. */
static void lower_cast(LLVMValueRef cast)
{
	LLVMValueRef pointer = LLVMGetOperand(cast, 0);
	if (LLVMTypeOf(cast) != unit.pointer)
		return;
	unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
	if (space != PRIVATE_ADDRESS_SPACE && space != LOCAL_ADDRESS_SPACE)
		return;
	build_before(cast);
	LLVMValueRef low = LLVMBuildPtrToInt(unit.builder, pointer, unit.i32, "");
	LLVMValueRef high = LLVMBuildShl(unit.builder, build_aperture(space), const_i64(32), "");
	LLVMValueRef address = LLVMBuildOr(unit.builder, high, LLVMBuildZExt(unit.builder, low, unit.i64, ""), "");
	LLVMValueRef is_null = LLVMBuildICmp(unit.builder, LLVMIntEQ, low, const_i32(-1), "");
	address = LLVMBuildSelect(unit.builder, is_null, const_i64(0), address, "");
	replace_instruction(cast, LLVMBuildIntToPtr(unit.builder, address, unit.pointer, ""));
}

static void lower_test(LLVMValueRef call, unsigned space)
{
	build_before(call);
	LLVMValueRef address = LLVMBuildPtrToInt(unit.builder, LLVMGetOperand(call, 0), unit.i64, "");
	LLVMValueRef high = LLVMBuildLShr(unit.builder, address, const_i64(32), "");
	replace_instruction(call, LLVMBuildICmp(unit.builder, LLVMIntEQ, high, build_aperture(space), ""));
}

static void lower_instruction(LLVMValueRef instruction)
{
	if (LLVMIsAAddrSpaceCastInst(instruction))
		lower_cast(instruction);
	else if (calls(instruction, "llvm.amdgcn.is.private"))
		lower_test(instruction, PRIVATE_ADDRESS_SPACE);
	else if (calls(instruction, "llvm.amdgcn.is.shared"))
		lower_test(instruction, LOCAL_ADDRESS_SPACE);
}

/* The optimiser may have put a kernel's local variable in place of a parameter. Its cast must be an instruction too. */
static LLVMValueRef hide_constant(LLVMValueRef variable, void *unused)
{
	(void)unused;
	return LLVMBuildFreeze(unit.builder, variable, "");
}

void read_apertures_in_functions(void)
{
	ir_for_each_function (function, unit.module) {
		if (LLVMIsDeclaration(function) || LLVMGetFunctionCallConv(function) == LLVMAMDGPUKERNELCallConv)
			continue;
		expand_local_constants(function, hide_constant, NULL);
		for_each_in_function (instruction, function)
			lower_instruction(instruction);
	}
}
