#include "exec/pinned_pool.h"

#include "util/failure.h"

enum {
    MAX_BYTES = 256 << 20,
    PAYBACK = 4,        /* the transfers that save what it takes to pin their memory */
    ROW_ALIGNMENT = 64, /* as on the device, so that a transfer is the same for every row */
};

struct pinned_block {
    struct pinned_pool *pool;
    gpuimg_pinned *memory;
    size_t bytes;
    struct pinned_block *next; /* while idle */
};

void pinned_pool_init(struct pinned_pool *pool)
{
    *pool = (struct pinned_pool){0};
    pthread_mutex_init(&pool->lock, NULL);
}

void pinned_pool_set_device(struct pinned_pool *pool, const gpuimg_device *device)
{
    pthread_mutex_lock(&pool->lock);
    pool->device = device;
    pthread_mutex_unlock(&pool->lock);
}

static struct pinned_block *take_idle(struct pinned_pool *pool, size_t bytes)
{
    struct pinned_block **link = &pool->idle;
    while (*link && ((*link)->bytes < bytes || (*link)->bytes > 2 * bytes))
        link = &(*link)->next;
    struct pinned_block *block = *link;
    if (block)
        *link = block->next;
    return block;
}

/* Nobody knows how long a stream is, so pinning spends only what going without has cost so far. */
static bool may_pin(struct pinned_pool *pool, size_t bytes)
{
    const size_t total = pool->pinned_bytes + bytes;
    const bool pays = pool->device && total <= MAX_BYTES && pool->missed_bytes >= PAYBACK * total;
    if (pays)
        pool->pinned_bytes = total;
    else
        pool->missed_bytes += bytes;
    return pays;
}

static struct pinned_block *take(struct pinned_pool *pool, size_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    struct pinned_block *block = take_idle(pool, bytes);
    const gpuimg_device *device = !block && may_pin(pool, bytes) ? pool->device : NULL;
    pthread_mutex_unlock(&pool->lock);

    gpuimg_pinned *memory = NULL;
    if (device && gpuimg_pinned_create(device, bytes, &memory, NULL) == GPUIMG_OK) {
        block = new_items(1, sizeof *block);
        *block = (struct pinned_block){pool, memory, bytes};
    }
    return block;
}

static void return_block(void *user)
{
    struct pinned_block *block = user;
    struct pinned_pool *pool = block->pool;
    pthread_mutex_lock(&pool->lock);
    block->next = pool->idle;
    pool->idle = block;
    pthread_mutex_unlock(&pool->lock);
}

gpuimg_status pinned_pool_move(struct pinned_pool *pool, gpuimg_data **data, gpuimg_error *error)
{
    gpuimg_content content = *gpuimg_data_content(*data);
    gpuimg_image rows = {content.image.layout};
    const size_t row =
        rows.layout.width * rows.layout.channels * gpuimg_type_size(rows.layout.type);
    rows.layout.height *= content.depth;
    rows.stride = (row + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    struct pinned_block *block =
        pool && row > 0 ? take(pool, rows.stride * rows.layout.height) : NULL;
    if (!block)
        return GPUIMG_OK;

    rows.data = gpuimg_pinned_data(block->memory);
    const gpuimg_status status = gpuimg_data_copy_to(*data, &rows, error);
    if (status != GPUIMG_OK) {
        return_block(block);
        return status;
    }
    content.image =
        (gpuimg_image){content.image.layout, rows.data, rows.stride, content.image.metadata};
    content.array = NULL;
    content.release = return_block;
    content.user = block;
    gpuimg_data *pinned = NULL;
    TRY(gpuimg_data_create(&content, &pinned, error));
    gpuimg_data_release(*data);
    *data = pinned;
    return GPUIMG_OK;
}
