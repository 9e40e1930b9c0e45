#include "pins.h"

#include "failure.h"

enum {
    MOST_BYTES = 256 << 20,
    PAYBACK = 4,        /* the transfers that save what it takes to pin their memory */
    ROW_ALIGNMENT = 64, /* as on the device, so that a transfer is the same for every row */
};

struct pin {
    struct pins *pins;
    gpuimg_pinned *memory;
    size_t bytes;
    struct pin *next; /* while idle */
};

void pins_init(struct pins *pins)
{
    *pins = (struct pins){0};
    pthread_mutex_init(&pins->lock, NULL);
}

void pins_serve(struct pins *pins, const gpuimg_device *device)
{
    pthread_mutex_lock(&pins->lock);
    pins->device = device;
    pthread_mutex_unlock(&pins->lock);
}

static struct pin *take_idle(struct pins *pins, size_t bytes)
{
    struct pin **link = &pins->idle;
    while (*link && ((*link)->bytes < bytes || (*link)->bytes > 2 * bytes))
        link = &(*link)->next;
    struct pin *pin = *link;
    if (pin)
        *link = pin->next;
    return pin;
}

/* Nobody knows how long a stream is, so pinning spends only what going without has cost so far. */
static bool may_pin(struct pins *pins, size_t bytes)
{
    const size_t total = pins->pinned_bytes + bytes;
    const bool pays = pins->device && total <= MOST_BYTES && pins->missed_bytes >= PAYBACK * total;
    if (pays)
        pins->pinned_bytes = total;
    else
        pins->missed_bytes += bytes;
    return pays;
}

static struct pin *take(struct pins *pins, size_t bytes)
{
    pthread_mutex_lock(&pins->lock);
    struct pin *pin = take_idle(pins, bytes);
    const gpuimg_device *device = !pin && may_pin(pins, bytes) ? pins->device : NULL;
    pthread_mutex_unlock(&pins->lock);

    gpuimg_pinned *memory = NULL;
    if (device && gpuimg_pinned_create(device, bytes, &memory, NULL) == GPUIMG_OK) {
        pin = new_items(1, sizeof *pin);
        *pin = (struct pin){pins, memory, bytes};
    }
    return pin;
}

static void give_back(void *user)
{
    struct pin *pin = user;
    struct pins *pins = pin->pins;
    pthread_mutex_lock(&pins->lock);
    pin->next = pins->idle;
    pins->idle = pin;
    pthread_mutex_unlock(&pins->lock);
}

gpuimg_status pins_move(struct pins *pins, gpuimg_data **data, gpuimg_error *error)
{
    gpuimg_content content = *gpuimg_data_content(*data);
    gpuimg_image rows = {content.image.layout};
    const size_t row =
        rows.layout.width * rows.layout.channels * gpuimg_type_size(rows.layout.type);
    rows.layout.height *= content.depth;
    rows.stride = (row + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    struct pin *pin = pins && row > 0 ? take(pins, rows.stride * rows.layout.height) : NULL;
    if (!pin)
        return GPUIMG_OK;

    rows.data = gpuimg_pinned_data(pin->memory);
    const gpuimg_status status = gpuimg_data_copy_to(*data, &rows, error);
    if (status != GPUIMG_OK) {
        give_back(pin);
        return status;
    }
    content.image =
        (gpuimg_image){content.image.layout, rows.data, rows.stride, content.image.metadata};
    content.array = NULL;
    content.release = give_back;
    content.user = pin;
    gpuimg_data *pinned = NULL;
    TRY(gpuimg_data_create(&content, &pinned, error));
    gpuimg_data_release(*data);
    *data = pinned;
    return GPUIMG_OK;
}
