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
    bool is_picture; /* not counts or indices, which only results hold */
} classes[] = {
    {mxLOGICAL_CLASS, "logical", GPUIMG_U8, 1, true},
    {mxUINT8_CLASS, "uint8", GPUIMG_U8, 0, true},
    {mxUINT16_CLASS, "uint16", GPUIMG_U16, 0, true},
    {mxSINGLE_CLASS, "single", GPUIMG_F32, 0, true},
    {mxDOUBLE_CLASS, "double", GPUIMG_F64, 0, true},
    {mxUINT32_CLASS, "uint32", GPUIMG_U32, 0, false},
    {mxUINT64_CLASS, "uint64", GPUIMG_U64, 0, false},
};

/* NULL if it is not a class of pictures. */
static const struct sample_class *class_of(const mxArray *matrix)
{
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (classes[i].is_picture && classes[i].id == mxGetClassID(matrix))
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

gpuimg_status matrix_layout(const mxArray *matrix, const char *role, gpuimg_layout *layout,
                            gpuimg_error *error)
{
    const struct sample_class *class = class_of(matrix);
    if (!class)
        return BAD_INPUT(error,
                         "%s has class %s; give a uint8, uint16, single, double or logical matrix",
                         role, mxGetClassName(matrix));
    if (mxIsSparse(matrix))
        return BAD_INPUT(error, "%s is sparse; convert it with full()", role);
    if (mxIsComplex(matrix))
        return BAD_INPUT(error, "%s is complex; give its real(), imag() or abs()", role);
    if (mxIsEmpty(matrix))
        return BAD_INPUT(error, "%s is empty", role);

    const mwSize rank = mxGetNumberOfDimensions(matrix);
    const mwSize *sides = mxGetDimensions(matrix);
    const mwSize channels = rank > 2 ? sides[2] : 1;
    if (rank > 3 || channels > 4)
        return BAD_INPUT(error, "%s must be HxW, or HxWxC with at most 4 channels", role);
    *layout = (gpuimg_layout){(size_t)sides[1], (size_t)sides[0], (unsigned)channels, class->type,
                              class->maxval};
    return GPUIMG_OK;
}

gpuimg_status matrix_to_image(const mxArray *matrix, const char *role, bool keep_f64,
                              gpuimg_image *image, gpuimg_error *error)
{
    gpuimg_layout layout;
    TRY(matrix_layout(matrix, role, &layout, error));
    const gpuimg_type type = layout.type;
    const void *planes = mxGetData(matrix);
    if (type == GPUIMG_F64 && !keep_f64)
        layout.type = GPUIMG_F32;
    TRY(gpuimg_image_alloc(&layout, image, error));
    transpose_to_image(planes, type, image);
    return GPUIMG_OK;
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

mxArray *matrix_from_image(const gpuimg_image *image, bool as_double)
{
    const gpuimg_layout *layout = &image->layout;
    if (layout->type == GPUIMG_C64)
        return matrix_from_complex(image);
    const struct sample_class *class = class_for(layout, as_double);
    const mwSize sides[] = {(mwSize)layout->height, (mwSize)layout->width, layout->channels};
    mxArray *matrix = class->id == mxLOGICAL_CLASS
                          ? mxCreateLogicalArray(3, sides)
                          : mxCreateUninitNumericArray(3, sides, class->id, mxREAL);
    prefer_huge_pages(mxGetData(matrix), mxGetNumberOfElements(matrix) * mxGetElementSize(matrix));
    transpose_to_planes(image, mxGetData(matrix), class->type);
    return matrix;
}

const char *matrix_class_name(const gpuimg_layout *layout, bool as_double)
{
    return class_for(layout, as_double)->name;
}
