/* Flags and bounded rings between host threads and running kernels. This header compiles as C11, C++ and OpenCL C
 * (2.0 or 3.0), and needs only fine-grained SVM with atomics. Names that end in an underscore are not for callers.
 *
 *     tandem_port in = tandem_receiver(channel);
 *     while (tandem_receive(&in, &job, sizeof(job), 1, TANDEM_FOREVER))
 *             work_on(job);
 *
 * The protocol
 *
 * Elements have consecutive 32-bit positions, which wrap; position p lives in slot p % capacity. The senders form one
 * side and the receivers the other, and both sides work alike: reserve some positions, use their slots, commit them.
 * A receiver may reserve p once a sender has committed p. A sender may reserve p once a receiver has committed
 * p - capacity. Each commit is a release store, and the other side's reserve reads it with an acquire load.
 *
 *   - A side with one member reserves in private, and commits by storing the side's `position`.
 *   - A side with many reserves by a compare-and-swap on `position`, and commits by storing the end of its span in
 *     the `marks` of the span's slots, the first slot last. A mark from an earlier lap is never beyond the position
 *     that is being asked about.
 *
 * So a commit never waits for another commit, and a reserve never takes a slot that is not ready. No work-item waits
 * while it, or a lane of its wave, holds a reservation: the waiting calls commit before they loop.
 *
 * Closing stops the senders; receivers first get all that was committed. Cancelling stops both sides at once.
 *
 * A host thread that has waited for a while reads the channel's signal, sets its side's `sleeping` bit, checks again,
 * and sleeps while the signal is unchanged. Whoever commits and finds the bit clears it and adds to the signal. No
 * fence separates a commit from that look, since it would cost more than all the rest. Thus a commit that overlaps
 * the setting of the bit can miss it, and for that reason the first sleep after setting it is short, and each further
 * one only twice as long. Without a signal the same sleeps serve as back-off. */
#ifndef TANDEM_CHANNEL_H
#define TANDEM_CHANNEL_H

#include "channel/flag.h"
#include "channel/transfer.h"

#ifdef __OPENCL_C_VERSION__
#include "channel/group.h"
#else
#include "channel/create.h"
#endif

#endif
