/* Memory for a plan. It is taken piece by piece, and released all at once. */
#pragma once

#include "base/compiler.h"

#include <stdalign.h>

enum { ARENA_ALIGNMENT = 16 };

typedef struct {
    struct Chunk *chunks; /* those after the first */
    char *free;
    ptrdiff_t free_bytes;
    alignas(ARENA_ALIGNMENT) char first_chunk[8 << 10];
} Arena;

void open_arena(Arena *arena);
void close_arena(Arena *arena);
bool add_chunk(Arena *arena);

/* Returns NULL if memory has run out. `size` is at most that of the first chunk. */
static inline void *take_memory(Arena *arena, size_t size)
{
    const ptrdiff_t bytes = (ptrdiff_t)(size + ARENA_ALIGNMENT - 1) & -ARENA_ALIGNMENT;
    if (bytes > arena->free_bytes && !add_chunk(arena)) {
        return NULL;
    }
    void *memory = arena->free;
    arena->free += bytes;
    arena->free_bytes -= bytes;
    return memory;
}
