#include "sim/memory/memory.h"

#include <string.h>

#define NO_LINE UINT64_MAX

/* The line that the last lane used. Neighbouring lanes mostly share one. */
struct cursor {
	uint64_t line_address;
	uint8_t *line;    /* in the L2 or in memory */
	uint8_t *l1_line; /* or NULL */
	struct l2_page *l2_page;
};

void memory_init(struct memory *memory, page_resolver *resolve, void *context)
{
	page_table_init(&memory->table, resolve, context);
	l2_init(&memory->l2, &memory->table);
}

static inline size_t l1_index(uint64_t line_address)
{
	/* Mixed, so that lines a page or a large power of two apart do not evict each other. */
	return (line_address / LINE_BYTES + (line_address >> 14) * 5 + (line_address >> 21) * 11) % L1_LINES;
}

static inline uint8_t *l1_find(struct l1 *l1, uint64_t line_address)
{
	size_t index = l1_index(line_address);
	return l1->tags[index].address == line_address && l1->tags[index].epoch == l1->epoch ? l1->lines[index] : NULL;
}

static inline uint8_t *l1_fill(struct l1 *l1, uint64_t line_address, const uint8_t *source)
{
	size_t index = l1_index(line_address);
	l1->tags[index].address = line_address;
	l1->tags[index].epoch = l1->epoch;
	host_copy(l1->lines[index], source, LINE_BYTES);
	return l1->lines[index];
}

void l1_drop_line(struct l1 *l1, uint64_t address)
{
	uint64_t line_address = address - address % LINE_BYTES;
	if (l1_find(l1, line_address))
		l1->tags[l1_index(line_address)].address = NO_LINE;
}

static inline bool seek(struct memory *memory, struct l1 *l1, struct cursor *cursor, uint64_t address,
                        enum page_flags needed)
{
	uint64_t line_address = address - address % LINE_BYTES;
	if (likely(line_address == cursor->line_address))
		return true;
	struct page *page = page_table_translate(&memory->table, address, needed);
	if (unlikely(!page))
		return false;
	cursor->line_address = line_address;
	cursor->l2_page = l2_page_of(&memory->l2, page);
	size_t offset = line_address % PAGE_BYTES;
	cursor->line = cursor->l2_page ? l2_line(cursor->l2_page, offset) : page->host + offset;
	cursor->l1_line = l1 ? l1_find(l1, line_address) : NULL;
	if (l1 && !cursor->l1_line && needed == PAGE_READABLE)
		cursor->l1_line = l1_fill(l1, line_address, cursor->line);
	return true;
}

/* In these two the bytes lie within one line. */
static inline bool load_piece(struct memory *memory, struct l1 *l1, struct cursor *cursor, uint64_t address, void *out,
                              size_t bytes)
{
	if (!seek(memory, l1, cursor, address, PAGE_READABLE))
		return false;
	host_copy(out, (l1 ? cursor->l1_line : cursor->line) + address % LINE_BYTES, bytes);
	if (!cursor->l2_page)
		host_acquired(address);
	else if (unlikely(cursor->l2_page->host_wrote) && l2_is_stale(cursor->l2_page, address % PAGE_BYTES, bytes))
		memory->missed_acquire = address;
	return true;
}

static inline bool store_piece(struct memory *memory, struct l1 *l1, struct cursor *cursor, uint64_t address,
                               const void *data, size_t bytes)
{
	if (!seek(memory, l1, cursor, address, PAGE_WRITABLE))
		return false;
	if (cursor->l2_page)
		l2_mark_dirty(&memory->l2, cursor->l2_page, address % PAGE_BYTES, bytes);
	else
		host_releasing(address);
	host_copy(cursor->line + address % LINE_BYTES, data, bytes);
	if (cursor->l1_line)
		host_copy(cursor->l1_line + address % LINE_BYTES, data, bytes);
	return true;
}

static bool transfer_in_pieces(struct memory *memory, struct l1 *l1, uint64_t address, uint8_t *data, size_t bytes,
                               bool is_store)
{
	struct cursor cursor = { .line_address = NO_LINE };
	for (size_t done = 0, piece; done < bytes; done += piece, address += piece) {
		piece = bytes_within(address, bytes - done, LINE_BYTES);
		if (is_store ? !store_piece(memory, l1, &cursor, address, data + done, piece)
		             : !load_piece(memory, l1, &cursor, address, data + done, piece))
			return false;
	}
	return true;
}

/* Inlined with constant `bytes` and `is_store`, which makes each lane's copy a single move. */
static inline __attribute__((always_inline)) bool
transfer_lanes(struct memory *memory, struct l1 *l1, const struct isa_access *access, size_t bytes, bool is_store)
{
	struct cursor cursor = { .line_address = NO_LINE };
	for (uint64_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
		unsigned lane = __builtin_ctzll(lanes);
		uint64_t address = access->addresses[lane];
		uint8_t *data = (uint8_t *)access->data + lane * access->data_stride;
		bool done;
		if (unlikely(address % LINE_BYTES + bytes > LINE_BYTES)) {
			done = transfer_in_pieces(memory, l1, address, data, bytes, is_store);
			cursor.line_address = NO_LINE;
		} else if (is_store) {
			done = store_piece(memory, l1, &cursor, address, data, bytes);
		} else {
			done = load_piece(memory, l1, &cursor, address, data, bytes);
		}
		if (unlikely(!done))
			return false;
	}
	return true;
}

bool memory_load(struct memory *memory, struct l1 *l1, const struct isa_access *access)
{
	/* A wave waits for its store before a sequentially consistent load. x86 would let the load pass it. */
	if (!l1 && memory->has_unfenced_store) {
		__builtin_ia32_mfence();
		memory->has_unfenced_store = false;
	}
	if (access->bytes == sizeof(uint32_t))
		return transfer_lanes(memory, l1, access, sizeof(uint32_t), false);
	return transfer_lanes(memory, l1, access, access->bytes, false);
}

bool memory_store(struct memory *memory, struct l1 *l1, const struct isa_access *access)
{
	memory->has_unfenced_store = true;
	if (access->bytes == sizeof(uint32_t))
		return transfer_lanes(memory, l1, access, sizeof(uint32_t), true);
	return transfer_lanes(memory, l1, access, access->bytes, true);
}

bool memory_read(struct memory *memory, uint64_t address, void *out, size_t bytes)
{
	return transfer_in_pieces(memory, NULL, address, out, bytes, false);
}

bool memory_atomic(struct memory *memory, struct atomic_update *update)
{
	uint64_t address = update->address;
	struct cursor cursor = { .line_address = NO_LINE };
	if (!seek(memory, NULL, &cursor, address, PAGE_WRITABLE))
		return false;
	if (cursor.l2_page) {
		l2_note_atomic(&memory->l2, cursor.l2_page, address % PAGE_BYTES, update->bytes);
		l2_mark_dirty(&memory->l2, cursor.l2_page, address % PAGE_BYTES, update->bytes);
	} else {
		host_releasing(address);
	}

	uint8_t *word = cursor.line + address % LINE_BYTES;
	do {
		update->old_value = host_load(word, update->bytes);
		uint64_t result = update->apply(update->old_value, update->operands);
		update->new_value = update->bytes == sizeof(uint32_t) ? (uint32_t)result : result;
	} while (!host_compare_exchange(word, update->bytes, update->old_value, update->new_value));
	if (!cursor.l2_page)
		host_acquired(address);
	return true;
}
