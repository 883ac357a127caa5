/* A model of piece.h and turn.h: two senders and two receivers share a ring of records, which are short or have two
 * pieces. A sender may give a long one up. The ring is large enough never to fill, since ring.pml has that.
 *
 * It checks that nothing comes between a record's pieces, that one receiver gets them both, that each whole record
 * arrives and no other, and that turns put them back in order. */
#define MEMBERS 2
#define SLOTS (2 * MEMBERS)
#define SEND 0
#define RECEIVE 1

mtype = { WHOLE, FIRST, LAST };
mtype kinds[SLOTS]; /* 0 until it is committed */
byte authors[SLOTS];
byte position[2], turn;
bool is_streaming[2];

/* For the checks alone. */
byte senders_left = MEMBERS, sent, passed_on, latest;

/* tandem_has_the_way_() and tandem_claim_(), for the position `at`. */
inline try_to_claim(side, must)
{
	atomic {
		has_claimed = streams || !is_streaming[side];
		streams = streams || has_claimed && (must);
		is_streaming[side] = is_streaming[side] || streams
	}
	atomic {
#ifdef NO_SECOND_LOOK /* a planted fault: it goes on to the next position, and does not ask for the way again */
		at = (side == SEND -> position[side] : at);
#endif
		has_claimed = has_claimed && position[side] == at;
		position[side] = position[side] + has_claimed
	}
}

inline end_streaming(side)
{
	atomic { is_streaming[side] = is_streaming[side] && !streams; streams = false }
}

inline send(kind)
{
	do
	:: streams || !is_streaming[SEND] ->
		at = position[SEND];
		try_to_claim(SEND, kind != WHOLE);
		if
		:: has_claimed -> break
		:: else
		fi
	od;
	atomic { kinds[at] = kind; authors[at] = _pid; sent = sent + (kind != FIRST) }
}

active [MEMBERS] proctype sender()
{
	byte at;
	bool streams, has_claimed;
	if
	:: send(WHOLE)
	:: send(FIRST);
	   if
	   :: send(LAST); assert(kinds[at - 1] == FIRST && authors[at - 1] == _pid)
	   :: skip
	   fi
	fi;
	end_streaming(SEND);
	senders_left--
}

#define has_piece(at) ((at) < SLOTS && kinds[at])

active [MEMBERS] proctype receiver()
{
	byte at, start;
	bool streams, has_claimed, has_begun;
	do
	:: atomic { has_piece(position[RECEIVE]) && (streams || !is_streaming[RECEIVE]) -> at = position[RECEIVE] }
	   try_to_claim(RECEIVE, kinds[at] == FIRST);
	   if
	   :: has_claimed ->
		assert(kinds[at] != LAST || has_begun);
		atomic { start = (has_begun -> start : at); has_begun = kinds[at] == FIRST }
		if
		:: !has_begun ->
			end_streaming(RECEIVE);
#ifndef NO_TURNS /* a planted fault */
			turn == start;
#endif
			atomic { assert(at >= latest); latest = at; passed_on++ }
			turn = at + 1
		:: else
		fi
	   :: !has_claimed && !has_begun && !has_piece(position[RECEIVE]) -> end_streaming(RECEIVE)
	   :: else
	   fi
	:: senders_left == 0 && position[RECEIVE] == position[SEND] -> end_streaming(RECEIVE); break
	od;
	passed_on == sent
}
