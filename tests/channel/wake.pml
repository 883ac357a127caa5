/* A model of wake.h. A commit's store may stay in a buffer while its author looks at the side's word, as no fence lies
 * between them. A short sleep outlasts that delay and ends by itself; a long one is modelled as ending only when the
 * word changes, so that a lost wake-up is a deadlock. An event loop has no timer at all. */
#define COMMITS 3
#ifndef SLEEPERS
#define SLEEPERS 2
#endif

byte committed, visible;
bool asleep, armed, exact; /* with `wakes`, the side's word */
byte wakes;
bool readable, cancelled;

active proctype store_buffer()
{
end:
	do
	:: atomic { visible < committed -> visible++ }
	od
}

active proctype committer()
{
	bool wakes_threads, wakes_descriptor;
	do
	:: committed < COMMITS ->
		committed++;
		if
		:: asleep || armed || exact ->
			/* An atomic operation with release order empties the buffer. */
			atomic {
				visible = committed;
				wakes_threads = asleep;
				wakes_descriptor = armed;
				asleep = false;
				armed = false
			}
			wakes = wakes + wakes_threads;
			readable = readable || wakes_descriptor
		:: else
		fi
	:: committed == COMMITS -> break
	:: committed < COMMITS ->
		atomic { visible = committed; cancelled = true }
		wakes++;
		readable = true;
		break
	od
}

active [SLEEPERS] proctype sleeper()
{
	byte wanted, seen, before;
	bool short_sleep = true;
	select(wanted : 1 .. COMMITS);
	do
	:: atomic { before = seen; asleep = true; seen = wakes; short_sleep = short_sleep || seen != before }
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
	   :: wakes != seen || !asleep
	   :: atomic { short_sleep && visible == committed -> short_sleep = false }
	   fi;
	   if
	   :: visible >= wanted || cancelled -> break
	   :: else
	   fi
	od
}

#ifdef EVENT_LOOP
/* A new descriptor is readable. A call that is about to time out empties it, arms it and tries once more. */
active proctype event_loop()
{
	byte taken, settled;
#ifndef NOT_EXACT /* a planted fault */
	exact = true;
#endif
	settled = committed;
	visible >= settled;
	readable = true;
	do
	:: taken == COMMITS || cancelled && readable -> break
	:: taken < COMMITS && !cancelled && readable ->
		if
		:: visible > taken -> taken++
		:: else ->
			readable = false;
			armed = true;
			if
			:: visible > taken || cancelled -> readable = true
			:: else
			fi
		fi
	od
}
#endif
