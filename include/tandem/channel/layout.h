/* What flags and channels keep in shared memory. Callers use pointers to these, and leave the fields alone. */
#ifndef TANDEM_CHANNEL_LAYOUT_H
#define TANDEM_CHANNEL_LAYOUT_H

#include "language.h"

#define TANDEM_CHANNEL_VERSION 1

/* Of a flag, a channel and its first slot. Two cache lines, since processors fetch them in pairs. */
#define TANDEM_CHANNEL_ALIGNMENT 128
#define TANDEM_ON_OWN_LINES_ __attribute__((aligned(TANDEM_CHANNEL_ALIGNMENT)))

/* A timeout is in nanoseconds on the host and in polls in a kernel. With 0 a call tries once. */
#define TANDEM_FOREVER (~(tandem_ulong)0)

typedef enum {
	TANDEM_OK,
	TANDEM_TIMED_OUT,
	TANDEM_CLOSED,
	TANDEM_CANCELLED,
	TANDEM_MISMATCH, /* the wrong element size, or a send on a receiver's port or the reverse */
} tandem_status;

enum {
	TANDEM_SENDERS_,
	TANDEM_RECEIVERS_,
};

/* The bits of tandem_control_.state. */
#define TANDEM_CLOSED_BIT_ 1u
#define TANDEM_CANCELLED_BIT_ 2u
#define TANDEM_SLEEPING_BIT_(side) (4u << (side))
#define TANDEM_SLEEPING_BITS_ (TANDEM_SLEEPING_BIT_(TANDEM_SENDERS_) | TANDEM_SLEEPING_BIT_(TANDEM_RECEIVERS_))

/* What ends a wait, apart from the awaited thing itself. Often read and seldom written. */
typedef struct {
	tandem_uint version;
	tandem_atomic_ state;
	tandem_ulong signal; /* a handle of cl_tandem_signal, or 0 */
	tandem_ulong owner;  /* for the host alone: the address of a tandem_owner_, or 0 */
} tandem_control_;

typedef struct {
	tandem_control_ control;
	tandem_atomic_ value TANDEM_ON_OWN_LINES_;
} tandem_flag;

typedef struct {
	tandem_atomic_ position;
} TANDEM_ON_OWN_LINES_ tandem_side_;

/* The marks and the slots follow. Offsets are in bytes from the start of the channel. */
typedef struct {
	tandem_control_ control;
	tandem_uint element_size;
	tandem_uint capacity;
	tandem_ulong marks_offset[2]; /* 0 for a side with one member */
	tandem_ulong slots_offset;
	tandem_atomic_ senders_left;
	tandem_side_ sides[2];
} tandem_channel;

#endif
