/* What `tandem check` is told, so that it can find a channel's misuse. Any other build has none of it. */
#ifndef TANDEM_CHANNEL_CHECKER_H
#define TANDEM_CHANNEL_CHECKER_H

#include "language.h"

enum {
	TANDEM_NOTE_INIT_,   /* of that many bytes */
	TANDEM_NOTE_CLAIM_,  /* the same */
	TANDEM_NOTE_COMMIT_, /* the same */
	TANDEM_NOTE_OPEN_,   /* a port for the side with that position, which has that many members */
	TANDEM_NOTE_USE_,    /* of such a port, which takes the position to be that number */
	TANDEM_NOTE_LEAVE_,  /* of a side that had that many members left */
	TANDEM_NOTE_TRY_,    /* of a port, whether or not it gets anything */
	TANDEM_NOTE_SIDE_,   /* a new one, with that position */
};

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define TANDEM_HAS_SANITIZER_
#endif
#endif

#ifdef __TANDEM_CHECK__
void __tandem_check_note(uint note, __global void *address, ulong number);
#define tandem_note_(note, address, number) __tandem_check_note(note, (__global void *)(address), number)
#define TANDEM_IS_CHECKED_ 1
#elif defined(__SANITIZE_THREAD__) || defined(TANDEM_HAS_SANITIZER_)
__attribute__((weak)) void tandem_check_note_(uint32_t, void *, uint64_t) __asm__("__tandem_check_note");
#define tandem_note_(note, address, number) (tandem_check_note_ ? tandem_check_note_(note, address, number) : (void)0)
#define TANDEM_IS_CHECKED_ (tandem_check_note_ != 0)
#else
#define tandem_note_(note, address, number) ((void)(note))
#define TANDEM_IS_CHECKED_ 0
#endif

#endif
