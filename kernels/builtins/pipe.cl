/* Pipes (kernels/abi/pipe.h), under the names that clang calls. No function waits for another work-item, so the lanes
 * of a wave cannot block each other, and kernels on both devices may use a pipe at the same time. */
#include "kernels/abi/pipe.h"
#include "kernels/builtins/builtins.h"

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define SCOPE memory_scope_all_svm_devices

/* A reservation has the number of its packets in the upper half and its first slot in the lower. */
#define NO_RESERVATION ULONG_MAX

/* A slot's turn is twice the lap, plus this. */
enum side {
	WRITER,
	READER
};

typedef global struct pipe_header *pipe_pointer;

static global atomic_ulong *position_of(pipe_pointer ring, enum side side)
{
	return (global atomic_ulong *)(side == WRITER ? &ring->write_position : &ring->read_position);
}

static global atomic_uint *turn_of(pipe_pointer ring, uint slot)
{
	return (global atomic_uint *)(ring + 1) + slot;
}

/* `count` is at most the capacity. */
static ulong advance(pipe_pointer ring, ulong position, uint count)
{
	uint lap = position >> 32, slot = position, to_end = ring->capacity - slot;
	return count < to_end ? upsample(lap, slot + count) : upsample(lap + 1, count - to_end);
}

static bool slots_are_ready(pipe_pointer ring, enum side side, ulong first, uint count)
{
	for (uint i = 0; i < count; i++) {
		ulong position = advance(ring, first, i);
		/* Acquire, paired with commit(): the other side has finished with the slot. */
		uint turn = atomic_load_explicit(turn_of(ring, position), memory_order_acquire, SCOPE);
		if (turn != 2 * (uint)(position >> 32) + side)
			return false;
	}
	return true;
}

static ulong reserve(pipe_pointer ring, enum side side, uint count)
{
	if (count > ring->capacity)
		return NO_RESERVATION;
	global atomic_ulong *next = position_of(ring, side);
	for (;;) {
		ulong first = atomic_load_explicit(next, memory_order_relaxed, SCOPE);
		bool ready = slots_are_ready(ring, side, first, count);
		/* Slots that are not ready prove the pipe full or empty only if nobody has moved on meanwhile. */
		if (!ready && atomic_load_explicit(next, memory_order_relaxed, SCOPE) == first)
			return NO_RESERVATION;
		if (ready && atomic_compare_exchange_strong_explicit(next, &first, advance(ring, first, count),
		                                                     memory_order_relaxed, memory_order_relaxed, SCOPE))
			return upsample(count, (uint)first);
	}
}

static uint reserved_count(ulong reservation)
{
	return reservation == NO_RESERVATION ? 0 : reservation >> 32;
}

static uint reserved_slot(pipe_pointer ring, ulong reservation, uint index)
{
	return advance(ring, (uint)reservation, index);
}

static void commit(pipe_pointer ring, ulong reservation)
{
	/* Release, paired with slots_are_ready(). */
	for (uint i = 0; i < reserved_count(reservation); i++)
		atomic_fetch_add_explicit(turn_of(ring, reserved_slot(ring, reservation, i)), 1, memory_order_release,
		                          SCOPE);
}

/* `bytes` and `alignment` are constants once this is inlined. */
static void copy_packet(void *to, const void *from, uint bytes, uint alignment)
{
	if (alignment >= sizeof(uint))
		for (uint i = 0; i < bytes; i += sizeof(uint))
			__builtin_memcpy((uint *)((char *)to + i), (const uint *)((const char *)from + i),
			                 sizeof(uint));
	else
		for (uint i = 0; i < bytes; i++)
			((char *)to)[i] = ((const char *)from)[i];
}

static int transfer(pipe_pointer ring, enum side side, ulong reservation, uint index, void *packet, uint bytes,
                    uint alignment)
{
	if (index >= reserved_count(reservation) || bytes > ring->packet_bytes)
		return -1;
	global char *slots = (global char *)ring + pipe_slots_offset(ring->capacity);
	global char *slot = slots + (ulong)reserved_slot(ring, reservation, index) * ring->packet_bytes;
	if (side == WRITER)
		copy_packet(slot, packet, bytes, alignment);
	else
		copy_packet(packet, slot, bytes, alignment);
	return 0;
}

static int transfer_one(pipe_pointer ring, enum side side, void *packet, uint bytes, uint alignment)
{
	ulong reservation = bytes <= ring->packet_bytes ? reserve(ring, side, 1) : NO_RESERVATION;
	int status = transfer(ring, side, reservation, 0, packet, bytes, alignment);
	commit(ring, reservation);
	return status;
}

static ulong reserve_for_group(pipe_pointer ring, enum side side, uint count)
{
	return work_group_reduce_max(is_first_work_item() ? reserve(ring, side, count) : 0);
}

static void commit_for_group(pipe_pointer ring, ulong reservation)
{
	work_group_barrier(CLK_GLOBAL_MEM_FENCE, SCOPE);
	if (is_first_work_item())
		commit(ring, reservation);
}

static ulong reserve_for_sub_group(pipe_pointer ring, enum side side, uint count)
{
	return sub_group_broadcast(get_sub_group_local_id() == 0 ? reserve(ring, side, count) : 0, 0);
}

static void commit_for_sub_group(pipe_pointer ring, ulong reservation)
{
	sub_group_barrier(CLK_GLOBAL_MEM_FENCE, SCOPE);
	if (get_sub_group_local_id() == 0)
		commit(ring, reservation);
}

static uint packet_count(pipe_pointer ring)
{
	/* Acquire, to read the writers' position second. It has no partner: the count is a snapshot, and is clamped. */
	ulong read = atomic_load_explicit(position_of(ring, READER), memory_order_acquire, SCOPE);
	ulong written = atomic_load_explicit(position_of(ring, WRITER), memory_order_relaxed, SCOPE);
	uint laps = (written >> 32) - (read >> 32);
	return min((ulong)laps * ring->capacity + (uint)written - (uint)read, (ulong)ring->capacity);
}

#define AS_NUMBER(id) ((ulong)__builtin_astype(id, global void *))
#define AS_ID(reservation) __builtin_astype((global void *)(reservation), reserve_id_t)

/* Clang passes each function the pipe as `handle`, its own arguments, and then the layout of a packet. */
#define ENTRY(Result, name, expression, ...)                                                                           \
	Result name(__VA_ARGS__, __attribute__((unused)) uint bytes, __attribute__((unused)) uint alignment)           \
	{                                                                                                              \
		pipe_pointer ring = __builtin_astype(handle, pipe_pointer);                                            \
		return expression;                                                                                     \
	}

#define DEFINE_SIDE(verb, Pipe, suffix, side)                                                                          \
	ENTRY(int, __##verb##_pipe_2, transfer_one(ring, side, packet, bytes, alignment), Pipe handle, void *packet)   \
	ENTRY(int, __##verb##_pipe_4, transfer(ring, side, AS_NUMBER(id), index, packet, bytes, alignment),            \
	      Pipe handle, reserve_id_t id, uint index, void *packet)                                                  \
	ENTRY(reserve_id_t, __reserve_##verb##_pipe, AS_ID(reserve(ring, side, count)), Pipe handle, uint count)       \
	ENTRY(void, __commit_##verb##_pipe, commit(ring, AS_NUMBER(id)), Pipe handle, reserve_id_t id)                 \
	ENTRY(reserve_id_t, __work_group_reserve_##verb##_pipe, AS_ID(reserve_for_group(ring, side, count)),           \
	      Pipe handle, uint count)                                                                                 \
	ENTRY(void, __work_group_commit_##verb##_pipe, commit_for_group(ring, AS_NUMBER(id)), Pipe handle,             \
	      reserve_id_t id)                                                                                         \
	ENTRY(reserve_id_t, __sub_group_reserve_##verb##_pipe, AS_ID(reserve_for_sub_group(ring, side, count)),        \
	      Pipe handle, uint count)                                                                                 \
	ENTRY(void, __sub_group_commit_##verb##_pipe, commit_for_sub_group(ring, AS_NUMBER(id)), Pipe handle,          \
	      reserve_id_t id)                                                                                         \
	ENTRY(uint, __get_pipe_num_packets_##suffix, packet_count(ring), Pipe handle)                                  \
	ENTRY(uint, __get_pipe_max_packets_##suffix, ring->capacity, Pipe handle)

DEFINE_SIDE(read, read_only pipe char, ro, READER)
DEFINE_SIDE(write, write_only pipe char, wo, WRITER)

OVERLOAD bool is_valid_reserve_id(reserve_id_t id)
{
	return AS_NUMBER(id) != NO_RESERVATION;
}
