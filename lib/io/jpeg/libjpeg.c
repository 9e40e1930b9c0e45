/* Coding a JPEG with libjpeg, which leaves a failing call by longjmp. */
#include "io/jpeg/coding.h"

#include "base/image.h"
#include "io/codec.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

/* The client's data of a compressor or a decompressor. */
struct context {
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    gpuimg_error *error;
    gi_jpeg *input;     /* NULL when encoding */
    gi_encoded *output; /* NULL when decoding */
    JOCTET buffer[4096];
};

static void on_error(j_common_ptr coder)
{
    struct context *context = coder->client_data;
    char message[JMSG_LENGTH_MAX];
    coder->err->format_message(coder, message);
    if (coder->err->msg_code == JERR_OUT_OF_MEMORY)
        (void)GI_NO_MEMORY(context->error);
    else if (coder->err->msg_code == JWRN_HIT_MARKER)
        (void)gi_jpeg_lacks_pixels(context->input, context->error);
    else
        (void)GI_BAD_FILE(context->error, "%s: %s",
                          context->input ? "the JPEG is damaged or not supported"
                                         : "cannot encode the JPEG",
                          message);
    longjmp(context->escape, 1);
}

/*
 * Coded data are left over if a writer pads them, but also if damage has made the decoder miscount
 * its blocks. Padding is nearly always zeros, and anything else within a scan is taken for damage.
 */
static void judge_surplus(j_decompress_ptr decoder, struct context *context)
{
    const JOCTET *last = decoder->src->next_input_byte - 1; /* of the bytes passed over */
    const int marker = decoder->err->msg_parm.i[1];
    if (*last == 0 && last[-1] != GI_JPEG_MARKER_PREFIX)
        gi_defer_warning(&context->input->deferred,
                         "the JPEG's coded data are padded with zeros, which "
                         "are ignored; write it again to repair it");
    else if (marker >= GI_JPEG_FIRST_RESTART && marker < GI_JPEG_START_OF_IMAGE)
        on_error((j_common_ptr)decoder);
    else
        gi_defer_warning(&context->input->deferred,
                         "coded data are left over after the JPEG's pixels; "
                         "check the picture, since damage can cause that");
}

/* libjpeg goes on after most damage to the pixels, with a warning. Here that is an error. */
static void on_message(j_common_ptr coder, int level)
{
    struct context *context = coder->client_data;
    if (level >= 0 || !context->input)
        return;
    const int code = coder->err->msg_code;
    if (code == JWRN_EXTRANEOUS_DATA) {
        judge_surplus((j_decompress_ptr)coder, context);
    } else if (code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL) {
        char message[JMSG_LENGTH_MAX];
        coder->err->format_message(coder, message);
        gi_defer_warning(&context->input->deferred,
                         "a header of the JPEG is invalid (%s); write it again to repair it",
                         message);
    } else {
        on_error(coder);
    }
}

static struct jpeg_error_mgr *handle_errors(struct context *context)
{
    jpeg_std_error(&context->errors);
    context->errors.error_exit = on_error;
    context->errors.emit_message = on_message;
    return &context->errors;
}

/* The inks are stored inverted, as Adobe's programs write them and all others expect them. */
static void cmyk_to_rgb(const JSAMPLE *inks, size_t width, uint8_t *rgb)
{
    for (size_t x = 0; x < width; x++, inks += 4)
        for (size_t c = 0; c < 3; c++)
            *rgb++ = (uint8_t)((inks[c] * inks[3] + UINT8_MAX / 2) / UINT8_MAX);
}

static void decode(j_decompress_ptr decoder, const gi_encoded *file, gpuimg_image *image)
{
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, file->bytes, file->size);
    jpeg_read_header(decoder, TRUE);
    jpeg_start_decompress(decoder);
    JSAMPARRAY inks = decoder->out_color_space != JCS_CMYK
                          ? NULL
                          : decoder->mem->alloc_sarray((j_common_ptr)decoder, JPOOL_IMAGE,
                                                       4 * decoder->output_width, 1);
    for (size_t y = 0; y < image->layout.height; y++) {
        JSAMPROW row = gi_row(image, y);
        jpeg_read_scanlines(decoder, inks ? inks : &row, 1);
        if (inks)
            cmyk_to_rgb(*inks, image->layout.width, row);
    }
    jpeg_finish_decompress(decoder);
}

static gpuimg_status try_decoding(j_decompress_ptr decoder, struct context *context,
                                  gpuimg_image *image)
{
    if (setjmp(context->escape))
        return GPUIMG_ERROR_INPUT;
    decode(decoder, &context->input->stripped, image);
    return GPUIMG_OK;
}

gpuimg_status gi_libjpeg_decode(gi_jpeg *jpeg, gpuimg_image *image, gpuimg_error *error)
{
    GI_TRY(gpuimg_image_alloc(&jpeg->frame.layout, image, error));
    struct context context = {.error = error, .input = jpeg};
    struct jpeg_decompress_struct decoder = {.err = handle_errors(&context),
                                             .client_data = &context};
    const gpuimg_status status = try_decoding(&decoder, &context, image);
    jpeg_destroy_decompress(&decoder);
    return status;
}

static void offer_buffer(j_compress_ptr encoder)
{
    struct context *context = encoder->client_data;
    encoder->dest->next_output_byte = context->buffer;
    encoder->dest->free_in_buffer = sizeof context->buffer;
}

static boolean take_full_buffer(j_compress_ptr encoder)
{
    struct context *context = encoder->client_data;
    gi_encoded_append(context->output, context->buffer, sizeof context->buffer);
    offer_buffer(encoder);
    return TRUE;
}

static void take_last_buffer(j_compress_ptr encoder)
{
    struct context *context = encoder->client_data;
    gi_encoded_append(context->output, context->buffer,
                      sizeof context->buffer - encoder->dest->free_in_buffer);
}

static void encode(j_compress_ptr encoder, const gpuimg_image *image)
{
    struct jpeg_destination_mgr destination = {.init_destination = offer_buffer,
                                               .empty_output_buffer = take_full_buffer,
                                               .term_destination = take_last_buffer};
    jpeg_create_compress(encoder);
    encoder->dest = &destination;
    encoder->image_width = (JDIMENSION)image->layout.width;
    encoder->image_height = (JDIMENSION)image->layout.height;
    encoder->input_components = (int)image->layout.channels;
    encoder->in_color_space = image->layout.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(encoder);
    jpeg_set_quality(encoder, GI_JPEG_QUALITY, TRUE);
    /* With luma sampled like chroma, nothing is subsampled. */
    encoder->comp_info[0].h_samp_factor = encoder->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(encoder, TRUE);
    for (size_t y = 0; y < image->layout.height; y++)
        jpeg_write_scanlines(encoder, &(JSAMPROW){gi_row(image, y)}, 1);
    jpeg_finish_compress(encoder);
    encoder->dest = NULL;
}

static gpuimg_status try_encoding(j_compress_ptr encoder, struct context *context,
                                  const gpuimg_image *image)
{
    if (setjmp(context->escape))
        return GPUIMG_ERROR_INPUT;
    encode(encoder, image);
    return context->output->failed ? GI_NO_MEMORY(context->error) : GPUIMG_OK;
}

gpuimg_status gi_libjpeg_encode(const gpuimg_image *image, gi_encoded *file, gpuimg_error *error)
{
    struct context context = {.error = error, .output = file};
    struct jpeg_compress_struct encoder = {.err = handle_errors(&context), .client_data = &context};
    const gpuimg_status status = try_encoding(&encoder, &context, image);
    jpeg_destroy_compress(&encoder);
    return status;
}
