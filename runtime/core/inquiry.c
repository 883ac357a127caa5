#include "runtime/core/inquiry.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tandem/hsa_ext.h>

#include "runtime/core/runtime.h"
#include "util/inquiry_file.h"
#include "util/log.h"
#include "util/sealed_file.h"
#include "util/thread.h"

#define MAX_CLIENTS 8

typedef void describer(FILE *out);

static describer *_Atomic clients[MAX_CLIENTS];
static describer *describe_runtime;

/* Whoever finds it set starts the thread. It publishes `describe_runtime`. */
static atomic_bool is_due;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct inquiry_file *file; /* NULL while there is no thread */
static int descriptor;
static ino_t inode;
static pthread_t thread;
static atomic_bool stopping;

/* Unbuffered, so that the asker has the start of an answer that gets stuck. */
static void write_answer(void)
{
	file->text[0] = '\0';
	FILE *out = fmemopen(file->text, sizeof(file->text), "w");
	if (!out)
		return;
	setvbuf(out, NULL, _IONBF, 0);
	describer *describe;
	for (size_t i = 0; i < MAX_CLIENTS && (describe = atomic_load(&clients[i])); i++)
		describe(out);
	describe_runtime(out);
	fclose(out);
}

static void *answer_inquiries(void *unused)
{
	for (uint32_t seen = 0;;) {
		inquiry_sleep(&file->asked, seen, NO_DEADLINE);
		uint32_t asked = atomic_load(&file->asked);
		if (atomic_load(&stopping))
			return unused;
		if (asked == seen)
			continue;
		seen = asked;
		write_answer();
		atomic_store(&file->answered, seen);
		inquiry_wake(&file->answered);
	}
}

/* The application may have closed the descriptor, and got its number for a file of its own. */
static void drop_file(void)
{
	struct stat status;
	if (!fstat(descriptor, &status) && status.st_ino == inode && !status.st_nlink)
		close(descriptor);
	munmap(file, sizeof(*file));
	file = NULL;
}

static int create_file(void)
{
	descriptor = sealed_file_create(INQUIRY_FILE_NAME, sizeof(*file));
	if (descriptor < 0)
		return descriptor;
	struct stat status;
	void *memory = MAP_FAILED;
	if (!fstat(descriptor, &status))
		memory = mmap(NULL, sizeof(*file), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
	if (memory == MAP_FAILED) {
		int error = -errno;
		close(descriptor);
		return error;
	}
	inode = status.st_ino;
	file = memory;
	return 0;
}

static int start(void)
{
	int error = create_file();
	if (!error && (error = thread_start(&thread, "tandem-waits", 0, answer_inquiries, NULL)))
		drop_file();
	return error;
}

void inquiry_open(void (*describe)(FILE *out))
{
	describe_runtime = describe;
	atomic_store(&is_due, true);
}

void inquiry_listen(void)
{
	if (likely(!atomic_load_explicit(&is_due, memory_order_relaxed)))
		return;
	pthread_mutex_lock(&lock);
	int error = atomic_exchange(&is_due, false) ? start() : 0;
	pthread_mutex_unlock(&lock);
	if (error)
		log_info("`tandem waits` cannot ask this process: %s", strerror(-error));
}

void inquiry_close(void)
{
	pthread_mutex_lock(&lock);
	atomic_store(&is_due, false);
	if (file) {
		atomic_store(&stopping, true);
		atomic_fetch_add(&file->asked, 1);
		inquiry_wake(&file->asked);
		pthread_join(thread, NULL);
		atomic_store(&stopping, false);
		drop_file();
	}
	for (size_t i = 0; i < MAX_CLIENTS; i++)
		clients[i] = NULL;
	pthread_mutex_unlock(&lock);
}

void inquiry_disown(void)
{
	if (file)
		drop_file();
}

hsa_status_t tandem_add_wait_describer(void (*describe)(FILE *out))
{
	if (!runtime_is_open())
		return fail_closed();
	if (!describe)
		return fail_null("describe");
	inquiry_listen();
	for (size_t i = 0; i < MAX_CLIENTS; i++) {
		describer *present = NULL;
		if (atomic_compare_exchange_strong(&clients[i], &present, describe) || present == describe)
			return HSA_STATUS_SUCCESS;
	}
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "there are already %d describers of waits", MAX_CLIENTS);
}
