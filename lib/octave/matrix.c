#include "matrix.h"

#include "transpose.h"

#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
};

static const struct sample_class {
    mxClassID id;
    const char *name;
    gpuimg_type type;
    unsigned maxval;
    bool is_input; /* or else only results have it */
} classes[] = {
    {mxLOGICAL_CLASS, "logical", GPUIMG_U8, 1, true},
    {mxUINT8_CLASS, "uint8", GPUIMG_U8, 0, true},
    {mxUINT16_CLASS, "uint16", GPUIMG_U16, 0, true},
    {mxSINGLE_CLASS, "single", GPUIMG_F32, 0, true},
    {mxDOUBLE_CLASS, "double", GPUIMG_F64, 0, true},
    {mxUINT32_CLASS, "uint32", GPUIMG_U32, 0, true},
    {mxUINT64_CLASS, "uint64", GPUIMG_U64, 0, false},
};

/* NULL if it is not a class of inputs. */
static const struct sample_class *class_of(const mxArray *matrix)
{
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (classes[i].is_input && classes[i].id == mxGetClassID(matrix))
            return &classes[i];
    return NULL;
}

static const struct sample_class *class_for(const gpuimg_layout *layout, bool as_double)
{
    const gpuimg_type type = layout->type == GPUIMG_F32 && as_double ? GPUIMG_F64 : layout->type;
    const struct sample_class *class = classes;
    while (class->type != type || (class->maxval && class->maxval != layout->maxval))
        class ++;
    return class;
}

gpuimg_status matrix_layout(const mxArray *matrix, const char *role, gpuimg_kind kind,
                            gpuimg_layout *layout, gpuimg_error *error)
{
    const struct sample_class *class = class_of(matrix);
    if (!class)
        return BAD_INPUT(
            error,
            "%s has class %s; give a uint8, uint16, uint32, single, double or logical matrix", role,
            mxGetClassName(matrix));
    if (mxIsSparse(matrix))
        return BAD_INPUT(error, "%s is sparse; convert it with full()", role);
    if (mxIsComplex(matrix))
        return BAD_INPUT(error, "%s is complex; give its real(), imag() or abs()", role);
    if (mxIsEmpty(matrix))
        return BAD_INPUT(error, "%s is empty", role);

    const mwSize rank = mxGetNumberOfDimensions(matrix);
    const mwSize *sides = mxGetDimensions(matrix);
    const size_t planes = rank > 2 ? (size_t)sides[2] : 1;
    const bool is_volume = kind == GPUIMG_VOLUME;
    if (rank > 3 || (planes > 4 && !is_volume))
        return BAD_INPUT(error, "%s must be %s", role,
                         is_volume ? "HxWxD" : "HxW, or HxWxC with at most 4 channels");
    *layout = (gpuimg_layout){(size_t)sides[1], (size_t)sides[0] * (is_volume ? planes : 1),
                              is_volume ? 1 : (unsigned)planes, class->type, class->maxval};
    return GPUIMG_OK;
}

gpuimg_status matrix_to_data(const mxArray *matrix, const char *role, gpuimg_kind kind,
                             bool keep_f64, gpuimg_data **data, gpuimg_error *error)
{
    gpuimg_layout layout;
    TRY(matrix_layout(matrix, role, kind, &layout, error));
    const gpuimg_type type = layout.type;
    const size_t height = mxGetM(matrix);
    const char *planes = mxGetData(matrix);
    if (type == GPUIMG_F64 && !keep_f64)
        layout.type = GPUIMG_F32;
    gpuimg_host_volume made = {
        .volume = {.slices = layout.height / height, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    TRY(gpuimg_image_alloc(&layout, &made.samples, error));

    gpuimg_image slice = made.samples;
    slice.layout.height = height;
    for (size_t top = 0; top < layout.height; top += height) {
        slice.data = (char *)made.samples.data + top * slice.stride;
        transpose_to_image(planes + top * layout.width * gpuimg_type_size(type), type, &slice);
    }
    return kind == GPUIMG_VOLUME ? gpuimg_data_take_volume(&made, data, error)
                                 : gpuimg_data_take_image(&made.samples, NULL, data, error);
}

/* Faulting a large matrix in by small pages takes longer than filling it. */
static void prefer_huge_pages(char *data, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t lead = -(uintptr_t)data % HUGE_PAGE;
    if (bytes >= lead + HUGE_PAGE)
        madvise(data + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)data;
    (void)bytes;
#endif
}

/* Octave takes the real and the imaginary parts as two planes. */
static mxArray *matrix_from_complex(const gpuimg_image *image)
{
    gpuimg_image parts = *image;
    parts.layout = (gpuimg_layout){image->layout.width, image->layout.height, 2, GPUIMG_F32};
    const size_t count = parts.layout.width * parts.layout.height;
    mxArray *matrix = mxCreateUninitNumericMatrix(
        (mwSize)parts.layout.height, (mwSize)parts.layout.width, mxSINGLE_CLASS, mxCOMPLEX);
    float *planes = mxMalloc(2 * count * sizeof *planes);
    transpose_to_planes(&parts, planes, GPUIMG_F32);
    memcpy(mxGetData(matrix), planes, count * sizeof *planes);
    memcpy(mxGetImagData(matrix), planes + count, count * sizeof *planes);
    mxFree(planes);
    return matrix;
}

/* `image` is the first of the slices. A volume in colour is HxWxCxD. */
static mxArray *matrix_from_slices(gpuimg_image image, size_t depth, bool as_double)
{
    const gpuimg_layout *layout = &image.layout;
    if (layout->type == GPUIMG_C64)
        return matrix_from_complex(&image);
    const struct sample_class *class = class_for(layout, as_double);
    const bool is_grey = layout->channels == 1;
    const mwSize sides[] = {(mwSize)layout->height, (mwSize)layout->width,
                            (mwSize)(is_grey ? depth : layout->channels),
                            is_grey ? 1 : (mwSize)depth};
    mxArray *matrix = class->id == mxLOGICAL_CLASS
                          ? mxCreateLogicalArray(4, sides)
                          : mxCreateUninitNumericArray(4, sides, class->id, mxREAL);
    char *planes = mxGetData(matrix);
    const size_t bytes = mxGetNumberOfElements(matrix) * mxGetElementSize(matrix);
    prefer_huge_pages(planes, bytes);
    for (size_t z = 0; z < depth; z++) {
        transpose_to_planes(&image, planes + z * (bytes / depth), class->type);
        image.data = (char *)image.data + layout->height * image.stride;
    }
    return matrix;
}

gpuimg_status matrix_from_data(const gpuimg_data *data, bool as_double, mxArray **matrix,
                               gpuimg_error *error)
{
    const gpuimg_content *content = gpuimg_data_content(data);
    gpuimg_image view = content->image;
    if (content->array)
        TRY(gpuimg_array_view(content->array, &view, error));
    view.layout.height = content->image.layout.height;
    *matrix = matrix_from_slices(view, content->depth, as_double);
    return GPUIMG_OK;
}

const char *matrix_class_name(const gpuimg_layout *layout, bool as_double)
{
    return class_for(layout, as_double)->name;
}
