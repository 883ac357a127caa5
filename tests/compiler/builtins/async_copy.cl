/* Moves every third of the first 3 * COUNT elements to every second place of those that follow. */
kernel void gather_and_scatter(global int3 *data)
{
	local int3 gathered[COUNT];
	event_t event = async_work_group_strided_copy(gathered, data, COUNT, 3, 0);
	wait_group_events(1, &event);
	event = async_work_group_strided_copy(data + 3 * COUNT, gathered, COUNT, 2, 0);
	wait_group_events(1, &event);
}

kernel void reverse(global char *data)
{
	local char copy[COUNT];
	event_t event = async_work_group_copy(copy, data, COUNT / 2, 0);
	event = async_work_group_copy(copy + COUNT / 2, data + COUNT / 2, COUNT - COUNT / 2, event);
	wait_group_events(1, &event);
	for (size_t i = get_local_id(0); i < COUNT; i += get_local_size(0))
		data[i] = copy[COUNT - 1 - i];
}
