#include "base/memory.h"

#include <errno.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FIRST_BLOCK ((size_t)4 << 10)
#define LARGEST_BLOCK ((size_t)1 << 20)

struct ms_arena_block {
	struct ms_arena_block *next;
	size_t size;
	alignas(max_align_t) char data[];
};

void ms_out_of_memory(void)
{
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	_exit(1);
}

static void *must(void *memory)
{
	if (!memory)
		ms_out_of_memory();
	return memory;
}

static size_t product(size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > (size_t)-1 / 4)
		ms_out_of_memory();
	return total ? total : 1;
}

void *ms_alloc(size_t count, size_t size)
{
	return must(calloc(1, product(count, size)));
}

void *ms_realloc(void *old, size_t count, size_t size)
{
	return must(realloc(old, product(count, size)));
}

char *ms_strdup(const char *text)
{
	return must(strdup(text));
}

static MS_PRINTF(1, 0) char *format_text(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		ms_out_of_memory();
	return text;
}

char *ms_strdupf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = format_text(format, args);
	va_end(args);
	return text;
}

void *ms_grow(void *items, size_t count, size_t size)
{
	if ((count & (count - 1)) == 0)
		items = ms_realloc(items, count ? 2 * count : 1, size);
	memset((char *)items + count * size, 0, size);
	return items;
}

static void add_block(struct ms_arena *arena, size_t size)
{
	struct ms_arena_block *block = ms_realloc(NULL, 1, sizeof(*block) + size);

	block->next = arena->blocks;
	block->size = size;
	arena->blocks = block;
	arena->used = 0;
}

static void *take(struct ms_arena *arena, size_t size, size_t alignment)
{
	size_t at = (arena->used + alignment - 1) & ~(alignment - 1);

	size = product(1, size);
	if (!arena->blocks || at + size > arena->blocks->size) {
		size_t usual = arena->blocks ? 2 * arena->blocks->size : FIRST_BLOCK;

		add_block(arena, MS_MAX(size, MS_MIN(usual, LARGEST_BLOCK)));
		at = 0;
	}
	arena->used = at + size;
	return arena->blocks->data + at;
}

void *ms_arena_take(struct ms_arena *arena, size_t size)
{
	return take(arena, size, alignof(max_align_t));
}

void *ms_arena_alloc(struct ms_arena *arena, size_t count, size_t size)
{
	size_t total = product(count, size);

	return memset(ms_arena_take(arena, total), 0, total);
}

char *ms_arena_copy(struct ms_arena *arena, const void *data, size_t size)
{
	char *copy = take(arena, size + 1, 1);

	if (size)
		memcpy(copy, data, size);
	copy[size] = '\0';
	return copy;
}

char *ms_arena_strdup(struct ms_arena *arena, const char *text)
{
	return ms_arena_copy(arena, text, strlen(text));
}

char *ms_arena_printf(struct ms_arena *arena, const char *format, ...)
{
	va_list args;
	char *text, *copy;

	va_start(args, format);
	text = format_text(format, args);
	va_end(args);
	copy = ms_arena_strdup(arena, text);
	free(text);
	return copy;
}

void ms_arena_adopt(struct ms_arena *arena, struct ms_arena *other)
{
	struct ms_arena_block **end = &other->blocks;

	if (!other->blocks)
		return;
	while (*end)
		end = &(*end)->next;
	*end = arena->blocks;
	*arena = *other;
	*other = (struct ms_arena){ 0 };
}

void ms_arena_reset(struct ms_arena *arena)
{
	size_t total = 0;

	arena->used = 0;
	if (!arena->blocks || !arena->blocks->next)
		return;
	/* One block as large as all, so that the next batch allocates nothing. */
	for (const struct ms_arena_block *block = arena->blocks; block; block = block->next)
		total += block->size;
	ms_arena_release(arena);
	add_block(arena, total);
}

void ms_arena_release(struct ms_arena *arena)
{
	while (arena->blocks) {
		struct ms_arena_block *next = arena->blocks->next;

		free(arena->blocks);
		arena->blocks = next;
	}
	arena->used = 0;
}
