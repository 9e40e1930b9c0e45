/* Host memory for pixels and growing lists. */
#ifndef GI_BASE_MEMORY_H
#define GI_BASE_MEMORY_H

#include <stddef.h>

/* Allocates whole pages, as drivers want of memory that they share. Pass the result to free(). */
void *gi_alloc_pages(size_t bytes);

/*
 * Makes room in `items` for at least `count` items, and returns where they now are. Returns NULL,
 * and leaves `items` and `capacity` as they were, if memory runs out.
 */
void *gi_grow(void *items, size_t *capacity, size_t count, size_t item_size);

#endif
