/* A model of ending.h: a close or a failure comes at any moment, and a sender may die while it holds a slot. The ring
 * is large enough never to fill, since ring.pml has that.
 *
 * It checks that the receiver gets all that a sender was told was accepted, that after a close it gets nothing else,
 * and that it comes to an end. A single sender's store may stay in a buffer, which the closer's pause outlasts. */
#ifndef SENDERS
#define SENDERS 1
#endif
#define EACH 2
#define TOTAL (SENDERS * EACH)

byte position, buffered_position;
bool marks[TOTAL];
bool is_ended, is_failed, is_closing, has_holes;
byte admissions, seal; /* with `is_sealed`, the word `last` */
bool is_sealed;

/* For the checks alone. */
bool accepted[TOTAL], refused[TOTAL], received[TOTAL];
byte senders_left = SENDERS;
bool has_died;

#define is_ready(at) (SENDERS == 1 -> position > (at) : ((at) < TOTAL && marks[at]))

#if SENDERS == 1
active proctype store_buffer()
{
end:
	do
	:: atomic { position < buffered_position -> position++ }
	od
}
#endif

active [SENDERS] proctype sender()
{
	byte at, sent;
	bool is_late;
	do
	:: sent == EACH -> break
	:: else ->
#if SENDERS == 1
		at = sent;
		if
		:: is_ended -> break
		:: else
		fi;
		buffered_position = at + 1;
#else
		at = position;
		if
		:: is_ended -> break
		:: else
		fi;
		atomic { at = position; position++ }
		if
		:: has_died = true; break
		:: marks[at] = true
		fi;
#endif
#ifndef NO_ADMISSION /* a planted fault */
		if
		:: is_closing ->
			atomic { /* an atomic operation with release order empties the buffer */
				position = (SENDERS == 1 -> buffered_position : position);
				is_late = is_sealed && at >= seal;
				admissions = admissions + !is_sealed
			}
			is_late = is_late || (SENDERS > 1 && is_failed)
		:: else
		fi;
#endif
		atomic { accepted[at] = !is_late; refused[at] = is_late; sent++ }
	od;
	senders_left--
}

inline stop_senders()
{
	is_closing = true;
#if SENDERS == 1 && !defined(NO_SETTLING) /* a planted fault */
	end_at = buffered_position;
	position >= end_at;
#endif
	do
	:: atomic { !is_sealed -> seen = admissions }
	   end_at = position;
	   atomic {
		if
		:: !is_sealed && admissions == seen -> is_sealed = true; seal = end_at
		:: else
		fi
	   }
	:: is_sealed -> break
	od
}

/* It closes, or fails the channel for no fault of a sender's, or fails it because one has died. */
active proctype ender()
{
	byte seen, end_at;
	if
	:: is_ended = true; stop_senders(); senders_left == 0
	:: skip
	fi;
	if
	:: is_ended && !has_died
	:: else -> atomic { is_ended = true; is_failed = true }; stop_senders(); has_holes = true
	fi
}

active proctype receiver()
{
	byte at, i;
	bool ready, sees_holes;
	do
	:: is_ready(at) || is_sealed && (at >= seal || has_holes) ->
		ready = is_ready(at);
		atomic { i = is_ended; sees_holes = has_holes }
#ifndef NO_WAIT_FOR_SEAL /* a planted fault */
		!i || is_sealed;
#endif
		if
		:: i && is_sealed && at >= seal -> break
		:: else
		fi;
		if
		:: ready -> received[at] = true; at++
		:: !ready && sees_holes -> at = at + !is_ready(at)
		:: else
		fi
	od;
	senders_left == 0;
	for (i : 0 .. TOTAL - 1) {
		assert(!accepted[i] || received[i]);
		assert(!refused[i] || !received[i] || (SENDERS > 1 && is_failed))
	}
}
