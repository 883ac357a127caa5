/* A model of sleeping and waking in tandem/channel.h. A commit's store may stay in a buffer while its author looks at
 * the sleeping bit, as no fence lies between them. A short sleep outlasts that delay and ends by itself; a long one
 * is modelled as ending only when the signal changes, so that a lost wake-up is a deadlock. */
#define COMMITS 3
#define SLEEPERS 2

byte committed, visible, signal;
bool sleeping, cancelled;

active proctype store_buffer()
{
end:
	do
	:: atomic { visible < committed -> visible++ }
	od
}

active proctype committer()
{
	bool found;
	do
	:: committed < COMMITS ->
		committed++;
		if
		:: sleeping ->
			/* An atomic operation with release order empties the buffer. */
			atomic { visible = committed; found = sleeping; sleeping = false }
			if
			:: found -> signal++
			:: else
			fi
		:: else
		fi
	:: committed == COMMITS -> break
	:: committed < COMMITS ->
		atomic { visible = committed; cancelled = true; found = sleeping }
		if
		:: found -> signal++
		:: else
		fi;
		break
	od
}

active [SLEEPERS] proctype sleeper()
{
	byte wanted, seen, before;
	bool short_sleep = true;
	select(wanted : 1 .. COMMITS);
	do
	:: atomic { before = seen; seen = signal }
	   short_sleep = short_sleep || seen != before;
	   sleeping = true;
#ifndef NO_SECOND_CHECK /* a planted fault */
	   if
	   :: visible >= wanted || cancelled -> break
	   :: else
	   fi;
#endif
#if defined(NO_SHORT_SLEEP) || defined(NO_SECOND_CHECK) /* planted faults */
	   short_sleep = false;
#endif
	   if
	   :: signal != seen
	   :: atomic { short_sleep && visible == committed -> short_sleep = false }
	   fi;
	   if
	   :: visible >= wanted || cancelled -> break
	   :: else
	   fi
	od
}
