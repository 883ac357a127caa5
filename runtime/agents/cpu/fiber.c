#include "runtime/agents/cpu/fiber.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define FOR_ASAN(statement) statement
#else
#define FOR_ASAN(statement)
#endif

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define FOR_TSAN(statement) statement
#else
#define FOR_TSAN(statement)
#endif

/* What swap_stacks() leaves on a stack, and above it the return address of a first call, where a backtrace ends. */
struct frame {
	uintptr_t kept_registers[6];
	void (*continuation)(struct fiber *fiber);
	uintptr_t no_caller;
};

/* Exchanges the stack pointer with the fiber's first field. The argument stays in its register, for start(). */
__attribute__((visibility("hidden"))) void swap_stacks(struct fiber *fiber);
__asm__(".pushsection .text\n"
        ".globl swap_stacks\n"
        ".hidden swap_stacks\n"
        ".type swap_stacks, @function\n"
        "swap_stacks:\n"
        "	push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "	mov (%rdi), %rax\n"
        "	mov %rsp, (%rdi)\n"
        "	mov %rax, %rsp\n"
        "	pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "	ret\n"
        ".size swap_stacks, . - swap_stacks\n"
        ".popsection");

bool fibers_are_possible(void)
{
	uintptr_t shadow_stack = 0;
	__asm__("rdsspq %0" : "+r"(shadow_stack)); /* does nothing if there is none */
	return !shadow_stack;
}

static void start(struct fiber *fiber)
{
	FOR_ASAN(__sanitizer_finish_switch_fiber(NULL, &fiber->callers_stack, &fiber->callers_stack_bytes));
	fiber->body(fiber);
}

void fiber_init(struct fiber *fiber, void *stack, size_t stack_bytes, void (*body)(struct fiber *fiber))
{
	struct frame *first = (struct frame *)((char *)stack + stack_bytes) - 1;
	*first = (struct frame){ .continuation = start };
	*fiber = (struct fiber){ .stack_pointer = first, .stack = stack, .stack_bytes = stack_bytes, .body = body };
	FOR_TSAN(fiber->own_state = __tsan_create_fiber(0));
}

void fiber_finish(struct fiber *fiber)
{
	(void)fiber;
	FOR_TSAN(__tsan_destroy_fiber(fiber->own_state));
	FOR_ASAN(__asan_unpoison_memory_region(fiber->stack, fiber->stack_bytes));
}

void fiber_resume(struct fiber *fiber)
{
	FOR_ASAN(__sanitizer_start_switch_fiber(&fiber->callers_state, fiber->stack, fiber->stack_bytes));
	FOR_TSAN(fiber->callers_state = __tsan_get_current_fiber(); __tsan_switch_to_fiber(fiber->own_state, 0));
	swap_stacks(fiber);
	FOR_ASAN(__sanitizer_finish_switch_fiber(fiber->callers_state, NULL, NULL));
}

void fiber_yield(struct fiber *fiber)
{
	FOR_ASAN(__sanitizer_start_switch_fiber(&fiber->own_state, fiber->callers_stack, fiber->callers_stack_bytes));
	FOR_TSAN(__tsan_switch_to_fiber(fiber->callers_state, 0));
	swap_stacks(fiber);
	FOR_ASAN(__sanitizer_finish_switch_fiber(fiber->own_state, &fiber->callers_stack, &fiber->callers_stack_bytes));
}
