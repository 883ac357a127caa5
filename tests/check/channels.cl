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
