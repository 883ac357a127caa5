/* What all HIP tests need. */
#pragma once

#include <hip/hip_runtime.h>

#include <atomic>
#include <chrono>
#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" {
#include <cmocka.h>
}

#define assert_hip(call, expected) assert_string_equal(hipGetErrorName(call), hipGetErrorName(expected))
#define assert_ok(call) assert_hip(call, hipSuccess)

#define assert_eventually(condition)                                                                                   \
	do {                                                                                                           \
		auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);                           \
		while (!(condition)) {                                                                                 \
			assert_true(std::chrono::steady_clock::now() < deadline);                                      \
			usleep(100);                                                                                   \
		}                                                                                                      \
	} while (0)

constexpr int GROUP = 64, COUNT = 4 * GROUP;
constexpr size_t BYTES = COUNT * sizeof(int);

static const char *program_path;

__device__ int global_id()
{
	return blockIdx.x * blockDim.x + threadIdx.x;
}

/* Appends a digit to each number, so the result shows which launches ran, and in which order. */
__global__ void append_digit(int *numbers, int digit)
{
	numbers[global_id()] = 10 * numbers[global_id()] + digit;
}

static void append(int *numbers, int digit, hipStream_t stream = nullptr)
{
	append_digit<<<COUNT / GROUP, GROUP, 0, stream>>>(numbers, digit);
}

static std::vector<int> ascending(size_t count = COUNT)
{
	std::vector<int> numbers(count);
	for (size_t i = 0; i < count; i++)
		numbers[i] = i;
	return numbers;
}

static void upload_ascending(int *numbers)
{
	assert_ok(hipMemcpy(numbers, ascending().data(), BYTES, hipMemcpyDefault));
}

static int *new_numbers()
{
	int *numbers;
	assert_ok(hipMalloc(&numbers, BYTES));
	upload_ascending(numbers);
	return numbers;
}

static std::vector<int> download(const int *numbers, size_t count = COUNT)
{
	std::vector<int> copy(count);
	assert_ok(hipMemcpy(copy.data(), numbers, count * sizeof(int), hipMemcpyDefault));
	return copy;
}

/* That the ascending numbers have had these digits appended. */
static void assert_appended(const int *numbers, const std::string &digits)
{
	assert_ok(hipDeviceSynchronize());
	std::vector<int> copy = download(numbers);
	for (int i = 0; i < COUNT; i++)
		assert_int_equal(copy[i], std::stoi(std::to_string(i) + digits));
}

/* With XNACK a lock keeps its address, which HIP 5.2 then takes out of its map twice. */
static void skip_if_unregistering_aborts()
{
	if (HIP_VERSION_MAJOR < 6 && getenv("HSA_XNACK"))
		skip();
}

/* Starts this program again in another role, with a socket as its standard input, output and error. */
static pid_t start_role(const char *role, int *socket)
{
	int ends[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
	pid_t child = fork();
	if (child == 0) {
		for (int fd = 0; fd <= STDERR_FILENO; fd++)
			dup2(ends[1], fd);
		alarm(120);
		execl(program_path, program_path, "--role", role, nullptr);
		_exit(1);
	}
	close(ends[1]);
	*socket = ends[0];
	return child;
}

/* Returns all that it wrote. */
static std::string finish_role(pid_t child, int socket, int *status)
{
	std::string output;
	char block[256];
	for (ssize_t length; (length = read(socket, block, sizeof(block))) > 0;)
		output.append(block, length);
	close(socket);
	assert_int_equal(waitpid(child, status, 0), child);
	return output;
}

#define assert_contains(text, part)                                                                                    \
	do {                                                                                                           \
		if ((text).find(part) == std::string::npos)                                                            \
			assert_string_equal((text).c_str(), part);                                                     \
	} while (0)
