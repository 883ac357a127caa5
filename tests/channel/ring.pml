/* A model of ring.h. As in the other models, every access to shared memory is a step of its own, so that spin tries all
 * their orders; what the acquire and release orders are there to guarantee is taken as given.
 *
 * It checks that no slot is used by two at once or before it is ready, that each message arrives once and in its
 * sender's order, that receivers stop only when all is delivered, and that nobody is left waiting.
 * Positions wrap at 16, which is more than twice as far as any member can fall behind. */
#define CAPACITY 2
#ifndef TOTAL
#define TOTAL 4
#endif
#define EACH ((TOTAL + SENDERS - 1) / SENDERS)
#define QUOTA smaller(EACH, TOTAL - _pid * EACH)
#define START (16 - CAPACITY)
#define SEND 0
#define RECEIVE 1
#define EVERYONE 255

#define wrap(position) ((position) & 15)
#define slot(position) ((position) & (CAPACITY - 1))
#define distance(from, to) (wrap((to) - (from)) < 8 -> wrap((to) - (from)) : 0)
#define smaller(a, b) ((a) < (b) -> (a) : (b))
#define many(side) ((side) == SEND -> SENDERS > 1 : RECEIVERS > 1)
#define mark(side, position) marks[(side) * CAPACITY + slot(position)]

byte shared_position[2] = START;
byte marks[2 * CAPACITY] = START;
byte slots[CAPACITY]; /* 0, or a message's number + 1 */
byte senders_left = SENDERS;
bool closed;

/* For the checks alone. Polling is modelled as waiting for any change, so that an endless wait is a deadlock. */
byte changed, delivered; /* `changed` has a bit for each member */
bool arrived[TOTAL];

inline begin_attempt()
{
	changed = changed & ~(1 << _pid);
	position = 0;
	count = 0;
	if
	:: wanted = 1
	:: wanted = 2
	fi
}

inline await_change()
{
	atomic { changed & (1 << _pid) -> position = 0; wanted = 0 }
}

/* One load of tandem_count_ready_(). It leaves `i` 0 once it has seen enough. */
inline look(side)
{
	i = wrap(position + count - (side == SEND -> CAPACITY : 0));
	i = distance(i, (many(1 - side) -> mark(1 - side, i) : shared_position[1 - side]));
	count = smaller(count + i, wanted);
	i = i > 0 && many(1 - side) && count < wanted;
	count = (i -> count : smaller(count, CAPACITY - slot(position)))
}

inline claim(side)
{
	position = shared_position[side];
	do
	:: atomic {
		look(side);
		if
		:: i -> i = 0
		:: !i && (count == 0 || !many(side)) -> wanted = 0; break
		:: else -> i = 1
		fi
	   }
	   atomic {
		if
		:: i && shared_position[side] == position ->
			shared_position[side] = wrap(position + count);
			changed = EVERYONE;
			wanted = 0;
			i = 0;
			break
		:: i && shared_position[side] != position -> position = shared_position[side]; count = 0; i = 0
		:: else
		fi
	   }
	od
}

inline commit(side)
{
#ifdef FIRST_MARK_FIRST /* a planted fault */
	if
	:: many(side) -> mark(side, position) = wrap(position + count)
	:: else
	fi;
#endif
	if
	:: many(side) && count == 2 -> mark(side, position + 1) = wrap(position + count)
	:: else
	fi;
	atomic {
		if
		:: many(side) -> mark(side, position) = wrap(position + count)
		:: else -> shared_position[side] = wrap(position + count)
		fi;
		changed = EVERYONE;
		position = 0;
		count = 0
	}
}

active [SENDERS] proctype sender()
{
	byte position, wanted, count, i, sent;
	do
	:: sent == QUOTA -> break
	:: else ->
		atomic { begin_attempt(); wanted = smaller(wanted, QUOTA - sent) }
		claim(SEND);
		if
		:: count == 0 -> await_change()
		:: else ->
			atomic {
				for (i : 0 .. count - 1) {
					assert(slots[slot(position + i)] == 0);
					slots[slot(position + i)] = _pid * EACH + sent + 1;
					sent++
				}
				i = 0
			}
			commit(SEND)
		fi
	od;
	atomic { senders_left--; i = senders_left }
	if
	:: i == 0 -> atomic { closed = true; changed = EVERYONE }
	:: else
	fi
}

active [RECEIVERS] proctype receiver()
{
	byte position, wanted, count, i, message;
	byte lowest[SENDERS];
	bool was_closed;
	do
	:: atomic { begin_attempt(); was_closed = closed }
	   claim(RECEIVE);
#ifdef LATE_CLOSE_CHECK /* a planted fault */
	   was_closed = closed;
#define drained true
#else
#define drained (position == shared_position[SEND])
#endif
	   if
	   :: count == 0 ->
		if
		:: was_closed && drained -> break
		:: else -> await_change()
		fi
	   :: else ->
		atomic {
			for (i : 0 .. count - 1) {
				assert(slots[slot(position + i)] != 0);
				message = slots[slot(position + i)] - 1;
				slots[slot(position + i)] = 0;
				assert(!arrived[message] && message >= lowest[message / EACH]);
				arrived[message] = true;
				lowest[message / EACH] = message;
				delivered++
			}
			i = 0;
			message = 0
		}
		commit(RECEIVE)
	   fi
	od;
	assert(shared_position[RECEIVE] == wrap(START + TOTAL));
	assert(RECEIVERS > 1 || delivered == TOTAL)
}
