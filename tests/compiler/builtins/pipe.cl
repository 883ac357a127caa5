/* Each work-item writes its value, and replaces it with the status. */
kernel void write_each(global int *values, write_only pipe int out)
{
	global int *value = &values[get_global_id(0)];
	*value = write_pipe(out, value);
}

/* What cannot be read is -1. */
kernel void read_each(global int *values, read_only pipe int in)
{
	int value;
	values[get_global_id(0)] = read_pipe(in, &value) ? -1 : value;
}

kernel void write_as_group(global int *values, write_only pipe int out)
{
	global int *value = &values[get_global_id(0)];
	reserve_id_t id = work_group_reserve_write_pipe(out, get_local_size(0));
	if (!is_valid_reserve_id(id)) {
		*value = -1;
		return;
	}
	*value = write_pipe(out, id, get_local_id(0), value);
	work_group_commit_write_pipe(out, id);
}

/* One work-item takes all there is. values[0] and [1] get the count and the capacity. */
kernel void read_all(global int *values, read_only pipe int in)
{
	uint count = values[0] = get_pipe_num_packets(in);
	values[1] = is_valid_reserve_id(reserve_read_pipe(in, count + 1)) ? -1 : get_pipe_max_packets(in);
	reserve_id_t id = reserve_read_pipe(in, count);
	for (uint i = 0; i < count; i++)
		read_pipe(in, id, i, &values[2 + i]);
	commit_read_pipe(in, id);
}
