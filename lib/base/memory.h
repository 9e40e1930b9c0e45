/* Host memory for pixels and growing lists. */
#ifndef GI_BASE_MEMORY_H
#define GI_BASE_MEMORY_H

#include <stddef.h>

/*
 * Allocates a block that holds `bytes` in whole pages, as drivers want of memory that they share.
 * Pass the block to free(). With aligned_alloc(), glibc would seldom reuse a freed one for the
 * next, and the heap would creep up through a stream.
 */
void *gi_alloc_pages(size_t bytes);

/* Where those bytes begin. */
void *gi_first_page(void *block, size_t bytes);

/*
 * Makes room in `items` for at least `count` items, and returns where they now are. Returns NULL,
 * and leaves `items` and `capacity` as they were, if memory runs out.
 */
void *gi_grow(void *items, size_t *capacity, size_t count, size_t item_size);

#endif
