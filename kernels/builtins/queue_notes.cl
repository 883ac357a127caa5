/* cl_tandem_signal: failing with a message, and telling the watchdog that all is well. */
#include "kernels/abi/queue_notes.h"
#include "kernels/builtins/builtins.h"

#define LONGEST_TEXT 1024

/* Each target has its own. Null if the launcher left it out. */
global char *__tandem_queue(void);

void tandem_keep_alive(void)
{
	global char *queue = __tandem_queue();
	if (!queue)
		return;
	global struct queue_notes *notes = (global struct queue_notes *)(queue + QUEUE_NOTES_OFFSET);
	global atomic_uint *is_alive = (global atomic_uint *)&notes->is_alive;
	/* Relaxed: it publishes nothing. Looking first keeps the line from moving between the cores. */
	if (!atomic_load_explicit(is_alive, memory_order_relaxed, memory_scope_all_svm_devices))
		atomic_store_explicit(is_alive, 1, memory_order_relaxed, memory_scope_all_svm_devices);
}

void __tandem_leave_last_words(constant char *text, ulong length)
{
	global char *queue = __tandem_queue();
	if (!queue)
		return;
	global struct queue_notes *notes = (global struct queue_notes *)(queue + QUEUE_NOTES_OFFSET);
	ulong none = 0, words = (ulong)text | min(length, (ulong)LONGEST_TEXT) << QUEUE_NOTE_LENGTH_SHIFT;
	/* The first to fail is heard. The acquire keeps the trap from overtaking it. */
	atomic_compare_exchange_strong_explicit((global atomic_ulong *)&notes->last_words, &none, words,
	                                        memory_order_acquire, memory_order_acquire,
	                                        memory_scope_all_svm_devices);
}
