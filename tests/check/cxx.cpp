/* C++'s threads, atomics and futures, whose code lies in the system's headers and library. */
#include <atomic>
#include <condition_variable>
#include <future>
#include <thread>

#include "tests/check/pairs.h"

namespace
{

struct shared {
	std::atomic<int> flag;
	int data;
};

void cxx_without_acquire()
{
	auto *memory = static_cast<shared *>(new_svm(LIVE));
	launch(queue, kernel_with_svm("give", memory, nullptr), 1, 1);
	auto seen = std::async(std::launch::async, [memory] {
		auto order = wrong ? std::memory_order_relaxed : std::memory_order_acquire;
		while (!memory->flag.load(order))
			std::this_thread::yield();
	});
	seen.get();
	expect(memory->data == 42); /* [cxx_without_acquire] */
}

void cxx_notified_too_early()
{
	auto *words = static_cast<int *>(new_svm(LIVE));
	std::mutex mutex;
	std::condition_variable changed;
	bool is_filled = false;
	auto fill = [words] { words[1] = 1; }; /* [cxx_notified_too_early] */
	std::thread filler([&] {
		if (!wrong)
			fill();
		{
			std::lock_guard<std::mutex> lock(mutex);
			is_filled = true;
		}
		changed.notify_one();
		if (wrong)
			fill();
	});
	std::unique_lock<std::mutex> lock(mutex);
	changed.wait(lock, [&] { return is_filled; });
	launch(queue, kernel_with_svm("increment", words, nullptr), ITEMS, 1);
	filler.join();
}

} // namespace

const pair cxx_pairs[] = {
	{ "cxx_without_acquire", "race", cxx_without_acquire, true },
	{ "cxx_notified_too_early", "race", cxx_notified_too_early, true },
	{},
};
