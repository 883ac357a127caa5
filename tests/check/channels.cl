kernel void each_item_sends(global tandem_channel *channel)
{
	tandem_port out = tandem_sender(channel);
	int value = ID;
	tandem_send(&out, &value, sizeof(value), 1, TANDEM_FOREVER); /* [too_many_senders] */
	tandem_channel_sender_done(channel);                         /* [too_many_done] */
}

kernel void group_writes_late(global tandem_channel *channel)
{
	local tandem_group_port out;
	tandem_group_sender(&out, channel);
	tandem_span span = tandem_group_reserve(&out, 4, TANDEM_FOREVER);
	PICK(tandem_group_commit(&out, span), );            /* [group_writes_late] */
	((global int *)span.elements)[LOCAL_ID] = LOCAL_ID; /* [group_writes_late] */
	PICK(, tandem_group_commit(&out, span));
}

kernel void three_senders_of_two(global tandem_channel *channel)
{
	tandem_port out = tandem_sender(channel);
	tandem_commit(&out, tandem_try_reserve(&out, 1)); /* [three_senders_of_two] */
}

kernel void idle_second_receiver(global tandem_channel *channel)
{
	tandem_port in = tandem_receiver(channel);
	tandem_try_reserve(&in, 1); /* [idle_second_receiver] */
}

kernel void payload_after_send(global tandem_channel *channel, global int *p)
{
	tandem_port in = tandem_receiver(channel);
	for (int i; tandem_receive(&in, &i, sizeof(i), 1, TANDEM_FOREVER);)
		p[8] += p[i]; /* [payload_after_send] */
}
