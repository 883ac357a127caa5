#include <tandem/channel.h>

/* Each of these ends when its first channel is closed. */

kernel void sum_elements(global tandem_channel *channel, global ulong *total)
{
	tandem_port in = tandem_receiver(channel);
	ulong element, sum = 0;
	while (tandem_receive(&in, &element, sizeof(element), 1, TANDEM_FOREVER))
		sum += element;
	*total = sum;
}

kernel void sum_records(global tandem_channel *channel, global ulong *total)
{
	tandem_port in = tandem_receiver(channel);
	ulong record[8], sum = 0;
	while (tandem_receive_record(&in, record, sizeof(record), TANDEM_FOREVER))
		for (uint i = 0; i < 8; i++)
			sum += record[i];
	*total = sum;
}

/* Each request is the reply to the one before. */
kernel void keep_calling(global tandem_channel *calls)
{
	tandem_port port = tandem_sender(calls);
	for (ulong number = 0; tandem_call(&port, &number, sizeof(number), &number, sizeof(number), TANDEM_FOREVER);)
		continue;
}

kernel void increment(global tandem_channel *questions, global tandem_channel *answers)
{
	tandem_port in = tandem_receiver(questions), out = tandem_sender(answers);
	for (ulong number; tandem_receive(&in, &number, sizeof(number), 1, TANDEM_FOREVER);) {
		number++;
		tandem_send(&out, &number, sizeof(number), 1, TANDEM_FOREVER);
	}
}
