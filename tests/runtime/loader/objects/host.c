/* A host code object, written by hand so that it does not depend on the compiler. */
#include <math.h>
#include <stdio.h>

#include "kernels/abi/host_kernel.h"
#include "tests/runtime/loader/objects/host.h"

typedef double double2 __attribute__((vector_size(16)));
double2 vector_cosine(double2) __asm__("_ZGVbN2v_cos");
extern int optional __attribute__((weak));

int counter = 7;
const int primes[4] = { 2, 3, 5, 7 };

__attribute__((used)) static void count(const struct host_launch *launch)
{
	struct host_result *result = *(struct host_result *const *)launch->kernarg;
	result->counter = ++counter; /* breakpoint */
	snprintf(result->text, sizeof(result->text), "%d", counter);
	result->cube_root = cbrt(counter);
	result->cosine = vector_cosine((double2){ 0, counter })[1];
	result->optional = &optional;
}

_Static_assert(HOST_CODE_OBJECT_VERSION == 1 && HOST_NOTE_TARGET == 1, "the note below says so");
__asm__(".pushsection .rodata\n"
        ".balign 64\n"
        ".globl count.kd\n"
        ".type count.kd, @object\n"
        ".size count.kd, 64\n"
        "count.kd: .long 0, 0, 8, 0\n"
        ".quad count - count.kd\n"
        ".zero 40\n"
        ".section .note.tandem, \"a\", @note\n"
        ".balign 4\n"
        ".long 7, 8, 1\n"
        ".asciz \"" HOST_NOTE_OWNER "\"\n"
        ".balign 4\n"
        ".long 1, 1\n"
        ".popsection");
