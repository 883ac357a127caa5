/* What the virtual APU takes from the host. Run under `tandem sim`; it prints its figures, and judges none. */
#include <stdio.h>
#include <string.h>

#include "tests/sim/driver/kernels.h"

#define SETTLING_NS (500 * NS_PER_MS)
#define MEASURING_NS (4 * NS_PER_S)

static uint64_t cpu_ns(void)
{
	return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void print_share_of_a_core(const char *state)
{
	sleep_ns(SETTLING_NS);
	uint64_t start = cpu_ns();
	sleep_ns(MEASURING_NS);
	printf("%s: %.2f%% of a core\n", state, 100.0 * (double)(cpu_ns() - start) / MEASURING_NS);
}

static void print_time_per_word(struct queue *queue, const char *kind, uint32_t flags)
{
	const uint32_t words = 4u << 20;
	void *in = memset(allocate(words * sizeof(uint32_t), flags), 1, words * sizeof(uint32_t));
	hsa_kernel_dispatch_packet_t packet = DISPATCH("copy_plus_one", words, ADDRESS(in), ADDRESS(in));
	uint64_t start = cpu_ns();
	queue_submit(queue, &packet);
	while (!is_complete(&packet))
		sleep_ns(10 * NS_PER_MS);
	printf("copying in %s memory: %.1f ns a word\n", kind, (double)(cpu_ns() - start) / words);
}

/* Each round locks a page and maps a buffer, and all stay alive. */
static void print_growth(void)
{
	const uint32_t few = 1000, many = 10 * few;
	uint64_t start = cpu_ns(), few_ns = 0;
	for (uint32_t round = 1; round <= many; round++) {
		allocate(PAGE, FINE_USERPTR);
		set_svm_attribute(cpu_pages(PAGE), PAGE, KFD_IOCTL_SVM_ATTR_ACCESS, client.gpu_id);
		if (round == few)
			few_ns = cpu_ns() - start;
	}
	printf("%u live buffers and locks: %.1f times as long as %u\n", many,
	       (double)(cpu_ns() - start) / (double)few_ns, few);
}

int main(void)
{
	client_open();
	struct queue queue = queue_open();
	run_to_end(&queue, DISPATCH("store_version", 1, ADDRESS(allocate(PAGE, FINE))));
	print_time_per_word(&queue, "fine-grained", FINE);
	print_time_per_word(&queue, "coarse-grained", COARSE);
	print_growth();
	print_share_of_a_core("an idle queue");
	start_waiting(&queue, "wait_atomic", allocate(PAGE, FINE));
	print_share_of_a_core("a wave that polls");
	return queue_destroy(&queue);
}
