/* A long format fills the buffer soon, and a precision of 0 keeps the output short. */
#define TEN(text) text text text text text text text text text text

kernel void count(void)
{
	printf("%d%.0s\n", (int)get_global_id(0), TEN(TEN("padding")));
}

kernel void report_until(global atomic_int *gate)
{
	printf("running\n");
	while (!atomic_load_explicit(gate, memory_order_acquire, memory_scope_all_svm_devices))
		tandem_sleep(1000);
}

kernel void print_text(global const char *text)
{
	printf("%s", text);
}
