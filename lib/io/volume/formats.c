#include "io/volume/formats.h"

#include "base/size.h"

static bool is_npy(gi_source *source)
{
    return gi_codec_recognise(source) == gi_codec_of(gpuimg_format_find("npy"));
}

static bool is_image(gi_source *source)
{
    return gi_codec_recognise(source) != NULL;
}

/*
 * The first row that fits is taken. An XSF file's atoms may pass for a CUBE's header, and the title
 * of a text may begin like an image: "PF6", "BMIM". An image may hold anything where the last two
 * formats have their marks.
 */
static const struct format {
    gi_volume_recogniser *recognise;
    gi_volume_reader *read;
} formats[] = {
    {gi_is_nrrd, gi_nrrd_read}, {gi_is_opendx, gi_opendx_read}, {gi_is_xsf, gi_xsf_read},
    {gi_is_vasp, gi_vasp_read}, {gi_is_cube, gi_cube_read},     {is_npy, gi_npy_read_volume},
    {is_image, gi_stack_read},  {gi_is_nifti, gi_nifti_read},   {gi_is_mrc, gi_mrc_read},
};

gi_volume_reader *gi_volume_recognise(gi_source *source)
{
    for (size_t i = 0; i < GI_COUNT(formats); i++)
        if (formats[i].recognise(source))
            return formats[i].read;
    return NULL;
}

#define VOLUME(...) GI_FORMAT_NAMES(__VA_ARGS__), .available = true, .holds_floats = true

/* clang-format off */
/* The formats that are written, other than those of images. */
static const gi_codec codecs[] = {
    {
        .format = {VOLUME("nrrd", "nrrd"), .holds_integers = true, .holds_complex = true},
        .holds_any_type = true,
        .write_volume = gi_nrrd_write,
    },
    {
        .format = {VOLUME("mrc", "mrc", "ccp4", "map"), .holds_integers = true,
                   .holds_complex = true},
        .longest_side = INT32_MAX,
        .write_volume = gi_mrc_write,
    },
    {
        .format = {VOLUME("nifti", "nii", "nifti"), .holds_integers = true, .holds_complex = true,
                   .holds_many = true},
        .holds_any_type = true,
        .write_volume = gi_nifti_write,
        .finish = gi_nifti_finish,
        .free_write_state = gi_nifti_free_write_state,
    },
    {
        .format = {VOLUME("cube", "cube", "cub")},
        .write_volume = gi_cube_write,
    },
};
/* clang-format on */

static const char *const image_formats[] = {"npy", "tiff"};

const gpuimg_format *gpuimg_volume_format_at(size_t index)
{
    if (index < GI_COUNT(codecs))
        return &codecs[index].format;
    index -= GI_COUNT(codecs);
    return index < GI_COUNT(image_formats) ? gpuimg_format_find(image_formats[index]) : NULL;
}

const gpuimg_format *gpuimg_volume_format_find(const char *name)
{
    const gpuimg_format *image = gpuimg_format_find(name);
    for (size_t i = 0; i < GI_COUNT(image_formats); i++)
        if (image == gpuimg_format_find(image_formats[i]))
            return image;
    return gi_format_among(codecs, GI_COUNT(codecs), name);
}
