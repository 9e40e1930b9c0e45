#include "view/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CONTRAST_SAMPLES = 1 << 15,
    SATURATED_PART = 1000, /* one sample in so many lies beyond each end of a stretched range */
    CHECKER_SIDE = 8,
};

double sample_at(const gpuimg_image *image, size_t x, size_t y, unsigned channel)
{
    const void *row = (const char *)image->data + y * image->stride;
    const size_t i = x * image->layout.channels + channel;
    switch (image->layout.type) {
    case GPUIMG_U8:
        return ((const uint8_t *)row)[i];
    case GPUIMG_U16:
        return ((const uint16_t *)row)[i];
    case GPUIMG_U32:
        return ((const uint32_t *)row)[i];
    case GPUIMG_U64:
        return (double)((const uint64_t *)row)[i];
    case GPUIMG_F32:
        return ((const float *)row)[i];
    case GPUIMG_F64:
        return ((const double *)row)[i];
    default:
        return hypotf(((const float *)row)[2 * i], ((const float *)row)[2 * i + 1]);
    }
}

static unsigned colours_of(const gpuimg_layout *layout)
{
    return layout->channels >= 3 ? 3 : 1;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Percentiles ignore hot pixels. Where they meet, as among a few spots, the extremes serve. */
static struct contrast stretch(const gpuimg_content *content)
{
    const gpuimg_layout *layout = &content->image.layout;
    const unsigned colours = colours_of(layout);
    const size_t rows = layout->height * content->depth;
    const size_t step = (layout->width * rows * colours / CONTRAST_SAMPLES + 1) | 1;
    double *values = new_items(CONTRAST_SAMPLES + 1, sizeof *values);
    struct contrast extremes = {INFINITY, -INFINITY};
    size_t count = 0;
    for (size_t y = 0, skipped = 0; y < rows; y++) {
        for (size_t i = 0; i < layout->width * colours; i++) {
            const double value = colours == 1 ? sample_at(&content->image, i, y, 0)
                                              : sample_at(&content->image, i / 3, y, i % 3);
            if (!isfinite(value))
                continue;
            extremes.black = value < extremes.black ? value : extremes.black;
            extremes.white = value > extremes.white ? value : extremes.white;
            if (++skipped == step) {
                values[count++] = value;
                skipped = 0;
            }
        }
    }
    qsort(values, count, sizeof *values, compare_doubles);
    const size_t tail = count / SATURATED_PART;
    const struct contrast inner = {values[tail], values[count - tail - (count > 0)]};
    free(values);
    if (inner.black < inner.white)
        return inner;
    return extremes.black < extremes.white ? extremes
                                           : (struct contrast){0, gpuimg_full_scale(layout)};
}

struct contrast contrast_for(const gpuimg_content *content, const struct segment *maker)
{
    const gpuimg_layout *layout = &content->image.layout;
    const struct contrast whole = {0, gpuimg_full_scale(layout)};
    const bool is_sum = maker && maker->command->input == GPUIMG_VOLUME;
    if ((layout->type == GPUIMG_U32 && !is_sum) ||
        (maker && equal(gpuimg_operation_output(maker->command, 0)->name, "labels")))
        return (struct contrast){.is_labels = true};
    if (layout->type == GPUIMG_U8 || (maker && maker->range))
        return whole;

    /* A picture in colour that uses most of its range is shown as it is. */
    const struct contrast used = stretch(content);
    const bool is_finished = colours_of(layout) == 3 && used.black >= 0 &&
                             used.white > whole.white / 2 && used.white <= whole.white;
    return is_finished ? whole : used;
}

/* Hues that differ by the golden angle keep near numbers apart. */
static void colour_label(double label, uint8_t rgb[3])
{
    const double hue = 6 * fmod(label * 0.6180339887498949, 1);
    for (int c = 0; c < 3; c++) {
        const double strength = fmin(fmax(fabs(fmod(hue + 4 * c, 6) - 3) - 1, 0), 1);
        rgb[c] = label > 0 ? (uint8_t)(60 + 195 * strength) : 0;
    }
}

static double fraction_of(double value)
{
    return value > 0 ? (value < 1 ? value : 1) : 0;
}

/* A checkerboard shows through what is transparent or missing. */
static void colour_pixel(const gpuimg_content *content, size_t x, size_t y,
                         struct contrast contrast, uint8_t rgb[3])
{
    const gpuimg_image *image = &content->image;
    const unsigned colours = colours_of(&image->layout);
    const double behind = (x / CHECKER_SIDE + y / CHECKER_SIDE) % 2 ? 0.6 : 0.4;
    const double alpha =
        image->layout.channels > colours && !content->has_data_band
            ? fraction_of(sample_at(image, x, y, colours) / gpuimg_full_scale(&image->layout))
            : 1;
    for (unsigned c = 0; c < colours; c++) {
        const double value = sample_at(image, x, y, c);
        const double shade =
            fraction_of((value - contrast.black) / (contrast.white - contrast.black));
        rgb[c] = (uint8_t)lrint(255 * (isnan(value) ? behind : behind + alpha * (shade - behind)));
    }
    if (colours == 1)
        rgb[1] = rgb[2] = rgb[0];
}

struct picture picture_of(const gpuimg_content *content, size_t slice, struct contrast contrast)
{
    const gpuimg_image *image = &content->image;
    const size_t width = image->layout.width;
    const size_t height = image->layout.height;
    const bool is_ready = image->layout.type == GPUIMG_U8 && image->layout.channels == 3 &&
                          contrast.black == 0 && contrast.white == UINT8_MAX;
    const struct picture picture = {width, height, new_items(width * height, 3)};
    for (size_t y = slice * height; y < (slice + 1) * height; y++) {
        uint8_t *row = picture.pixels + (y - slice * height) * width * 3;
        if (is_ready)
            memcpy(row, (const char *)image->data + y * image->stride, width * 3);
        for (size_t x = 0; !is_ready && x < width; x++) {
            if (contrast.is_labels)
                colour_label(sample_at(image, x, y, 0), row + 3 * x);
            else
                colour_pixel(content, x, y, contrast, row + 3 * x);
        }
    }
    return picture;
}

struct viewport viewport_fitting(size_t picture_width, size_t picture_height, size_t width,
                                 size_t height)
{
    return (struct viewport){
        (double)picture_width / 2, (double)picture_height / 2,
        fmin((double)width / (double)picture_width, (double)height / (double)picture_height)};
}

/* The pixels of a picture, along one axis, that one of the screen covers. */
struct span {
    size_t begin, end;
};

static struct span span_of(size_t index, size_t screen, double centre, double scale, size_t length)
{
    const double middle = centre + ((double)index + 0.5 - (double)screen / 2) / scale;
    const double begin = scale < 1 ? round(middle - 0.5 / scale) : floor(middle);
    const double end = scale < 1 ? round(middle + 0.5 / scale) : begin + 1;
    return (struct span){(size_t)fmin(fmax(begin, 0), (double)length),
                         (size_t)fmin(fmax(end, 0), (double)length)};
}

static void average(const struct picture *picture, struct span across, struct span down,
                    uint8_t rgb[3])
{
    const size_t count = (across.end - across.begin) * (down.end - down.begin);
    size_t sums[3] = {0};
    for (size_t y = down.begin; y < down.end; y++)
        for (size_t x = across.begin; x < across.end; x++)
            for (size_t c = 0; c < 3; c++)
                sums[c] += picture->pixels[(y * picture->width + x) * 3 + c];
    for (size_t c = 0; c < 3; c++)
        rgb[c] = (uint8_t)(count > 1 ? (sums[c] + count / 2) / count : sums[c]);
}

struct picture picture_through(const struct picture *picture, struct viewport viewport,
                               size_t width, size_t height)
{
    const struct picture seen = {width, height, new_items(width * height, 3)};
    struct span *columns = new_items(width, sizeof *columns);
    for (size_t x = 0; x < width; x++)
        columns[x] = span_of(x, width, viewport.x, viewport.scale, picture->width);
    struct span above = {0};
    for (size_t y = 0; y < height; y++) {
        const struct span down = span_of(y, height, viewport.y, viewport.scale, picture->height);
        const bool repeats = y > 0 && down.begin == above.begin && down.end == above.end;
        uint8_t *row = seen.pixels + y * width * 3;
        if (repeats)
            memcpy(row, row - width * 3, width * 3);
        for (size_t x = 0; !repeats && x < width; x++)
            average(picture, columns[x], down, row + 3 * x);
        above = down;
    }
    free(columns);
    return seen;
}

void picture_free(struct picture *picture)
{
    free(picture->pixels);
    *picture = (struct picture){0};
}
