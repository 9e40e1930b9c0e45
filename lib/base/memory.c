#include "base/memory.h"

#include "base/size.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
};

void *gi_alloc_pages(size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        return NULL;
    const size_t page = bytes >= HUGE_PAGE ? HUGE_PAGE : PAGE;
    const size_t whole = gi_round_up(gi_max(bytes, 1), page);
    void *memory = aligned_alloc(page, whole);
#ifdef MADV_HUGEPAGE
    /* Faulting an image in by small pages takes longer than most kernels. */
    if (memory && page == HUGE_PAGE)
        madvise(memory, whole, MADV_HUGEPAGE);
#endif
    return memory;
}

void *gi_grow(void *items, size_t *capacity, size_t count, size_t item_size)
{
    if (items && count <= *capacity)
        return items;
    const size_t wanted = gi_max(gi_max(count, 16), *capacity * 2);
    size_t bytes = 0;
    if (!gi_checked_mul(wanted, item_size, &bytes))
        return NULL;
    void *grown = realloc(items, bytes);
    if (grown)
        *capacity = wanted;
    return grown;
}
