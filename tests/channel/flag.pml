/* A model of flag.h: the waiter frees the flag as soon as it has seen the last change. It checks that no author of a
 * change touches the flag after that. */
#define AUTHORS 2

byte value, visitors;
bool is_freed;

#define touch(statement) atomic { assert(!is_freed); statement }

active [AUTHORS] proctype author()
{
#ifdef LATE_VISIT /* a planted fault */
	touch(value++);
	touch(visitors++);
#else
	touch(visitors++);
	touch(value++);
#endif
	touch(skip); /* it wakes the waiters */
	touch(visitors--)
}

active proctype waiter()
{
	value == AUTHORS;
	visitors == 0;
	is_freed = true
}
