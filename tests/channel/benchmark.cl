#include <tandem/channel.h>

kernel void produce(global tandem_channel *channel)
{
	tandem_port out = tandem_sender(channel);
	for (ulong message = 0; out.status == TANDEM_OK; message++)
		tandem_send(&out, &message, sizeof(message), 1, TANDEM_FOREVER);
}

kernel void consume(global tandem_channel *channel, global ulong *total)
{
	tandem_port in = tandem_receiver(channel);
	ulong message, sum = 0;
	while (tandem_receive(&in, &message, sizeof(message), 1, TANDEM_FOREVER))
		sum += message;
	*total = sum;
}
