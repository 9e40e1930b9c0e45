#include "solve/regions.h"

#include "base/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define UNSEEN UINT32_MAX

typedef struct pixel {
    uint32_t x, y;
} pixel;

/* A flood fill. Its list has capacity for every pixel. */
typedef struct fill {
    const gpuimg_image *conductivities;
    bool is_insulated;
    gpuimg_image labels;
    pixel *found;
    size_t count;
} fill;

static uint32_t *label_at(const gpuimg_image *labels, size_t x, size_t y)
{
    return (uint32_t *)gi_row(labels, y) + x;
}

static double conductivity_of(const fill *f, pixel p)
{
    return gi_sample(f->conductivities, p.x, p.y, 0);
}

static void visit(fill *f, pixel p)
{
    *label_at(&f->labels, p.x, p.y) = 0;
    f->found[f->count++] = p;
}

/* Lists all pixels that heat can reach from one, and says whether any holds the temperature. */
static bool flood(fill *f, pixel seed)
{
    const gpuimg_layout *layout = &f->labels.layout;
    f->count = 0;
    visit(f, seed);
    if (conductivity_of(f, seed) == 0)
        return signbit(conductivity_of(f, seed));
    bool is_held = false;
    for (size_t next = 0; next < f->count; next++) {
        const pixel p = f->found[next];
        is_held |= conductivity_of(f, p) < 0;
        for (uint32_t i = 0; i < 9; i++) {
            const pixel other = {p.x + i % 3 - 1, p.y + i / 3 - 1};
            if (other.x >= layout->width || other.y >= layout->height)
                is_held |= !f->is_insulated;
            else if (*label_at(&f->labels, other.x, other.y) == UNSEEN &&
                     conductivity_of(f, other) != 0)
                visit(f, other);
        }
    }
    return is_held;
}

static void add_region(const fill *f, uint32_t label)
{
    pixel best = f->found[0];
    for (const pixel *p = f->found; p < f->found + f->count; p++) {
        *label_at(&f->labels, p->x, p->y) = label;
        best = conductivity_of(f, *p) > conductivity_of(f, best) ? *p : best;
    }
    gi_put(f->conductivities, best.x, best.y, -conductivity_of(f, best));
}

static gpuimg_status label_regions(gi_work *work, fill *f, gi_regions *regions)
{
    const gpuimg_layout *plane = &f->conductivities->layout;
    const gpuimg_layout layout = {plane->width, plane->height, 1, GPUIMG_U32};
    if (layout.width * layout.height >= UNSEEN)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "a steady state with such conductivities takes fewer than 2^32 pixels");
    GI_TRY(gpuimg_image_alloc(&layout, &f->labels, work->error));
    memset(f->labels.data, 0xff, gi_layout_bytes(&layout));
    f->found = malloc(layout.width * layout.height * sizeof *f->found);
    if (!f->found)
        return GI_NO_MEMORY(work->error);
    for (uint32_t y = 0; y < layout.height; y++)
        for (uint32_t x = 0; x < layout.width; x++)
            if (*label_at(&f->labels, x, y) == UNSEEN && !flood(f, (pixel){x, y}))
                add_region(f, (uint32_t)++regions->count);
    return regions->count ? gi_array_from(work, &layout, f->labels.data, &regions->labels)
                          : GPUIMG_OK;
}

gpuimg_status gi_regions_pin(gi_work *work, const gpuimg_image *conductivities, bool is_insulated,
                             gi_regions *regions)
{
    *regions = (gi_regions){0};
    fill f = {conductivities, is_insulated};
    const gpuimg_status status = label_regions(work, &f, regions);
    gpuimg_image_free(&f.labels);
    free(f.found);
    return status;
}

typedef struct totals {
    double sum, magnitude, pixels;
} totals;

/* Sums a plane, minus another if there is one, by label. Returns NULL if memory runs out. */
static totals *total(const gi_regions *regions, const gpuimg_image *labels,
                     const gpuimg_image *plane, const gpuimg_image *other)
{
    totals *all = calloc(regions->count + 1, sizeof *all);
    for (size_t y = 0; all && y < labels->layout.height; y++) {
        for (size_t x = 0; x < labels->layout.width; x++) {
            const double value =
                gi_sample(plane, x, y, 0) - (other ? gi_sample(other, x, y, 0) : 0);
            totals *own = &all[*label_at(labels, x, y)];
            *own = (totals){own->sum + value, own->magnitude + fabs(value), own->pixels + 1};
        }
    }
    return all;
}

static gpuimg_status check_balance(const gpuimg_image *labels, const totals *all,
                                   gpuimg_error *error)
{
    for (size_t y = 0; y < labels->layout.height; y++) {
        for (size_t x = 0; x < labels->layout.width; x++) {
            const uint32_t label = *label_at(labels, x, y);
            if (label && fabs(all[label].sum) > GI_BALANCE * all[label].magnitude)
                return GI_FAIL(
                    error, GPUIMG_ERROR_NO_RESULT,
                    "the steady state is singular: the heaters and coolers do not cancel "
                    "in the insulated region at x = %zu, y = %zu; let heat reach a fixed "
                    "pixel or a cold border through conductivities above 0",
                    x, y);
        }
    }
    return GPUIMG_OK;
}

gpuimg_status gi_regions_check_source(gi_work *work, const gi_regions *regions,
                                      gpuimg_array *source)
{
    gpuimg_image labels;
    gpuimg_image heat;
    GI_TRY(gpuimg_array_view(regions->labels, &labels, work->error));
    GI_TRY(gpuimg_array_view(source, &heat, work->error));
    totals *all = total(regions, &labels, &heat, NULL);
    const gpuimg_status status =
        all ? check_balance(&labels, all, work->error) : GI_NO_MEMORY(work->error);
    free(all);
    return status;
}

gpuimg_status gi_regions_restore_means(gi_work *work, const gi_regions *regions,
                                       gpuimg_array *start, gpuimg_array **plane)
{
    gpuimg_image labels;
    gpuimg_image before;
    gpuimg_image after;
    gpuimg_image shifted;
    GI_TRY(gpuimg_array_view(regions->labels, &labels, work->error));
    GI_TRY(gpuimg_array_view(start, &before, work->error));
    GI_TRY(gpuimg_array_view(*plane, &after, work->error));
    GI_TRY(gi_begin_host_plane(work, &after.layout, &shifted));
    totals *lost = total(regions, &labels, &before, &after);
    if (!lost) {
        gpuimg_image_free(&shifted);
        return GI_NO_MEMORY(work->error);
    }
    for (size_t y = 0; y < labels.layout.height; y++) {
        for (size_t x = 0; x < labels.layout.width; x++) {
            const uint32_t label = *label_at(&labels, x, y);
            const double shift = label ? lost[label].sum / lost[label].pixels : 0;
            gi_put(&shifted, x, y, gi_sample(&after, x, y, 0) + shift);
        }
    }
    free(lost);
    gi_discard(work, *plane);
    return gi_end_host_plane(work, &shifted, plane);
}
