#include "check/kernel/fiber.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "check/model/lock.h"

/* For spilled registers, built-in functions and the hooks. Only what is touched takes memory. */
#define SPARE_BYTES ((size_t)512 << 10)
#define SAVED_REGISTERS 6
#define CACHE_COLOURS 32

__asm__(".text\n"
        ".globl fiber_switch\n"
        ".hidden fiber_switch\n"
        ".type fiber_switch, @function\n"
        "fiber_switch:\n"
        ".irp name, rbp, rbx, r12, r13, r14, r15\n"
        "push %\\name\n"
        ".endr\n"
        "mov %rsp, (%rdi)\n"
        "mov %rsi, %rsp\n"
        ".irp name, r15, r14, r13, r12, rbx, rbp\n"
        "pop %\\name\n"
        ".endr\n"
        "ret\n"
        ".size fiber_switch, . - fiber_switch\n");

static struct fiber *spare;

struct fiber *fiber_take(size_t variable_bytes, void (*body)(void))
{
	static unsigned made;
	size_t bytes = align_up(2 * variable_bytes, SPARE_BYTES) + SPARE_BYTES;
	for (struct fiber *fiber; (fiber = spare); free(fiber)) {
		spare = fiber->next;
		if (fiber->bytes >= bytes)
			return fiber;
		munmap(fiber->stack, 2 * fiber->bytes);
	}
	struct fiber *fiber = NEW(struct fiber);
	*fiber = (struct fiber){ .stack = zeroed_pages(2 * bytes), .bytes = bytes };
	madvise(fiber->stack, 2 * bytes, MADV_NOHUGEPAGE);
	/* A group's stacks are used in turn, and must not all fall into the same cache sets. */
	void **top = (void **)(fiber->stack + bytes - made++ % CACHE_COLOURS * CACHE_LINE_BYTES);
	top[-2] = (void *)body; /* as if it had been called from address 0 */
	fiber->stack_pointer = (void *)(top - 2 - SAVED_REGISTERS);
	return fiber;
}

void fiber_give_back(struct fiber *fiber)
{
	fiber->next = spare;
	spare = fiber;
}
