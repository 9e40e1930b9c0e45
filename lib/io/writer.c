/* Fits images to a format, and hands them or a volume or a mesh to its codec. */
#include "base/convert.h"
#include "base/image.h"
#include "base/metadata.h"
#include "io/codec.h"
#include "io/deflate.h"
#include "io/mesh/mesh.h"
#include "io/volume/hyperstack.h"
#include "io/volume/write.h"

#include <stdlib.h>
#include <string.h>

static bool holds_only_volumes(const gi_codec *codec)
{
    return codec->write_volume && !codec->write;
}

static const gpuimg_format *find_format(const char *name)
{
    const gpuimg_format *format = gpuimg_format_find(name);
    if (!format)
        format = gpuimg_mesh_format_find(name);
    return format ? format : gpuimg_volume_format_find(name);
}

/* The format of a volume whose file has a name such as "a.nii.gz"; `dot` is the last. */
static const gpuimg_format *find_gzipped_format(const char *path, const char *dot)
{
    const char *before = memrchr(path, '.', (size_t)(dot - path));
    char name[8] = "";
    if (before && (size_t)(dot - before) <= sizeof name)
        memcpy(name, before + 1, (size_t)(dot - before - 1));
    const gpuimg_format *format = gpuimg_volume_format_find(name);
    return format && holds_only_volumes(gi_codec_of(format)) ? format : NULL;
}

static gpuimg_status create(const gpuimg_write_params *params, const char *path,
                            gpuimg_writer **writer, gpuimg_error *error)
{
    *writer = NULL;
    gpuimg_write_params settings;
    gi_params_copy(&settings, sizeof settings, params);
    if (settings.compression > GI_HIGHEST_LEVEL)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "there is no compression of %u; give 1 to %d",
                       settings.compression, GI_HIGHEST_LEVEL);
    const char *dot = path ? strrchr(path, '.') : NULL;
    /* By name, since the caller's struct may be a copy of ours. */
    const char *name = settings.format ? settings.format->name : dot ? dot + 1 : NULL;
    const bool is_gzip = dot && gi_is_spelling_of(dot, ".gz");
    const gpuimg_format *format =
        is_gzip && !settings.format ? find_gzipped_format(path, dot) : find_format(name);
    if (!format)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "the output format is unknown; use an extension such as .png, or `format`");
    GI_TRY(gi_codec_check(gi_codec_of(format), GPUIMG_ERROR_USAGE, error));

    *writer = malloc(sizeof **writer);
    if (!*writer)
        return GI_NO_MEMORY(error);
    **writer =
        (gpuimg_writer){.params = settings, .codec = gi_codec_of(format), .is_gzip = is_gzip};
    return GPUIMG_OK;
}

gpuimg_status gpuimg_writer_open(const char *path, const gpuimg_write_params *params,
                                 gpuimg_writer **writer, gpuimg_error *error)
{
    GI_TRY(create(params, path, writer, error));
    const gpuimg_status status = gi_output_open(&(*writer)->output, path, error);
    if (status != GPUIMG_OK) {
        gpuimg_writer_close(*writer);
        *writer = NULL;
    }
    return status;
}

gpuimg_status gpuimg_writer_open_fd(int fd, const gpuimg_write_params *params,
                                    gpuimg_writer **writer, gpuimg_error *error)
{
    GI_TRY(create(params, NULL, writer, error));
    (*writer)->output.fd = fd;
    return GPUIMG_OK;
}

static bool is_opaque(const gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    const double opaque = gpuimg_full_scale(layout);
    for (size_t y = 0; y < layout->height; y++)
        for (size_t x = 0; x < layout->width; x++)
            if (gi_sample(image, x, y, layout->channels - 1) != opaque)
                return false;
    return true;
}

static bool holds_channels(const gi_codec *codec, unsigned channels)
{
    return codec->channels >> channels & 1;
}

/* Grey may become RGB and an opaque alpha may go, since neither loses anything. */
static gpuimg_status fit_channels(const gi_codec *codec, const gpuimg_image *image,
                                  gpuimg_layout *stored, gpuimg_error *error)
{
    if (gi_has_alpha(stored) && !holds_channels(codec, 4)) {
        if (gpuimg_image_has_data_band(image))
            return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                           "%s cannot hold the image's further band of data; write tiff or npy",
                           codec->format.name);
        if (!is_opaque(image))
            return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                           "%s cannot hold the image's alpha channel; write png, pam or tiff",
                           codec->format.name);
        stored->channels--;
    }
    if (holds_channels(codec, stored->channels))
        return GPUIMG_OK;
    if (gi_colours(stored) == 3)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "%s cannot hold a colour image; write ppm or png, or convert it with `grey`",
                       codec->format.name);
    stored->channels += 2;
    return GPUIMG_OK;
}

static bool is_packed_grey(const gi_codec *codec, const gpuimg_layout *layout)
{
    for (unsigned bits = 1; bits <= codec->packed_grey_bits; bits *= 2)
        if (layout->channels == 1 && layout->maxval == (1U << bits) - 1)
            return true;
    return false;
}

static unsigned fit_maxval(const gi_codec *codec, const gpuimg_layout *layout, bool keep_values)
{
    const unsigned maximum = (1U << codec->integer_bits) - 1;
    if (layout->maxval == 0)
        return maximum;
    /* Most programs scale packed grey up as they read it, which would not keep its values. */
    if (codec->holds_maxval || (is_packed_grey(codec, layout) && !keep_values))
        return layout->maxval;
    return layout->type == GPUIMG_U8 && maximum > UINT8_MAX ? UINT8_MAX : maximum;
}

static void fit_samples(const gi_codec *codec, bool keep_values, gpuimg_layout *stored)
{
    const bool has_maxval = stored->maxval != 0;
    if (!has_maxval && codec->holds_any_type)
        return;
    if (codec->format.holds_floats && !(has_maxval && codec->format.holds_integers)) {
        stored->type = GPUIMG_F32;
        stored->maxval = 0;
    } else {
        stored->maxval = fit_maxval(codec, stored, keep_values);
        stored->type = stored->maxval > UINT8_MAX ? GPUIMG_U16 : GPUIMG_U8;
    }
}

/* Integers keep their values, so a picture made of them would be black in 16 bits. */
static bool is_picture_of_bytes(const gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    const gi_integers integers = gi_metadata_of(image)->integers;
    if (integers.bits == 0 || layout->maxval || gi_effect_on(image) >= GPUIMG_EFFECT_REPLACES)
        return false;
    if (layout->channels == 1)
        return integers.bits <= 8;
    for (size_t y = 0; y < layout->height; y++)
        for (size_t x = 0; x < layout->width; x++)
            for (unsigned c = 0; c < layout->channels; c++)
                if (gi_sample(image, x, y, c) > UINT8_MAX)
                    return false;
    return true;
}

/* Chooses the layout in which the codec will store the image. */
static gpuimg_status fit(const gi_codec *codec, const gpuimg_image *image, bool keep_values,
                         gpuimg_layout *stored, gpuimg_error *error)
{
    *stored = image->layout;
    const size_t longest = codec->longest_side;
    if (longest && (stored->width > longest || stored->height > longest))
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "%s cannot hold an image of %zux%zu, only sides up to %zu; write pnm or npy",
                       codec->format.name, stored->width, stored->height, longest);
    if (stored->type == GPUIMG_C64)
        return codec->format.holds_complex
                   ? GPUIMG_OK
                   : GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s cannot hold complex values; write npy",
                             codec->format.name);
    GI_TRY(fit_channels(codec, image, stored, error));
    fit_samples(codec, keep_values, stored);
    if (stored->maxval == UINT16_MAX && is_picture_of_bytes(image)) {
        stored->type = GPUIMG_U8;
        stored->maxval = UINT8_MAX;
    }
    return GPUIMG_OK;
}

static gpuimg_status check_unfinished(const gpuimg_writer *writer, gpuimg_error *error)
{
    if (writer->ended)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "the output is closed: it was committed, or a write to it failed");
    return GPUIMG_OK;
}

gpuimg_status gpuimg_writer_put(gpuimg_writer *writer, const gpuimg_image *image,
                                gpuimg_error *error)
{
    GI_TRY(check_unfinished(writer, error));
    GI_TRY(gi_image_check(image, error));
    if (writer->codec->format.holds_meshes)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s holds meshes, not images; write png or tiff",
                       writer->codec->format.name);
    if (holds_only_volumes(writer->codec))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s holds volumes, not images; write png or tiff",
                       writer->codec->format.name);
    if (writer->images > 0 && !writer->codec->format.holds_many)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "a %s file holds one image; put {frame} in its name, or write tiff or pnm",
                       writer->codec->format.name);

    gpuimg_image given = *image;
    given.layout = gi_layout_normal(&image->layout);
    const gi_codec *codec = writer->codec->write ? writer->codec : gi_codec_for_pnm(&given.layout);
    const bool keep_values = writer->params.keep_values;
    gpuimg_layout stored;
    GI_TRY(fit(codec, &given, keep_values, &stored, error));

    if (gpuimg_image_has_data_band(&given) && !codec->holds_any_type)
        gi_warn(&writer->params.warnings,
                "%s stores the last band of data as alpha; write tiff or npy to keep it as data",
                codec->format.name);

    gpuimg_image converted = {0};
    if (!gi_same_storage(&stored, &given.layout) || stored.maxval != given.layout.maxval)
        GI_TRY(gi_image_fit(&given, &stored, keep_values, &writer->params.warnings, &converted,
                            error));
    const gpuimg_status status = codec->write(writer, converted.data ? &converted : &given, error);
    gpuimg_image_free(&converted);
    writer->ended = status != GPUIMG_OK;
    writer->images++;
    return status;
}

gpuimg_status gpuimg_writer_put_mesh(gpuimg_writer *writer, const gpuimg_host_mesh *mesh,
                                     gpuimg_error *error)
{
    const gi_codec *codec = writer->codec;
    GI_TRY(check_unfinished(writer, error));
    if (!codec->format.holds_meshes)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "%s cannot hold a mesh; write ply, obj, stl or glb", codec->format.name);
    if (writer->images > 0)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "a %s file holds one mesh; put {frame} in its name", codec->format.name);
    GI_TRY(gi_mesh_check(codec, mesh, error));
    const gpuimg_status status = gi_mesh_write(codec, writer->output.fd, mesh, error);
    writer->ended = status != GPUIMG_OK;
    writer->images++;
    return status;
}

static gpuimg_status put_slices(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                gpuimg_error *error)
{
    gpuimg_image slice = volume->samples;
    slice.layout.height /= volume->volume.slices;
    for (size_t z = 0; z < volume->volume.slices; z++) {
        slice.data = gi_row(&volume->samples, z * slice.layout.height);
        GI_TRY(gpuimg_writer_put(writer, &slice, error));
    }
    return GPUIMG_OK;
}

gpuimg_status gpuimg_writer_put_volume(gpuimg_writer *writer, const gpuimg_host_volume *volume,
                                       gpuimg_error *error)
{
    GI_TRY(check_unfinished(writer, error));
    const gpuimg_format *format = &writer->codec->format;
    const gpuimg_layout *layout = &volume->samples.layout;
    const bool has_slices =
        volume->volume.slices > 0 && layout->height % volume->volume.slices == 0;
    if (has_slices && gi_is_of_hyperstack(writer, volume)) {
        const gpuimg_status status = gi_hyperstack_write(writer, volume, error);
        writer->ended |= status != GPUIMG_OK;
        return status;
    }
    if (has_slices && format->holds_many && !holds_only_volumes(writer->codec) &&
        (!writer->codec->write_volume || layout->channels > 1))
        return put_slices(writer, volume, error);
    GI_TRY(gi_volume_check(writer->codec, volume, error));
    GI_TRY(gi_volume_add_time(writer, volume, error));
    const gpuimg_status status = gi_volume_write(writer, volume, error);
    writer->ended = status != GPUIMG_OK;
    writer->images++;
    return status;
}

gpuimg_status gpuimg_writer_commit(gpuimg_writer *writer, gpuimg_error *error)
{
    GI_TRY(check_unfinished(writer, error));
    GI_TRY(gi_hyperstack_flush(writer, error));
    if (writer->images == 0 && writer->output.target)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "there is no %s to write",
                       writer->codec->format.holds_meshes  ? "mesh"
                       : holds_only_volumes(writer->codec) ? "volume"
                                                           : "image");
    writer->ended = true;
    if (writer->state)
        GI_TRY(writer->codec->finish(writer, error));
    return gi_output_commit(&writer->output, error);
}

const char *gpuimg_writer_temporary_path(const gpuimg_writer *writer)
{
    return writer->output.temporary;
}

void gpuimg_writer_close(gpuimg_writer *writer)
{
    if (!writer)
        return;
    if (writer->state)
        writer->codec->free_write_state(writer->state);
    gi_shared_release(writer->hyperstack);
    gi_shared_release(writer->times.stack);
    gi_output_close(&writer->output);
    free(writer);
}

gpuimg_status gpuimg_write_image(const char *path, const gpuimg_write_params *params,
                                 const gpuimg_image *image, gpuimg_error *error)
{
    gpuimg_writer *writer = NULL;
    GI_TRY(gpuimg_writer_open(path, params, &writer, error));
    gpuimg_status status = gpuimg_writer_put(writer, image, error);
    if (status == GPUIMG_OK)
        status = gpuimg_writer_commit(writer, error);
    gpuimg_writer_close(writer);
    return status;
}
