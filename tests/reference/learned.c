#include "reference/learned.h"

#include "support/images.h"
#include "support/suite.h"

#include "learned/network.h"

#include <math.h>

/* Where the groups of the input's channels begin. */
enum {
    COMPONENTS = 0,
    CLIPPING = 12,
    DEVIATIONS = 24,
};

reference_tensor reference_zeros(int width, int height, int channels)
{
    double *values = calloc((size_t)(width + 2) * (size_t)(height + 2) * (size_t)channels, 8);
    assert_non_null(values);
    return (reference_tensor){width, height, channels, values};
}

double *reference_cell(reference_tensor tensor, int x, int y)
{
    return tensor.values + ((ptrdiff_t)(y + 1) * (tensor.width + 2) + x + 1) * tensor.channels;
}

static double window_sum(const float *weights, int side, reference_tensor from, int left, int top,
                         int output)
{
    const int taps = side * side;
    weights += (ptrdiff_t)(output / GI_PLANE) * from.channels * taps * GI_PLANE + output % GI_PLANE;
    double sum = 0;
    for (int tap = 0; tap < taps; tap++) {
        const double *cell = reference_cell(from, left + tap % side, top + tap / side);
        for (int input = 0; input < from.channels; input++) {
            const ptrdiff_t row = (input / GI_PLANE * taps + tap) * GI_PLANE + input % GI_PLANE;
            sum += cell[input] * weights[row * GI_PLANE];
        }
    }
    return sum;
}

static int window_start(gi_layer layer, int index)
{
    return layer.enlarges ? index / 2 : layer.side == 2 ? 2 * index : index - layer.side / 2;
}

int32_t reference_convolve(const float *weights, gi_layer layer, reference_tensor from,
                           reference_tensor to)
{
    for (int y = 0; y < to.height; y++) {
        for (int x = 0; x < to.width; x++) {
            const int left = window_start(layer, x), top = window_start(layer, y);
            const int phase = layer.enlarges ? y % 2 * 2 + x % 2 : 0;
            double *cell = reference_cell(to, x, y);
            for (int channel = 0; channel < to.channels; channel++) {
                const double sum = (layer.adds ? cell[channel] : 0) +
                                   window_sum(weights + layer.first_weight, layer.side, from, left,
                                              top, phase * to.channels + channel);
                cell[channel] = layer.rectifies ? fmax(sum, 0) : sum;
            }
        }
    }
    const int taps = layer.enlarges ? 4 : layer.side * layer.side;
    return layer.first_weight + taps * from.channels * to.channels;
}

static int32_t residual_block(const float *weights, int32_t first, reference_tensor x)
{
    const reference_tensor inner = reference_zeros(x.width, x.height, x.channels);
    first = reference_convolve(weights, (gi_layer){first, 3, .rectifies = true}, x, inner);
    first = reference_convolve(weights, (gi_layer){first, 3, .adds = true}, inner, x);
    free(inner.values);
    return first;
}

static reference_tensor predict_noise(reference_tensor input)
{
    const size_t count = gi_stored_weights_size / 2;
    float *weights = calloc(count, sizeof *weights);
    assert_non_null(weights);
    for (size_t i = 0; i < count; i++) {
        const int whole = gi_stored_weights[2 * i] + 256 * gi_stored_weights[2 * i + 1];
        weights[i] = (float)(whole < 32768 ? whole : whole - 65536) / 8192;
    }
    const reference_tensor fine = reference_zeros(input.width, input.height, 32);
    const reference_tensor middle = reference_zeros(input.width / 2, input.height / 2, 64);
    const reference_tensor coarse = reference_zeros(input.width / 4, input.height / 4, 128);
    const reference_tensor noise = reference_zeros(input.width, input.height, 32);
    int32_t next = reference_convolve(weights, (gi_layer){0, 3}, input, fine);
    next = residual_block(weights, next, fine);
    next = reference_convolve(weights, (gi_layer){next, 2}, fine, middle);
    next = residual_block(weights, next, middle);
    next = reference_convolve(weights, (gi_layer){next, 2}, middle, coarse);
    next = residual_block(weights, next, coarse);
    next = residual_block(weights, next, coarse);
    next = reference_convolve(weights, (gi_layer){next, 1, true, .adds = true}, coarse, middle);
    next = residual_block(weights, next, middle);
    next = reference_convolve(weights, (gi_layer){next, 1, true, .adds = true}, middle, fine);
    next = residual_block(weights, next, fine);
    assert_int_equal(reference_convolve(weights, (gi_layer){next, 1}, fine, noise), count);
    free(coarse.values);
    free(middle.values);
    free(fine.values);
    free(weights);
    return noise;
}

static int nearest(int index, int length)
{
    return index < 0 ? 0 : index < length ? index : length - 1;
}

static size_t reflected(int index, size_t length)
{
    while (index < 0 || index >= (int)length)
        index = index < 0 ? -1 - index : 2 * (int)length - 1 - index;
    return (size_t)index;
}

static void load_pixels(const gpuimg_image *image, const gi_basis *basis, bool has_floor,
                        reference_tensor cells)
{
    const size_t channels = image->layout.channels;
    double lowest = INFINITY, highest = -INFINITY;
    for (size_t y = 0; y < image->layout.height; y++) {
        for (size_t i = 0; i < image_row_samples(image); i++) {
            lowest = fmin(lowest, image_get(image, i, y));
            highest = fmax(highest, image_get(image, i, y));
        }
    }
    for (int y = -2; y < 2 * cells.height + 2; y++) {
        for (int x = -2; x < 2 * cells.width + 2; x++) {
            const int column = (x + 2) / 2 - 1, row = (y + 2) / 2 - 1;
            const size_t u =
                reflected(2 * nearest(column, cells.width) + (x & 1), image->layout.width);
            const size_t v =
                reflected(2 * nearest(row, cells.height) + (y & 1), image->layout.height);
            double *pixel = reference_cell(cells, column, row) + ((y & 1) << 1 | (x & 1));
            for (size_t c = 0; c < channels; c++) {
                const double sample = image_get(image, u * channels + c, v);
                pixel[CLIPPING + 4 * c] = (sample == highest) - (has_floor && sample == lowest);
                for (size_t k = 0; k < channels; k++)
                    pixel[COMPONENTS + 4 * k] += basis->rows[k][c] * sample;
            }
        }
    }
}

static void add_deviations(const gi_noise *noise, const gi_basis *basis, reference_tensor cells)
{
    const double white = basis->rows[0][0] + basis->rows[0][1] + basis->rows[0][2];
    for (int y = -1; y <= cells.height; y++) {
        for (int x = -1; x <= cells.width; x++) {
            double sum = 0;
            for (int i = 0; i < 36; i++)
                sum += reference_cell(cells, nearest(x, cells.width) + i / 4 % 3 - 1,
                                      nearest(y, cells.height) + i / 12 - 1)[i % 4];
            const double gain = gi_curve_at(&noise->curve, sum / 36 / white);
            double *cell = reference_cell(cells, x, y);
            for (int level = 0; level < 4; level++) {
                const double colour = (noise->spectrum[1][level] + noise->spectrum[2][level]) / 2;
                cell[DEVIATIONS + level] = sqrt(gain * noise->spectrum[0][level]);
                cell[DEVIATIONS + 4 + level] = noise->components == 3 ? sqrt(gain * colour) : 0;
            }
            for (int i = CLIPPING; i < DEVIATIONS; i++)
                cell[i] *= cell[DEVIATIONS + 1];
        }
    }
}

static double limit_at(const gi_noise *noise, const double *cell)
{
    double largest = gi_noise_deviation(noise);
    for (int i = DEVIATIONS; i < GI_PLANE; i++)
        largest = fmax(largest, cell[i]);
    return 6 * largest;
}

/* One unknown of three equations, by Cramer's rule. */
static double solve(const gi_basis *basis, const double values[3], size_t unknown)
{
    double numerator = 0, determinant = 0;
    for (int row = 0; row < 3; row++) {
        const double *a = basis->rows[(row + 1) % 3], *b = basis->rows[(row + 2) % 3];
        const size_t i = (unknown + 1) % 3, k = (unknown + 2) % 3;
        numerator += values[row] * (a[i] * b[k] - a[k] * b[i]);
        determinant += basis->rows[row][unknown] * (a[i] * b[k] - a[k] * b[i]);
    }
    return numerator / determinant;
}

gpuimg_image reference_learned(const gpuimg_image *image, const gi_noise *noise)
{
    const gpuimg_layout layout = {image->layout.width, image->layout.height, image->layout.channels,
                                  GPUIMG_F64};
    const gi_basis basis =
        layout.channels == 3 ? noise->basis : (gi_basis){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const reference_tensor cells =
        reference_zeros((int)(layout.width + 7) / 8 * 4, (int)(layout.height + 7) / 8 * 4, 32);
    load_pixels(image, &basis, noise->kind != GI_PHOTON_NOISE, cells);
    add_deviations(noise, &basis, cells);
    const reference_tensor found = predict_noise(cells);

    const gpuimg_image result = image_blank(layout);
    for (size_t y = 0; y < layout.height; y++) {
        for (size_t i = 0; i < image_row_samples(image); i++) {
            const size_t x = i / layout.channels;
            const double *pixel = reference_cell(found, (int)x / 2, (int)y / 2) + y % 2 * 2 + x % 2;
            const double limit = limit_at(noise, reference_cell(cells, (int)x / 2, (int)y / 2));
            double components[3];
            for (size_t k = 0; k < 3; k++)
                components[k] = fmin(fmax(pixel[4 * k], -limit), limit);
            image_set(&result, i, y,
                      image_get(image, i, y) - solve(&basis, components, i % layout.channels));
        }
    }
    free(found.values);
    free(cells.values);
    return result;
}
