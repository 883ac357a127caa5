/* A model of call.h: callers that may give up at any moment share a ring of one slot with a server. It checks that a
 * reply reaches only its own caller, that a slot is freed once and by the last to need it, and that none is lost. */
#define CALLERS 2
#define EACH 2

mtype = { FREE, FILLING, SENT, SERVED, ASKED, REPLIED, GIVEN_UP };
mtype slot = FREE, stage;
byte bytes, users;
byte callers_left = CALLERS;

inline free_slot()
{
	atomic { assert(slot == SERVED && users == 1); users = 0; slot = FREE }
}

/* Whoever wins is done with the slot. */
inline decide(outcome)
{
#ifdef PLAIN_DECISION /* a planted fault */
	has_won = stage == ASKED;
#endif
	atomic {
#ifndef PLAIN_DECISION
		has_won = stage == ASKED;
#endif
		stage = (has_won -> outcome : stage);
		users = users - has_won
	}
}

active [CALLERS] proctype caller()
{
	byte i;
	bool has_won;
	for (i : 1 .. EACH) {
		atomic { slot == FREE -> slot = FILLING; users = 2 }
		stage = ASKED;
		bytes = EACH * _pid + i;
		slot = SENT;
		if
		:: stage == REPLIED -> has_won = false
		:: decide(GIVEN_UP)
		fi;
		if
		:: !has_won -> assert(bytes == 100 + EACH * _pid + i); free_slot()
		:: else
		fi
	}
	callers_left--
}

active proctype server()
{
	bool has_won;
	do
	:: atomic { slot == SENT -> slot = SERVED }
	   if
	   :: stage == ASKED -> bytes = bytes + 100; decide(REPLIED)
	   :: else -> has_won = false
	   fi;
	   if
	   :: !has_won -> free_slot()
	   :: else
	   fi
	:: callers_left == 0 && slot == FREE -> break
	od
}
