/* Whether an agent can run a code object. */
#include "runtime/loader/code_object.h"

#include <string.h>

#include "chips/apu.h"
#include "util/x86_64_level.h"

#define FLAGS_MACHINE 0xffu
#define FLAGS_XNACK 0x300u
#define FLAGS_XNACK_OFF 0x200u
#define FLAGS_XNACK_ON 0x300u

static const char *gpu_mismatch(uint32_t flags, const struct agent_properties *agent)
{
	const struct apu *apu = apu_by_name(agent->target);
	uint32_t machine = flags & FLAGS_MACHINE;
	if (!apu || !machine ||
	    (machine != agent->elf_machine && machine != apu->elf_machine && machine != apu->elf_generic_machine))
		return "it is for another chip";
	bool xnack = strstr(agent->isa_name, ":xnack+");
	if ((flags & FLAGS_XNACK) == (xnack ? FLAGS_XNACK_OFF : FLAGS_XNACK_ON))
		return "it is for the other XNACK mode; build it without an xnack feature";
	return NULL;
}

const char *code_object_mismatch(const struct code_object *object, const struct agent *agent)
{
	if (object->for_host != (agent->properties.type == HSA_DEVICE_TYPE_CPU))
		return object->for_host ? "it is for the CPU" : "it is for a GPU";
	if (!object->for_host)
		return gpu_mismatch(object->elf_flags, &agent->properties);
	return object->x86_64_level > x86_64_level() ? "it needs instructions that this CPU lacks" : NULL;
}
