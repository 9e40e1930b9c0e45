#include "base/memory.h"

#include "base/size.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
};

static size_t page_for(size_t bytes)
{
    return bytes >= HUGE_PAGE ? HUGE_PAGE : PAGE;
}

void *gi_first_page(void *block, size_t bytes)
{
    return (char *)block + -(uintptr_t)block % page_for(bytes);
}

void *gi_alloc_pages(size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        return NULL;
    const size_t page = page_for(bytes);
    const size_t whole = gi_round_up(gi_max(bytes, 1), page);
    void *block = malloc(whole + page);
#ifdef MADV_HUGEPAGE
    /* Faulting an image in by small pages takes longer than most kernels. */
    if (block && page == HUGE_PAGE)
        madvise(gi_first_page(block, bytes), whole, MADV_HUGEPAGE);
#endif
    return block;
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
