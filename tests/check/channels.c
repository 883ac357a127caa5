#include <sys/wait.h>
#include <tandem/channel.h>
#include <tandem/client.h>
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

static _Noreturn void be_client(int descriptor)
{
	tandem_channel *channel = tandem_channel_import(descriptor);
	for (int i = 0; i < 10; i++)
		send_one(channel);
	tandem_channel_destroy(channel);
	_exit(EXIT_SUCCESS);
}

/* The client is the one sender, and leaving says that it is done. */
static void owner_done_for_client(void)
{
	tandem_channel *channel =
	        tandem_channel_create_shared(context, &(tandem_channel_config){ sizeof(int), 4, 1, 1 });
	int *sum = new_svm(LIVE), descriptor = tandem_channel_export(channel, TANDEM_SENDERS);
	launch(queue, kernel_with_svm("drain", channel, sum), 1, 1);
	if (!fork())
		be_client(descriptor);
	close(descriptor);
	wait(NULL);
	if (wrong)
		tandem_channel_sender_done(channel); /* [owner_done_for_client] */
	clFinish(queue);
	expect(*sum == 10);
	tandem_channel_destroy(channel);
}

static void use_shared_channel(uint32_t senders, size_t items)
{
	tandem_channel *channel =
	        tandem_channel_create_shared(context, &(tandem_channel_config){ sizeof(int), 4, senders, 1 });
	cl_event event = launch(new_queue(0), kernel_with_svm("each_item_sends", channel, NULL), items, 1);
	clWaitForEvents(1, &event);
	tandem_channel_destroy(channel);
}

static int use_and_tell(void *has_ended)
{
	use_shared_channel(1, 1);
	use_shared_channel(2, 2);
	__atomic_store_n((int *)has_ended, 1, __ATOMIC_RELAXED);
	return 0;
}

/* Each channel is likely to lie where the last one did: with another layout, and then with a stranger as its owner. */
static void crowd_in_new_channel(void)
{
	static int has_ended;
	thrd_t other;
	thrd_create(&other, use_and_tell, &has_ended);
	while (!__atomic_load_n(&has_ended, __ATOMIC_RELAXED))
		thrd_yield();
	use_shared_channel(2, 2 + wrong);
	thrd_join(other, NULL);
}

static void three_senders_of_two(void)
{
	tandem_channel *channel = new_channel(wrong ? 2 : 3);
	launch(queue, kernel_with_svm(NULL, channel, NULL), 3, 1);
}

/* Neither receiver ever gets anything. */
static void idle_second_receiver(void)
{
	launch(queue, kernel_with_svm(NULL, new_channel(1), NULL), 1 + wrong, 1);
}

static void destroyed_in_use(void)
{
	tandem_channel *channel = new_channel(1);
	launch(queue, kernel_with_svm("each_item_sends", channel, NULL), 1, 1);
	if (!wrong)
		clFinish(queue);
	tandem_channel_destroy(channel); /* [destroyed_in_use] */
	for (int i = 0; i < 8; i++)      /* which may take its place */
		launch(queue, kernel_with_svm("increment", new_svm(LIVE), NULL), ITEMS, ITEMS);
}

/* The close would put all the writes in order, if the kernel did not look before it. */
static void payload_after_send(void)
{
	tandem_channel *channel = new_channel(1);
	int *words = new_svm(LIVE);
	launch(queue, kernel_with_svm(NULL, channel, words), 1, 1);
	tandem_port out = tandem_sender(channel);
	for (int i = 0; i < 3; i++) {
		if (!wrong)
			words[i] = 1;
		tandem_send(&out, &i, sizeof(i), 1, TANDEM_FOREVER);
		if (wrong)
			words[i] = 1; /* [payload_after_send] */
	}
	tandem_channel_close(channel);
}

const struct pair channel_pairs[] = {
	{ "too_many_senders", "channel", too_many_senders, false },
	{ "too_many_done", "channel", too_many_done, false },
	{ "group_writes_late", "channel", group_writes_late, false },
	{ "host_reads_late", "channel", host_reads_late, true },
	{ "two_threads_send", "channel", two_threads_send, true },
	{ "owner_done_for_client", "channel", owner_done_for_client, true },
	{ "crowd_in_new_channel", "channel", crowd_in_new_channel, false },
	{ "three_senders_of_two", "channel", three_senders_of_two, false },
	{ "idle_second_receiver", "channel", idle_second_receiver, false },
	{ "destroyed_in_use", "free-in-use", destroyed_in_use, true },
	{ "payload_after_send", "early-flag", payload_after_send, true },
	{ 0 },
};
