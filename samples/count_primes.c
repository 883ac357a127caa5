/* The device produces and several host threads consume: a kernel sifts out the numbers with small factors, and the
 * threads test the rest while it runs. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "samples/sample_channel.h"

#include "count_primes.cl.h"

#define DEFAULT_LIMIT 1000000
#define CONSUMERS 3
#define GROUPS 4
#define GROUP_SIZE 64
#define CAPACITY 4096
#define BATCH 64

static const char help[] = "[LIMIT]\n\n"
                           "Prints how many primes there are up to LIMIT (a million unless given).";

struct consumer {
	pthread_t thread;
	tandem_channel *candidates;
	uint32_t tested, primes;
};

static bool is_prime(uint32_t number)
{
	for (uint32_t factor = 2; (uint64_t)factor * factor <= number; factor++) {
		if (number % factor == 0)
			return false;
	}
	return true;
}

static void *consume(void *argument)
{
	struct consumer *consumer = argument;
	tandem_port in = tandem_receiver(consumer->candidates);
	for (tandem_span span; (span = sample_reserve(&in, BATCH)).count;) {
		const uint32_t *numbers = span.elements;
		for (uint32_t i = 0; i < span.count; i++)
			consumer->primes += is_prime(numbers[i]);
		consumer->tested += span.count;
		tandem_commit(&in, span);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct sample_arguments arguments = sample_parse(argc, argv, 0, 1, help);
	uint32_t limit =
	        arguments.operand_count ? sample_parse_count(arguments.operands[0], UINT32_MAX) : DEFAULT_LIMIT;
	struct sample sample = sample_open(sample_find_device(arguments.device), NULL, count_primes_cl, "sift");

	tandem_channel_config config = { sizeof(uint32_t), CAPACITY, GROUPS * GROUP_SIZE, CONSUMERS };
	tandem_channel *candidates = sample_channel(&sample, &config);
	CHECK(clSetKernelArg(sample.kernel, 1, sizeof(limit), &limit));
	struct sample_run run = { .channels = { candidates } };
	sample_launch(&run, &sample, GROUPS, GROUP_SIZE);

	struct consumer consumers[CONSUMERS];
	for (int i = 0; i < CONSUMERS; i++) {
		consumers[i] = (struct consumer){ .candidates = candidates };
		consumers[i].thread = sample_start_thread(consume, &consumers[i]);
	}
	uint32_t primes = 0;
	for (int i = 0; i < CONSUMERS; i++) {
		pthread_join(consumers[i].thread, NULL);
		fprintf(stderr, "thread %d tested %" PRIu32 " candidates\n", i, consumers[i].tested);
		primes += consumers[i].primes;
	}
	sample_finish(&run);
	printf("%" PRIu32 " primes up to %" PRIu32 "\n", primes, limit);

	tandem_channel_destroy(candidates);
	sample_close(&sample);
	return EXIT_SUCCESS;
}
