/* What flags and channels keep in memory. Callers use pointers to these, and leave the fields alone.
 *
 * A channel has a head and a body. The head has all that must be trusted, such as sizes and this process's pointers.
 * The body has the indices and the slots. It follows the head, unless it lies in a file that other processes map. */
#ifndef TANDEM_CHANNEL_LAYOUT_H
#define TANDEM_CHANNEL_LAYOUT_H

#include "language.h"

#define TANDEM_CHANNEL_VERSION 2

/* Of a flag, a channel and its first slot. Two cache lines, since processors fetch them in pairs. */
#define TANDEM_CHANNEL_ALIGNMENT 128
#define TANDEM_ON_OWN_LINES_ __attribute__((aligned(TANDEM_CHANNEL_ALIGNMENT)))

/* A timeout is in nanoseconds on the host and in polls in a kernel. With 0 a call tries once. */
#define TANDEM_FOREVER (~(tandem_ulong)0)

/* Why a call did less than it was asked to. */
typedef enum {
	TANDEM_OK,
	TANDEM_TIMED_OUT,
	TANDEM_CLOSED,
	TANDEM_CANCELLED,
	TANDEM_MISMATCH,      /* the call does not fit the port's side, the channel's kind or its element size */
	TANDEM_FAILED,        /* a launch that was given the channel has faulted, was stopped or could not run */
	TANDEM_PEER_LOST,     /* the other process has died */
	TANDEM_CORRUPT,       /* the indices make no sense */
	TANDEM_TOO_LONG,      /* a record, request or reply is longer than the room for it */
	TANDEM_WRONG_VERSION, /* host and kernel were built with different versions of this header */
} tandem_status;

/* The two ends of a channel. */
typedef enum {
	TANDEM_SENDERS,
	TANDEM_RECEIVERS,
} tandem_side;

enum {
	TANDEM_KIND_ELEMENTS_,
	TANDEM_KIND_RECORDS_,
	TANDEM_KIND_CALLS_,
};

/* The bits of `state`, which are never cleared. Every version has the first at the same place, and takes 4 and 8 for
 * its own. */
#define TANDEM_WRONG_VERSION_BIT_ 2u
#define TANDEM_CANCELLED_BIT_ (1u << 4)
#define TANDEM_CORRUPT_BIT_ (1u << 5)
#define TANDEM_CLOSED_BIT_ (1u << 6)
#define TANDEM_FAILED_BIT_ (1u << 7)
#define TANDEM_PEER_LOST_BIT_ (1u << 8)
#define TANDEM_RECEIVER_GONE_BIT_ (1u << 9) /* whoever failed may have been a receiver */
#define TANDEM_SEALED_BIT_ (1u << 10)
#define TANDEM_HOLES_BIT_ (1u << 11) /* a span that is not committed by now never will be */
#define TANDEM_SKIPPED_BIT_ (1u << 12)
#define TANDEM_WATCHED_BIT_ (1u << 13) /* there is a watchdog */

#define TANDEM_STOPPING_BITS_ (TANDEM_WRONG_VERSION_BIT_ | TANDEM_CANCELLED_BIT_ | TANDEM_CORRUPT_BIT_)
#define TANDEM_FAILURE_BITS_ (TANDEM_FAILED_BIT_ | TANDEM_PEER_LOST_BIT_)

/* The bits of a bed's `sleep`. Those above them count wake-ups. */
#define TANDEM_ASLEEP_ 1u  /* a thread sleeps on this word */
#define TANDEM_ARMED_ 2u   /* a descriptor is to become readable */
#define TANDEM_EXACT_ 4u   /* there is a descriptor, so no wake-up may be missed */
#define TANDEM_CLOSING_ 8u /* a commit must find out whether it was in time */
#define TANDEM_ONE_WAKE_ 16u

/* Where one side waits. Only waiting and waking write it. */
typedef struct {
	tandem_atomic_ sleep, waiters;
	tandem_atomic_ wakers_core; /* see wake.h */
} TANDEM_ON_OWN_LINES_ tandem_bed_;

/* The start of a body. */
typedef struct {
	tandem_atomic_ state; /* of a shared channel: what any process has set */
	tandem_atomic_ last;  /* see ending.h */
	tandem_atomic_ members_left[2];
	tandem_bed_ beds[2];
} tandem_common_;

/* The start of a head. Often read and seldom written. */
typedef struct {
	tandem_uint version;
	tandem_atomic_ state;
	tandem_ulong signals[2];       /* handles of cl_tandem_signal for each side, or 0 */
	tandem_ulong keeper;           /* the address of a tandem_keeper_; 0 if nobody can be woken */
	tandem_ulong destroy, context; /* for the host: the function that frees it, and what that needs */
	tandem_uint is_shared;
	tandem_uint longest_sleep_ns;
	tandem_atomic_ spin_ns;
} tandem_control_;

typedef struct {
	tandem_atomic_ count;
} TANDEM_ON_OWN_LINES_ tandem_visitors_;

typedef struct {
	tandem_control_ control;
	tandem_atomic_ value TANDEM_ON_OWN_LINES_;
	tandem_visitors_ visitors[2]; /* host threads and kernels that are still in a call that changed it */
	tandem_common_ common;
} tandem_flag;

/* A 64-bit count made of 32-bit atomics: an era has 2^30 steps. */
typedef struct {
	tandem_atomic_ low, eras;
} tandem_counter_;

#define TANDEM_ERA_BITS_ 30

typedef struct {
	tandem_counter_ position, records;
	tandem_atomic_ is_streaming; /* one member has the side to itself, for a record of several pieces */
	tandem_atomic_ turn;         /* of the receivers: see turn.h */
} TANDEM_ON_OWN_LINES_ tandem_index_;

/* The marks and the slots follow. */
typedef struct {
	tandem_common_ common;
	tandem_index_ sides[2];
} tandem_body_;

typedef struct {
	tandem_control_ control;
	tandem_uint kind;
	tandem_uint slot_size, slot_count;
	tandem_uint members[2];
	tandem_ulong body_offset;     /* in bytes from the head */
	tandem_ulong marks_offset[2]; /* in bytes from the body; 0 for a side without marks */
	tandem_ulong slots_offset;
	tandem_body_ own_body;
} tandem_channel;

/* A slot of a channel of records, and the first of each piece. */
typedef struct {
	tandem_uint size;  /* in bytes */
	tandem_uint slots; /* with TANDEM_FIRST_PIECE_ */
	tandem_ulong total;
} tandem_piece_header_;

#define TANDEM_FIRST_PIECE_ (1u << 31)

/* The start of a slot of a channel of calls. The request follows, and later the reply. */
typedef struct {
	tandem_atomic_ stage;
	tandem_uint size;
} __attribute__((aligned(16))) tandem_call_header_;

/* All that waiting on one side of a flag or channel needs, and waking it. */
typedef struct {
	TANDEM_SHARED_ tandem_control_ *control;
	TANDEM_SHARED_ tandem_common_ *common;
	tandem_uint side;
	bool is_shared;
} tandem_gate_;

TANDEM_INLINE_ tandem_gate_ tandem_gate_of_(tandem_gate_ gate, tandem_uint side)
{
	gate.side = side;
	return gate;
}

TANDEM_INLINE_ TANDEM_SHARED_ tandem_bed_ *tandem_bed_of_(tandem_gate_ gate)
{
	return &gate.common->beds[gate.side];
}

#endif
