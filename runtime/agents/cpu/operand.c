#include "runtime/agents/cpu/operand.h"

#include <string.h>

#include "util/macros.h"

#define NO_INDEX 4
#define HAS_SIB 4
#define NO_BASE 5

/* What comes before the ModRM byte. */
struct opcode {
	unsigned map, code;
	unsigned high_index, high_base; /* 0 or 8 */
	bool is_evex;
	const uint8_t *end;
};

static uintptr_t register_value(const mcontext_t *machine, unsigned number)
{
	static const int places[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
		                      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15 };
	return machine->gregs[places[number]];
}

static bool is_canonical(uintptr_t address)
{
	return (intptr_t)(address << 16) >> 16 == (intptr_t)address;
}

static struct opcode read_opcode(const uint8_t *at)
{
	while (*at == 0x66 || *at == 0xf0 || *at == 0xf2 || *at == 0xf3 || *at == 0x2e || *at == 0x3e)
		at++;
	struct opcode opcode = { .is_evex = *at == 0x62 };
	if (*at == 0xc5) { /* the short VEX prefix */
		opcode.map = 1;
		at += 2;
	} else if (*at == 0xc4 || opcode.is_evex) {
		opcode.high_index = at[1] & 0x40 ? 0 : 8;
		opcode.high_base = at[1] & 0x20 ? 0 : 8;
		opcode.map = at[1] & 7;
		at += opcode.is_evex ? 4 : 3;
	} else {
		uint8_t rex = (*at & 0xf0) == 0x40 ? *at++ : 0;
		opcode.high_index = rex & 2 ? 8 : 0;
		opcode.high_base = rex & 1 ? 8 : 0;
		if (*at == 0x0f) {
			opcode.map = at[1] == 0x38 ? 2 : at[1] == 0x3a ? 3 : 1;
			at += opcode.map == 1 ? 1 : 2;
		}
	}
	opcode.code = *at;
	opcode.end = at + 1;
	return opcode;
}

static uintptr_t address_in_modrm(const mcontext_t *machine, const struct opcode *opcode)
{
	const uint8_t *at = opcode->end;
	unsigned mode = *at >> 6, base = *at++ & 7;
	/* A register, a constant of the code, or a displacement whose unit only the whole table of opcodes gives. */
	if (mode == 3 || (mode == 0 && base == NO_BASE) || (mode == 1 && opcode->is_evex && at[base == HAS_SIB]))
		return 0;
	uintptr_t address = 0;
	if (base == HAS_SIB) {
		unsigned index = (*at >> 3 & 7) | opcode->high_index;
		if (index != NO_INDEX)
			address = register_value(machine, index) << (*at >> 6);
		base = *at++ & 7;
	}
	bool has_base = mode != 0 || base != NO_BASE;
	if (has_base)
		address += register_value(machine, base | opcode->high_base);
	int32_t displacement = 0;
	if (mode == 2 || !has_base)
		memcpy(&displacement, at, sizeof(displacement));
	else if (mode == 1)
		displacement = *at < 0x80 ? *at : *at - 0x100;
	return address + displacement;
}

uintptr_t operand_address(const mcontext_t *machine)
{
	struct opcode opcode = read_opcode((const uint8_t *)machine->gregs[REG_RIP]);
	unsigned code = opcode.code;
	if (opcode.map == 0 && code >= 0xa4 && code <= 0xab) { /* as in memcpy() and memset() */
		uintptr_t target = machine->gregs[REG_RDI];
		return is_canonical(target) ? (uintptr_t)machine->gregs[REG_RSI] : target;
	}
	if (opcode.map == 0 && code >= 0xa0 && code <= 0xa3) { /* the address is a constant */
		uintptr_t address;
		memcpy(&address, opcode.end, sizeof(address));
		return address;
	}
	/* These have no ModRM byte: a return, a halt and an interrupt, and whatever has a prefix that we do not know.
	 */
	if (opcode.map == 0 && (code == 0xc3 || code == 0xf4 || code == 0xcd || (code >= 0x64 && code <= 0x67)))
		return 0;
	bool has_many = opcode.map == 2 && ((code & ~3U) == 0x90 || (code & ~3U) == 0xa0); /* gathers and scatters */
	return has_many ? 0 : address_in_modrm(machine, &opcode);
}
