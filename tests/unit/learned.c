/* The network's kernels against the plain reference, and that against the training framework. */
#include "reference/learned.h"
#include "support/images.h"
#include "support/suite.h"

#include "learned/inference.h"
#include "learned/network.h"

#include <math.h>

/* Of the samples' range, as gpuimg-denoise(1) states it. */
static const double tolerance = 2e-5;

static random_source random_state = {22};

static float random_weight(void)
{
    return (float)(2 * random_unit(&random_state) - 1);
}

/* The value that stands at this index on the device. */
static double *value_at(reference_tensor tensor, size_t index)
{
    const int cell = (int)(index / GI_PLANE);
    const int row = cell / (tensor.width + 2);
    const int channel = row / (tensor.height + 2) * GI_PLANE + (int)(index % GI_PLANE);
    return reference_cell(tensor, cell % (tensor.width + 2) - 1, row % (tensor.height + 2) - 1) +
           channel;
}

static size_t value_count(gi_tensor_shape shape)
{
    return (size_t)(shape.width + 2) * (size_t)(shape.height + 2) * (size_t)shape.planes * GI_PLANE;
}

/* Its border is random too: a layer must read the input's, and leave the output's. */
static reference_tensor random_tensor(gi_work *work, gi_tensor_shape shape, gi_tensor *copy)
{
    const reference_tensor tensor =
        reference_zeros(shape.width, shape.height, shape.planes * GI_PLANE);
    assert_ok(gi_make_tensor(work, shape, copy));
    const size_t capacity = gpuimg_array_layout(copy->values)->width;
    float *values = calloc(capacity, sizeof *values);
    assert_non_null(values);
    for (size_t i = 0; i < value_count(shape); i++)
        *value_at(tensor, i) = values[i] = random_weight();
    assert_ok(gi_list(work, GPUIMG_F32, capacity, values, &copy->values));
    free(values);
    return tensor;
}

/* `coarse` is the input's shape, or the output's where the stride is 2. */
static void check_layer(gi_layer layer, gi_tensor_shape coarse, int32_t other_planes)
{
    const int32_t factor = layer.side == 2 || layer.enlarges ? 2 : 1;
    const gi_tensor_shape other = {factor * coarse.width, factor * coarse.height, other_planes};
    gi_work work = {.device = device, .error = &last_error};
    gi_tensor from, to;
    const reference_tensor input = random_tensor(&work, layer.side == 2 ? other : coarse, &from);
    const reference_tensor output = random_tensor(&work, layer.side == 2 ? coarse : other, &to);

    layer.first_weight = GI_PLANE * GI_PLANE;
    const int32_t count = layer.first_weight + gi_weight_count(layer, from.shape, to.shape);
    float *weights = calloc((size_t)count, sizeof *weights);
    float *got = calloc(value_count(to.shape), sizeof *got);
    assert_true(weights && got);
    for (int32_t i = 0; i < count; i++)
        weights[i] = random_weight();
    gpuimg_array *on_device = NULL;
    assert_ok(gi_list(&work, GPUIMG_F32, (size_t)count, weights, &on_device));
    assert_ok(gi_convolve(&work, on_device, layer, &from, &to));
    assert_ok(gi_read(&work, to.values, 0, value_count(to.shape), got));
    assert_int_equal(reference_convolve(weights, layer, input, output), count);
    for (size_t i = 0; i < value_count(to.shape); i++)
        if (!(fabs(got[i] - *value_at(output, i)) < 2e-4))
            fail_msg("side %d on %dx%d: value %zu is %g, not %g", layer.side, coarse.width,
                     coarse.height, i, (double)got[i], *value_at(output, i));
    free(got);
    free(weights);
    free(output.values);
    free(input.values);
    assert_ok(gi_work_end(&work, GPUIMG_OK));
}

static const gi_layer layers[] = {
    {.side = 3, .rectifies = true},
    {.side = 3, .adds = true},
    {.side = 2},
    {.side = 1},
    {.side = 1, .enlarges = true, .adds = true},
};

static void small_layers(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(layers); i++)
        check_layer(layers[i], (gi_tensor_shape){5, 2, 1}, 1);
}

static void layers_at_awkward_sizes(void **state)
{
    (void)state;
    const gi_tensor_shape shapes[] = {{1, 1, 4},  {11, 3, 2},  {12, 17, 1}, {13, 16, 1},
                                      {32, 4, 2}, {33, 33, 1}, {71, 5, 3}};
    for (size_t i = 0; i < COUNT(layers); i++)
        for (size_t k = 0; k < COUNT(shapes); k++)
            check_layer(layers[i], shapes[k], 1 + (int32_t)random_below(&random_state, 2));
}

/* As in reference_patch of lib/learned/training/train.py. */
static gi_noise uneven_noise(unsigned channels)
{
    gi_noise noise = gi_white_noise(channels, 20);
    noise.kind = channels == 3 ? GI_COARSE_NOISE : GI_PHOTON_NOISE;
    const double luminance[3] = {0.48, 0.8, 0.36}, finest[3] = {16, 10, 20};
    for (unsigned c = 0; c < channels; c++) {
        if (channels == 3)
            noise.basis.rows[0][c] = luminance[c];
        for (int level = 0; level < GI_NOISE_LEVELS; level++)
            noise.spectrum[c][level] = pow(finest[c] + 2 * level, 2);
    }
    for (int i = 0; i < GI_KNOTS; i++) {
        noise.curve.knots[i] = 50 + 150.0 * i / (GI_KNOTS - 1);
        noise.curve.values[i] = 0.25 + 2.0 * i / (GI_KNOTS - 1);
    }
    return noise;
}

/* Noisy checks in floats, clipped to a range of 0 to 255 that the first row spans. */
static gpuimg_image noisy_image(size_t width, size_t height, unsigned channels)
{
    const gpuimg_image image = image_blank((gpuimg_layout){width, height, channels, GPUIMG_F32});
    for (size_t y = 0; y < height; y++) {
        for (size_t i = 0; i < image_row_samples(&image); i++) {
            const double level =
                (i / channels / 11 + y / 7) % 2 ? 230 : 20 + 30 * (int)(i % channels);
            image_set(&image, i, y, fmin(fmax(level + 35 * random_weight(), 0), 255));
        }
    }
    image_set(&image, 0, 0, 0);
    image_set(&image, 1, 0, 255);
    return image;
}

static gpuimg_image infer(const gpuimg_image *image, const gi_noise *noise, size_t longest)
{
    gi_work work = {.device = device, .error = &last_error};
    gpuimg_array *source = NULL, *weights = NULL, *result = NULL;
    assert_ok(gi_upload(&work, image, &source));
    assert_ok(gi_load_weights(&work, &weights));
    assert_ok(gi_array(&work, &image->layout, &result));
    const gi_exchange exchange = {
        {source, 0, noise->components}, {0, 255, 127.5, 127.5}, noise->basis, GPUIMG_F32};
    const gi_inference inference = {weights, exchange, *noise, 127.5, .longest = longest};
    gi_tally tally = {0};
    assert_ok(gi_work_end_keeping(&work, gi_infer(&work, &inference, &tally, result), &result));
    return from_device(result);
}

static void check_image(size_t width, size_t height, unsigned channels)
{
    const gi_noise noise = uneven_noise(channels);
    gpuimg_image image = noisy_image(width, height, channels);
    gpuimg_image got = infer(&image, &noise, 0);
    gpuimg_image expected = reference_learned(&image, &noise);
    assert_images_close(&got, &expected, 255 * tolerance, "the network");
    gpuimg_image_free(&expected);
    gpuimg_image_free(&got);
    gpuimg_image_free(&image);
}

static void small_image(void **state)
{
    (void)state;
    check_image(7, 5, 3);
}

static void images_at_awkward_sizes(void **state)
{
    (void)state;
    const size_t sizes[][2] = {{2, 1}, {8, 8}, {9, 35}, {67, 17}};
    for (size_t i = 0; i < COUNT(sizes); i++)
        for (unsigned channels = 1; channels <= 3; channels += 2)
            check_image(sizes[i][0], sizes[i][1], channels);
}

static void tiles_leave_no_seam(void **state)
{
    (void)state;
    const gi_noise noise = uneven_noise(3);
    const size_t sizes[][2] = {{381, 30}, {21, 517}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        gpuimg_image image = noisy_image(sizes[i][0], sizes[i][1], 3);
        gpuimg_image whole = infer(&image, &noise, 1024), tiled = infer(&image, &noise, 256);
        assert_images_close(&tiled, &whole, 255 * tolerance, "tiles");
        gpuimg_image_free(&tiled);
        gpuimg_image_free(&whole);
        gpuimg_image_free(&image);
    }
}

static void the_reference_equals_the_training_framework(void **state)
{
    (void)state;
    gpuimg_reader *reader = NULL;
    gpuimg_image patch = {0};
    assert_ok(gpuimg_reader_open(STORED_PATCH, NULL, &reader, &last_error));
    assert_ok(gpuimg_reader_next(reader, &patch, &last_error));
    gpuimg_image noisy = patch;
    noisy.layout.height /= 2;
    gpuimg_image expected = noisy;
    expected.data = (char *)noisy.data + noisy.layout.height * noisy.stride;

    const gi_noise noise = uneven_noise(3);
    gpuimg_image got = reference_learned(&noisy, &noise);
    assert_images_close(&got, &expected, 255 * tolerance, "the stored patch");
    gpuimg_image_free(&got);
    gpuimg_image_free(&patch);
    gpuimg_reader_close(reader);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_layers),
        cmocka_unit_test(small_image),
        cmocka_unit_test(layers_at_awkward_sizes),
        cmocka_unit_test(images_at_awkward_sizes),
        cmocka_unit_test(tiles_leave_no_seam),
        cmocka_unit_test(the_reference_equals_the_training_framework),
    };
    return RUN_SUITE(tests, argc, argv);
}
