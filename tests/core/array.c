#include "array.h"

#include <stdlib.h>

enum { MOST_ALLOCATIONS = 4096, MOST_STEPPED_BYTES = 1 << 22 };

static void *allocations[MOST_ALLOCATIONS];
static int allocation_count;

void *allocate(ptrdiff_t count, ptrdiff_t size)
{
    void *memory = calloc((size_t)larger(count * size, 1), 1);
    if (!memory || allocation_count == MOST_ALLOCATIONS) {
        abort();
    }
    allocations[allocation_count++] = memory;
    return memory;
}

void release_all(void)
{
    while (allocation_count > 0) {
        free(allocations[--allocation_count]);
    }
}

ptrdiff_t size_of(const Array *array)
{
    ptrdiff_t size = 1;
    for (int i = 0; i < array->ndim; i++) {
        size *= array->shape[i];
    }
    return size;
}

char *element_at(const Array *array, const ptrdiff_t *index)
{
    ptrdiff_t offset = 0;
    for (int i = 0; i < array->ndim; i++) {
        offset += index[i] * array->strides[i];
    }
    return array->data + offset;
}

void advance(ptrdiff_t *index, const Array *array)
{
    for (int i = array->ndim - 1; i >= 0 && ++index[i] == array->shape[i]; i--) {
        index[i] = 0;
    }
}

Array slice_of(Array array, int axis, ptrdiff_t start, ptrdiff_t count)
{
    array.data += start * array.strides[axis];
    array.shape[axis] = count;
    return array;
}

/* The offsets from `data` of the memory that the elements lie in. */
static Span footprint(const Array *array)
{
    Span span = {0, array->itemsize};
    for (int i = 0; i < array->ndim; i++) {
        const ptrdiff_t reach = (array->shape[i] - 1) * array->strides[i];
        *(reach < 0 ? &span.start : &span.stop) += reach;
    }
    return size_of(array) > 0 ? span : (Span){0, 0};
}

Array dense_array(Array like, ptrdiff_t itemsize)
{
    ptrdiff_t stride = like.itemsize = itemsize;
    for (int i = like.ndim - 1; i >= 0; i--) {
        like.strides[i] = stride;
        stride *= larger(like.shape[i], 1);
    }
    like.data = allocate(size_of(&like), itemsize);
    return like;
}

Array copy_of(const Array *array)
{
    const Array copy = dense_array(*array, array->itemsize);
    FOR_EACH_INDEX (index, array) {
        memcpy(element_at(&copy, index), element_at(array, index), (size_t)array->itemsize);
    }
    return copy;
}

/* Lists the axes from the fastest to the slowest. */
static void draw_order(Choices *choices, int order[MAX_AXES], int ndim, Arrangement layout)
{
    const bool is_fortran = layout >= LAYOUT_CONTIGUOUS && one_in(choices, 4);
    const bool is_shuffled = layout >= LAYOUT_WRITABLE && one_in(choices, 6);
    for (int i = 0; i < ndim; i++) {
        const ptrdiff_t place = is_shuffled ? draw_below(choices, i + 1) : i;
        order[i] = place < i ? order[place] : 0;
        order[place] = is_fortran ? i : ndim - 1 - i;
    }
}

Array drawn_array(Choices *choices, Array like, ptrdiff_t itemsize, Arrangement layout)
{
    static const ptrdiff_t STEPS[] = {1, 1, 1, -1, 2, -2, 3, 0};
    int order[MAX_AXES];
    draw_order(choices, order, like.ndim, layout);
    const bool is_irregular = layout >= LAYOUT_WRITABLE && one_in(choices, 3);
    ptrdiff_t pitch = like.itemsize = itemsize;
    for (int i = 0; i < like.ndim; i++) {
        ptrdiff_t step = 1;
        if (is_irregular && pitch * like.shape[order[i]] < MOST_STEPPED_BYTES) {
            step = STEPS[draw_below(choices, COUNT_OF(STEPS) - (layout != LAYOUT_ANY))];
            pitch += one_in(choices, 4) ? draw_below(choices, 20) : 0;
        }
        like.strides[order[i]] = step * pitch;
        pitch *= larger(magnitude(step) * like.shape[order[i]], 1);
    }
    const ptrdiff_t misalignment = one_in(choices, 4) ? draw_below(choices, 64) : 0;
    const Span span = footprint(&like);
    char *start = (char *)allocate(misalignment + span_length(span), 1) + misalignment;
    fill_with_noise(start, span_length(span), &choices->noise);
    like.data = start - span.start;
    return like;
}

Snapshot take_snapshot(const Array *array)
{
    const Span span = footprint(array);
    const Snapshot snapshot = {*array, array->data + span.start, allocate(span_length(span), 1),
                               span_length(span)};
    memcpy(snapshot.saved, snapshot.start, (size_t)snapshot.bytes);
    return snapshot;
}

bool is_unchanged(const Snapshot *snapshot)
{
    return memcmp(snapshot->saved, snapshot->start, (size_t)snapshot->bytes) == 0;
}

bool gaps_are_unchanged(const Snapshot *snapshot)
{
    const Array *array = &snapshot->array;
    if (snapshot->bytes == size_of(array) * array->itemsize) {
        return true;
    }
    FOR_EACH_INDEX (index, array) {
        const char *element = element_at(array, index);
        memcpy(snapshot->saved + (element - snapshot->start), element, (size_t)array->itemsize);
    }
    return is_unchanged(snapshot);
}
