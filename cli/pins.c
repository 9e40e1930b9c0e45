#include "pins.h"

#include "support.h"

#include <stdlib.h>
#include <string.h>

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

static size_t row_bytes(const gpuimg_layout *layout)
{
    return layout->width * layout->channels * gpuimg_type_size(layout->type);
}

struct pin *pins_lend(struct pins *pins, const gpuimg_layout *layout, gpuimg_image *image)
{
    const size_t stride = (row_bytes(layout) + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    struct pin *pin = pins && stride > 0 ? take(pins, stride * layout->height) : NULL;
    if (pin)
        *image = (gpuimg_image){*layout, gpuimg_pinned_data(pin->memory), stride};
    return pin;
}

struct pin *pins_move(struct pins *pins, gpuimg_image *image)
{
    gpuimg_image old = *image;
    struct pin *pin = pins_lend(pins, &old.layout, image);
    if (!pin)
        return NULL;
    for (size_t y = 0; y < old.layout.height; y++)
        memcpy((char *)image->data + y * image->stride, (char *)old.data + y * old.stride,
               row_bytes(&old.layout));
    gpuimg_image_free(&old);
    return pin;
}

void pin_return(struct pin *pin)
{
    if (!pin)
        return;
    struct pins *pins = pin->pins;
    pthread_mutex_lock(&pins->lock);
    pin->next = pins->idle;
    pins->idle = pin;
    pthread_mutex_unlock(&pins->lock);
}
