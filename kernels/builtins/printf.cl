/* Writes a call of printf to the buffer (kernels/abi/printf.h). The host does the formatting. */
#include "kernels/abi/printf.h"
#include "kernels/builtins/builtins.h"

#define FULL_BUFFER_SLEEP_NS 200000

void tandem_sleep(uint ns);

/* Counts words while `words` is null, and writes them otherwise. */
struct writer {
	global ulong *words;
	uint count;
};

static void put_word(private struct writer *writer, ulong word)
{
	if (writer->words)
		writer->words[writer->count] = word;
	writer->count++;
}

/* The buffer is uncached on a GPU, so this writes whole words. */
static void put_string(private struct writer *writer, const char *string)
{
	uint length = 0;
	while (string[length])
		length++;
	put_word(writer, printf_item_encode((struct printf_item){ PRINTF_STRING, 1, length + 1 }));
	ulong word = 0;
	for (uint i = 0; i <= length; i++) {
		word |= (ulong)(uchar)string[i] << i % PRINTF_WORD_BYTES * CHAR_BIT;
		if ((i + 1) % PRINTF_WORD_BYTES == 0 || i == length) {
			put_word(writer, word);
			word = 0;
		}
	}
}

static bool ends_conversion(char letter)
{
	bool is_letter = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
	return is_letter && letter != 'h' && letter != 'l' && letter != 'v' && letter != 'z';
}

/* Moves past the part of the format that takes the next argument, and returns its last letter, or 0 at the end. */
static char next_conversion(const char *private *format, private bool *in_conversion)
{
	for (char letter; (letter = **format);) {
		++*format;
		if (letter == '%') {
			*in_conversion = !*in_conversion;
		} else if (*in_conversion && (letter == '*' || ends_conversion(letter))) {
			*in_conversion = letter == '*';
			return letter;
		}
	}
	return 0;
}

static void put_items(private struct writer *writer, const char *format, const private ulong *arguments, uint words)
{
	put_string(writer, format);
	bool in_conversion = false;
	for (uint at = 0; at < words;) {
		struct printf_item item = printf_item_decode(arguments[at]);
		uint end = at + printf_item_words(item.bytes);
		bool wants_string = next_conversion(&format, &in_conversion) == 's';
		if (wants_string && item.kind == PRINTF_POINTER && arguments[at + 1])
			put_string(writer, (const char *)arguments[at + 1]);
		else
			for (uint i = at; i < end; i++)
				put_word(writer, arguments[i]);
		at = end;
	}
}

/* `length` is 1 for a record that is too long. */
static void fill_record(global ulong *record, ulong length, const char *format, const private ulong *arguments,
                        uint words)
{
	/* The length goes first, so that the host can step over the record if the kernel is stopped here. */
	global atomic_ulong *header = (global atomic_ulong *)record;
	atomic_store_explicit(header, length, memory_order_relaxed, memory_scope_all_svm_devices);
	atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_all_svm_devices);
	struct writer writer = { .words = record, .count = 1 };
	if (length > 1)
		put_items(&writer, format, arguments, words);
	/* Release, paired with the host's acquire: a record that it finds complete is whole. */
	atomic_store_explicit(header, length | PRINTF_COMPLETE, memory_order_release, memory_scope_all_svm_devices);
}

__attribute__((noinline)) static int write_record(global struct printf_buffer *buffer, const char *format,
                                                  const private ulong *arguments, uint words)
{
	if (!buffer)
		return -1;
	struct writer measure = { .count = 1 };
	put_items(&measure, format, arguments, words);
	ulong capacity = buffer->capacity_words, length = measure.count <= capacity ? measure.count : 1;
	global atomic_ulong *used = (global atomic_ulong *)&buffer->used_words;

	/* Volatile, so that the writing stays inside the loop. After it, a work-item that has room would wait for those
	 * of its wave that have none, and the host for its record. */
	for (volatile bool is_written = false, is_waiting = false; !is_written;) {
		if (is_waiting) {
			tandem_sleep(FULL_BUFFER_SLEEP_NS);
			is_waiting = atomic_load_explicit(used, memory_order_relaxed, memory_scope_all_svm_devices) >
			             capacity;
			continue;
		}
		/* Acquire, paired with the host's release when it has cleared the buffer. */
		ulong start =
		        atomic_fetch_add_explicit(used, length, memory_order_acquire, memory_scope_all_svm_devices);
		is_written = start + length <= capacity;
		is_waiting = true;
		if (start + length <= capacity)
			fill_record(&buffer->words[start], length, format, arguments, words);
		else if (start <= capacity)
			atomic_store_explicit((global atomic_ulong *)&buffer->words[start], PRINTF_FULL,
			                      memory_order_release, memory_scope_all_svm_devices);
	}
	return length > 1 ? 0 : -1;
}

/* `arguments` holds an item for each argument. */
int __tandem_printf(constant char *format, const private ulong *arguments, ulong words)
{
	/* Constant memory is global memory on both targets, but the language has no cast between them. */
	return write_record(__tandem_printf_buffer(), (const global char *)(ulong)format, arguments, words);
}
