#include "core/fusion/arena.h"

#include "core/settings.h"

typedef struct Chunk {
    struct Chunk *next;
    alignas(ARENA_ALIGNMENT) char bytes[16 << 10];
} Chunk;

void open_arena(Arena *arena)
{
    arena->chunks = NULL;
    arena->free = arena->first_chunk;
    arena->free_bytes = sizeof arena->first_chunk;
}

bool add_chunk(Arena *arena)
{
    Chunk *chunk = scratch_allocate(sizeof(Chunk));
    if (chunk) {
        chunk->next = arena->chunks;
        arena->chunks = chunk;
        arena->free = chunk->bytes;
        arena->free_bytes = sizeof chunk->bytes;
    }
    return chunk;
}

void close_arena(Arena *arena)
{
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        scratch_release(chunk);
    }
}
