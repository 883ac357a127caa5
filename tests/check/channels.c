#include <tandem/channel.h>
#include <threads.h>

#include "tests/check/pairs.h"

static tandem_channel *new_channel(uint32_t senders)
{
	return tandem_channel_create(context, &(tandem_channel_config){ sizeof(int), 4, senders, 1 });
}

static void send_from_items(uint32_t senders, int items)
{
	tandem_channel *channel = new_channel(senders);
	launch(queue, kernel_with_svm("each_item_sends", channel, NULL), items, 2);
	tandem_port in = tandem_receiver(channel);
	int sum = 0;
	for (int value; tandem_receive(&in, &value, sizeof(value), 1, TANDEM_FOREVER);)
		sum += value;
	expect(sum == items * (items - 1) / 2);
	clFinish(queue);
	tandem_channel_destroy(channel);
}

static void too_many_senders(void)
{
	tandem_channel *channel = new_channel(wrong ? 1 : 2);
	launch(queue, kernel_with_svm("each_item_sends", channel, NULL), 2, 2);
}

static void too_many_done(void)
{
	send_from_items(wrong ? 19 : 20, 20);
}

static void group_writes_late(void)
{
	launch(queue, kernel_with_svm(NULL, new_channel(1), NULL), 4, 4);
}

/* No sender ever comes back to the slot. */
static void host_reads_late(void)
{
	tandem_channel *channel = new_channel(1);
	launch(queue, kernel_with_svm("each_item_sends", channel, NULL), 1, 1);
	tandem_port in = tandem_receiver(channel);
	tandem_span span = tandem_reserve(&in, 1, TANDEM_FOREVER);
	if (wrong)
		tandem_commit(&in, span);   /* [host_reads_late] */
	expect(*(int *)span.elements == 0); /* [host_reads_late] */
}

static int send_one(void *channel)
{
	tandem_port out = tandem_sender(channel);
	return (int)tandem_send(&out, &(int){ 1 }, sizeof(int), 1, TANDEM_FOREVER); /* [two_threads_send] */
}

static void two_threads_send(void)
{
	tandem_channel *channel = new_channel(1);
	thrd_t other;
	thrd_create(&other, send_one, channel);
	if (!wrong)
		thrd_join(other, NULL);
	send_one(channel);
	if (wrong)
		thrd_join(other, NULL);
}

const struct pair channel_pairs[] = {
	{ "too_many_senders", "channel", too_many_senders, false },
	{ "too_many_done", "channel", too_many_done, false },
	{ "group_writes_late", "channel", group_writes_late, false },
	{ "host_reads_late", "channel", host_reads_late, true },
	{ "two_threads_send", "channel", two_threads_send, true },
	{ 0 },
};
