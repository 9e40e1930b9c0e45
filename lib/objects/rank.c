#include "objects/rank.h"

#include "base/image.h"
#include "base/size.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

extern const gi_source gi_cl_objects_rank;

enum {
    MAX_NETWORK = 49,       /* pixels */
    MAX_UNPADDED = 15,      /* pixels, up to which padding would cost a CPU much of its time */
    NETWORK_TEXT = 1 << 13, /* holds the macros of that many */
    STRIP_HISTOGRAM = 32,   /* the mean length of the columns from which it pays on a CPU */
};

/* Comparisons in one launch. */
#define LAUNCH_WORK 0x1p34

/* As in the kernel. */
typedef struct plan {
    int64_t pitch, slice, origin, stride;
    int32_t samples, height, depth, channels;
    int32_t left, top, front;
    int32_t rank, is_float, column_count;
} plan;

typedef struct window {
    const gi_window_column *columns;
    size_t column_count;
    int size, rank;
    bool is_unpadded;
} window;

/* Writes Batcher's merge exchange (Knuth's algorithm 5.2.2 M) for n taps, and returns the end. */
static char *write_sort(int first, int n, char *text)
{
    int half = 1;
    while (2 * half < n)
        half *= 2;
    for (int p = half; p > 0; p /= 2)
        for (int q = half, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p)
            for (int i = 0; i + d < n; i++)
                if ((i & p) == r)
                    text += sprintf(text, " X(%d,%d)", first + i, first + i + d);
    return text;
}

/*
 * Of two sorted lists, take rank + 1 values in all from their beginnings. The value of that rank is
 * the least maximum that any such choice has.
 */
static void write_merge(int shared, int own, int rank, char *text)
{
    for (int from_own = 0; from_own <= own; from_own++) {
        const int from_shared = rank + 1 - from_own;
        const int last_shared = from_shared - 1;
        const int last_own = shared + from_own - 1;
        if (from_shared >= 0 && from_shared <= shared)
            text += sprintf(text, " M(%d,%d)", from_shared ? last_shared : last_own,
                            from_own ? last_own : last_shared);
    }
}

/* Writes the macros that the kernel's SELECT_PAIR uses. */
static void write_network(const window *w, unsigned channels, char *text)
{
    const gi_window_column *end = w->columns + w->column_count;
    const int own = (int)w->column_count;
    const int shared = w->size - own;
    int n = 0;
    if (w->is_unpadded)
        text += sprintf(text, "#define UNPADDED\n");

    text += sprintf(text, "#define SHARED");
    for (const gi_window_column *c = w->columns; c < end; c++)
        for (int k = 1; k < c->length; k++)
            text += sprintf(text, " T(%d,%d,%d,%d)", n++, c->x * (int)channels, c->y + k, c->z);
    text = write_sort(0, shared, text);

    text += sprintf(text, "\n#define OWN");
    for (const gi_window_column *c = w->columns; c < end; c++)
        text += sprintf(text, " T(%d,%d,%d+%d*down,%d)", n++, c->x * (int)channels, c->y, c->length,
                        c->z);
    text = write_sort(shared, own, text);

    text += sprintf(text, "\n#define MERGE");
    write_merge(shared, own, w->rank, text);
}

/* `cost` gets the comparisons for each sample, roughly. */
static gpuimg_status get_program(gi_work *work, const gpuimg_layout *layout, const window *w,
                                 gi_program **program, const char **kernel, double *cost)
{
    const size_t bytes = gpuimg_type_size(layout->type);
    const char *key = gi_kernel_type(bytes == 4 ? GPUIMG_U32 : layout->type);
    const char *count = w->size <= UINT8_MAX ? "uchar" : "ushort";
    char method[NETWORK_TEXT];
    *cost = 8.0 * (double)bytes * w->size;
    if (w->size <= MAX_NETWORK) {
        write_network(w, layout->channels, method);
        *kernel = w->is_unpadded ? "by_network_unpadded" : "by_network";
        *cost = w->size;
    } else if (bytes == 1 && (!gi_uses_strips(work->device) ||
                              (size_t)w->size > STRIP_HISTOGRAM * w->column_count)) {
        sprintf(method, "#define HISTOGRAM %s", count);
        *kernel = "by_histogram";
        *cost = 8.0 * (double)w->column_count;
    } else {
        sprintf(method, "#define COUNT %s", bytes == 1 ? count : key);
        *kernel = "by_counting";
    }
    return gi_program_get(work, &gi_cl_objects_rank, program,
                          "#define KEY %s\n#define KEY_BITS %zu\n%s", key, 8 * bytes, method);
}

static plan plan_for(const gpuimg_layout *layout, gi_dims grid, const window *w)
{
    plan p = {
        .stride = (int64_t)gi_layout_pitch(layout),
        .samples = grid.width * (int32_t)layout->channels,
        .height = grid.height,
        .depth = grid.depth,
        .channels = (int32_t)layout->channels,
        .rank = w->rank,
        .is_float = layout->type == GPUIMG_F32,
        .column_count = (int32_t)w->column_count,
    };
    size_t reach[3] = {0};
    for (const gi_window_column *c = w->columns; c < w->columns + w->column_count; c++) {
        reach[0] = gi_max(reach[0], (size_t)abs(c->x));
        reach[1] = gi_max(reach[1], gi_max((size_t)abs(c->y), (size_t)abs(c->y + c->length - 1)));
        reach[2] = gi_max(reach[2], (size_t)abs(c->z));
    }
    const size_t aligned = GI_ROW_ALIGNMENT / gpuimg_type_size(layout->type);
    p.left = (int32_t)gi_round_up(reach[0] * layout->channels + 1, aligned);
    p.top = (int32_t)reach[1];
    p.front = (int32_t)reach[2];
    p.pitch = p.stride + 2 * (int64_t)p.left;
    p.slice = p.pitch * (p.height + 2 * (int64_t)p.top);
    p.origin = p.front * p.slice + p.top * p.pitch + p.left;
    return p;
}

static gpuimg_status upload_columns(gi_work *work, const window *w, const plan *p,
                                    gpuimg_array **list)
{
    int64_t *numbers = malloc(2 * w->column_count * sizeof *numbers);
    if (!numbers)
        return GI_NO_MEMORY(work->error);
    for (size_t i = 0; i < w->column_count; i++) {
        const gi_window_column *c = &w->columns[i];
        numbers[2 * i] = c->z * p->slice + c->y * p->pitch + (int64_t)c->x * p->channels;
        numbers[2 * i + 1] = c->length;
    }
    const gpuimg_status status = gi_list(work, GPUIMG_U64, 2 * w->column_count, numbers, list);
    free(numbers);
    return status;
}

static gpuimg_status pad(gi_work *work, gi_program *program, const gpuimg_array *image, plan p,
                         gpuimg_array **padded)
{
    const size_t rows = (size_t)(p.slice / p.pitch) * (size_t)(p.depth + 2 * p.front);
    const gpuimg_layout layout = {(size_t)p.pitch, rows, 1, gpuimg_array_layout(image)->type};
    GI_TRY(gi_array(work, &layout, padded));
    return GI_LAUNCH(work, program, "pad", gi_min(rows, gi_busy_groups(work->device)),
                     GI_ARRAY(image), GI_STRUCT(p), GI_ARRAY(*padded));
}

gpuimg_status gi_rank_filter(gi_work *work, const gpuimg_array *image, gi_dims grid,
                             const gi_window_column *columns, size_t column_count,
                             double percentile, gpuimg_array **result)
{
    const gpuimg_layout *layout = gpuimg_array_layout(image);
    window w = {columns, column_count};
    for (size_t i = 0; i < column_count; i++)
        w.size += columns[i].length;
    w.rank = (int)fmin(w.size * percentile / 100, w.size - 1);
    w.is_unpadded =
        gi_uses_strips(work->device) && w.size <= MAX_UNPADDED && layout->type != GPUIMG_F32;

    const plan p = plan_for(layout, grid, &w);
    const size_t busy = gi_busy_groups(work->device);
    gi_program *program = NULL;
    gpuimg_array *padded = NULL;
    gpuimg_array *list = NULL;
    const char *kernel = NULL;
    double cost = 0;
    GI_TRY(get_program(work, layout, &w, &program, &kernel, &cost));
    if (w.size > MAX_NETWORK)
        GI_TRY(upload_columns(work, &w, &p, &list));
    if (!w.is_unpadded)
        GI_TRY(pad(work, program, image, p, &padded));
    GI_TRY(gi_array(work, layout, result));

    const size_t band = (size_t)ceil(LAUNCH_WORK / cost / p.samples);
    for (size_t first = 0; first < layout->height; first += band) {
        const size_t count = gi_min(band, layout->height - first);
        GI_TRY(GI_LAUNCH(work, program, kernel, gi_min(count * (size_t)p.samples, busy),
                         GI_ARRAY(padded ? padded : image), GI_STRUCT(p), GI_ARRAY(list),
                         GI_INT(first), GI_INT(count), GI_ARRAY(*result)));
    }
    gi_discard(work, padded);
    gi_discard(work, list);
    return GPUIMG_OK;
}
