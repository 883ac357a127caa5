/* Accesses to memory that the packet processor shares, named for their job. */
#pragma once

/* Hands over all that was written before. It pairs with the packet processor's read of `word`: a packet's header, a
 * write index, or the signal on which it has stalled. */
#define publish_to_gpu(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)

/* Takes over all that the packet processor did before it stored `word`: a signal's value, or the read index. */
#define observe_from_gpu(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)

/* Tells the packet processor to look. The CPU combines its writes to the carve-out, and without the fence those could
 * arrive after the kernel has started. A device takes only a plain store, so this is no exchange. */
#define store_to_doorbell(doorbell, value) (__builtin_ia32_sfence(), publish_to_gpu(doorbell, value))
