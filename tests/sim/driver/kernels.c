#include "tests/sim/driver/kernels.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CODE_BYTES (128 << 10)

/* The caller closes it. */
static Elf *open_code_object(int version)
{
	uint32_t number = node_property("gfx_target_version");
	char path[PATH_MAX];
	snprintf(path, sizeof(path), CODE_FOLDER "/gfx%u%u%x.%d.co", number / 10000, number / 100 % 100, number % 100,
	         version);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	assert_non_null(elf);
	close(fd);
	return elf;
}

void kernels_load(int version)
{
	if (!client.code)
		client.code = allocate(CODE_BYTES, FINE);
	Elf *elf = open_code_object(version);
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		assert_in_range(segment.p_vaddr + segment.p_memsz, 0, CODE_BYTES);
		if (segment.p_type == PT_LOAD)
			memcpy(client.code + segment.p_vaddr, elf_rawfile(elf, NULL) + segment.p_offset,
			       segment.p_filesz);
	}
	elf_end(elf);
}

static uint64_t descriptor_offset(const char *kernel)
{
	char wanted[64];
	snprintf(wanted, sizeof(wanted), "%s.kd", kernel);
	Elf *elf = open_code_object(1);
	uint64_t offset = 0;
	GElf_Shdr header;
	GElf_Sym symbol;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
		for (int i = 0; header.sh_type == SHT_DYNSYM && gelf_getsym(elf_getdata(section, NULL), i, &symbol);
		     i++)
			if (strcmp(elf_strptr(elf, header.sh_link, symbol.st_name), wanted) == 0)
				offset = symbol.st_value;
	elf_end(elf);
	assert_int_not_equal(offset, 0);
	return offset;
}

void invalidate_instruction_cache(struct queue *queue)
{
	static const uint32_t acquire_memory[] = { 0xc0055800, 0x28840000, 0xffffffff, 0xff, 0, 0, 0 };
	uint64_t buffer = ADDRESS(memcpy(allocate(PAGE, FINE), acquire_memory, sizeof(acquire_memory)));
	uint32_t packet[16] = { 0x10000, 0xc0023f00, buffer, buffer >> 32, ARRAY_SIZE(acquire_memory) | 1 << 23, 0xa };
	queue_submit(queue, packet);
	queue_finish(queue);
}

hsa_kernel_dispatch_packet_t dispatch_packet(const char *kernel, uint32_t items, const uint64_t arguments[3])
{
	if (!client.code)
		kernels_load(1);
	const uint32_t *descriptor = (const uint32_t *)(client.code + descriptor_offset(kernel));
	return (hsa_kernel_dispatch_packet_t){
		.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | ACQUIRE(SYSTEM) | RELEASE(SYSTEM),
		.setup = 1,
		.workgroup_size_x = MIN(items, GROUP_SIZE),
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = items,
		.grid_size_y = 1,
		.grid_size_z = 1,
		.group_segment_size = descriptor[0],
		.private_segment_size = descriptor[1],
		.kernel_object = ADDRESS(descriptor),
		.kernarg_address = memcpy(allocate(PAGE, FINE), arguments, 3 * sizeof(*arguments)),
		.completion_signal = { ADDRESS(create_signal(1)) },
	};
}

bool is_complete(const hsa_kernel_dispatch_packet_t *packet)
{
	return signal_value((const amd_signal_t *)packet->completion_signal.handle) == 0;
}

void run_to_end(struct queue *queue, hsa_kernel_dispatch_packet_t packet)
{
	queue_submit(queue, &packet);
	assert_eventually(is_complete(&packet));
}

hsa_kernel_dispatch_packet_t start_waiting(struct queue *queue, const char *kernel, _Atomic uint32_t *word)
{
	_Atomic uint32_t *started = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t packet = DISPATCH(kernel, 1, ADDRESS(word), ADDRESS(started));
	queue_submit(queue, &packet);
	assert_eventually(*started);
	return packet;
}

void give_scratch(struct queue *queue, uint32_t lane_bytes, uint32_t waves)
{
	uint32_t wave_kib = divide_up(lane_bytes * 64, 1024), bytes = waves * wave_kib * 1024;
	uint64_t base = ADDRESS(allocate(bytes, COARSE));
	const uint32_t resource[] = { base, base >> 32 | 1u << 31, bytes, 0x00ea4fac };
	memcpy(queue->fields->scratch_resource_descriptor, resource, sizeof(resource));
	queue->fields->scratch_backing_memory_location = base;
	queue->fields->scratch_backing_memory_byte_size = bytes;
	queue->fields->scratch_wave64_lane_byte_size = lane_bytes;
	queue->fields->compute_tmpring_size = waves | wave_kib << 12;
}
