/* The solvers' kernels, one launch at a time, against plain C. */
#include "render/colormap.h"
#include "solve/channel.h"
#include "solve/cosine.h"
#include "solve/heat_kernel.h"
#include "solve/multigrid.h"
#include "solve/weights.h"
#include "support/images.h"
#include "support/planes.h"
#include "support/skip.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The first few are light enough for a simulator. */
static const size_t sizes[][2] = {{1, 1},   {2, 3},   {21, 11},  {1, 19},   {19, 1}, {7, 5},
                                  {8, 8},   {9, 4},   {15, 3},   {16, 16},  {17, 6}, {33, 37},
                                  {127, 9}, {128, 4}, {129, 17}, {523, 131}};
enum {
    SMALL_SIZES = 3,
};

static gpuimg_layout layout_of(size_t size, gpuimg_type type)
{
    return (gpuimg_layout){sizes[size][0], sizes[size][1], 1, type};
}

static void need_doubles(void)
{
    if (!gpuimg_device_describe(device)->has_f64)
        skip_because("the device has no doubles");
}

/* What a few roundings do to numbers near 1. */
static double rounding_of(gpuimg_type type)
{
    return type == GPUIMG_F64 ? 4e-15 : 2e-6;
}

/* Noise that the type holds exactly. */
static double *stored_noise(const gpuimg_layout *layout)
{
    return values_of(plane_from(layout, noise(pixels_of(layout), -1, 1)));
}

/* No two weights are alike, and the centre outweighs the rest. */
static gi_stencil lopsided_stencil(int radius_x, int radius_y)
{
    gi_stencil stencil = {radius_x, radius_y};
    const double limit = 1.0 / ((2 * radius_x + 1) * (2 * radius_y + 1));
    GI_FOR_OFFSETS (&stencil, dx, dy)
        GI_WEIGHT(&stencil, dx, dy) = dx || dy ? *noise(1, -limit, limit) : 1.5;
    return stencil;
}

static void check_step(twin_systems *twins, const gpuimg_layout *stored, reference_step step)
{
    double *expected = zeros(pixels_of(stored));
    reference_sweep(&twins->plain, &step, expected);
    const int one = gi_code_of_one(stored->type);
    double largest = 1;
    for (size_t i = 0; i < pixels_of(stored); i++) {
        largest = fmax(largest, fabs(expected[i]));
        expected[i] = one ? fmin(fmax(expected[i], -1), 1) : expected[i];
    }

    /* The result replaces y or b, where there is one. */
    gpuimg_array *y = plane_from(stored, step.y);
    gpuimg_array *b = plane_from(stored, step.b);
    gpuimg_array *out = y ? y : b;
    assert_ok(gi_ensure_plane(&work, stored, &out));
    assert_ok(GI_SWEEP(&work, &twins->system, out, plane_from(stored, step.x), y, b, step.keep,
                       step.carry, step.step, step.divisor, step.colours, step.colour));
    char what[80];
    snprintf(what, sizeof what, "kind %d, reflects %d, divisor %d, colour %d of %d",
             (int)twins->plain.kind, twins->plain.reflects, (int)step.divisor, step.colour,
             step.colours);
    assert_plane(out, expected,
                 largest * rounding_of(twins->system.layout.type) + (one ? 0.5 / one : 0), what);
}

static void check_sweeps(twin_systems twins, gpuimg_type storage)
{
    gpuimg_layout stored = twins.system.layout;
    stored.type = storage;
    const double *x = stored_noise(&stored);
    const double *y = stored_noise(&stored);
    const double *b = stored_noise(&stored);
    const gi_divisor bound = twins.plain.kind == GI_STENCIL ? GI_BY_ONE : GI_BY_BOUND;
    check_step(&twins, &stored, (reference_step){x, .step = -1});
    check_step(&twins, &stored, (reference_step){x, y, b, 0.75, -0.5, 0.25, bound});
    check_step(&twins, &stored, (reference_step){.b = b, .step = 1, .divisor = GI_BY_DIAGONAL});
    const int colours = gi_colour_count(&twins.system);
    for (int colour = 0; colour < colours; colour += 1 + colours / 5)
        check_step(&twins, &stored,
                   (reference_step){x, NULL, b, 1, 0, 1, GI_BY_DIAGONAL, colours, colour});
}

static void check_stencil(gi_stencil stencil, gpuimg_type type, gpuimg_type storage, size_t count)
{
    for (size_t i = 0; i < 2 * count; i++) {
        const gpuimg_layout layout = layout_of(i / 2, type);
        check_sweeps(stencil_twins(&layout, &stencil, i % 2), storage);
    }
}

static void check_varying(gpuimg_type type, size_t count)
{
    for (size_t i = 0; i < 2 * count; i++) {
        const gpuimg_layout layout = layout_of(i / 2, type);
        check_sweeps(conduction_twins(&layout, i % 2, 0.5, 1000, 0.2), type);
        check_sweeps(link_twins(&layout, 2, -0.2, i % 2), type);
    }
}

static void small_sweeps(void **state)
{
    (void)state;
    check_stencil(lopsided_stencil(1, 1), GPUIMG_F32, GPUIMG_F32, SMALL_SIZES);
    check_stencil(lopsided_stencil(1, 1), GPUIMG_F32, GPUIMG_U8, SMALL_SIZES);
    check_stencil(lopsided_stencil(2, 4), GPUIMG_F32, GPUIMG_F32, SMALL_SIZES);
    check_varying(GPUIMG_F32, SMALL_SIZES);
}

static void sweeps_of_stencils(void **state)
{
    (void)state;
    check_stencil(lopsided_stencil(1, 1), GPUIMG_F32, GPUIMG_F32, COUNT(sizes));
    check_stencil(gi_five_point_stencil(), GPUIMG_F32, GPUIMG_F32, COUNT(sizes));
}

/* There a work-item takes several rows. */
static void a_sweep_of_a_large_plane(void **state)
{
    (void)state;
    const gpuimg_layout layout = {2053, 1027, 1, GPUIMG_F32};
    const gi_stencil stencil = lopsided_stencil(1, 1);
    twin_systems twins = stencil_twins(&layout, &stencil, true);
    const size_t n = pixels_of(&layout);
    check_step(
        &twins, &layout,
        (reference_step){noise(n, -1, 1), noise(n, -1, 1), noise(n, -1, 1), 0.75, -0.5, 0.25});
}

static void sweeps_of_wide_and_tall_stencils(void **state)
{
    (void)state;
    check_stencil(lopsided_stencil(2, 4), GPUIMG_F32, GPUIMG_F32, COUNT(sizes) - 1);
    check_stencil(lopsided_stencil(GI_MAX_RADIUS, 0), GPUIMG_F32, GPUIMG_F32, COUNT(sizes) - 1);
}

static void sweeps_of_varying_coefficients(void **state)
{
    (void)state;
    check_varying(GPUIMG_F32, COUNT(sizes));
}

static void sweeps_in_fixed_point(void **state)
{
    (void)state;
    check_stencil(lopsided_stencil(1, 1), GPUIMG_F32, GPUIMG_U8, COUNT(sizes));
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const gpuimg_layout layout = layout_of(i, GPUIMG_F32);
        check_sweeps(conduction_twins(&layout, i % 2, 1, 1000, 0.2), GPUIMG_U16);
    }
}

static void sweeps_in_doubles(void **state)
{
    (void)state;
    need_doubles();
    check_stencil(lopsided_stencil(1, 1), GPUIMG_F64, GPUIMG_F64, COUNT(sizes) - 1);
    check_varying(GPUIMG_F64, COUNT(sizes) - 1);
}

static double *combined(const double *x, double q, const double *y, size_t count)
{
    double *sum = zeros(count);
    for (size_t i = 0; i < count; i++)
        sum[i] = x[i] + q * y[i];
    return sum;
}

static void check_vectors(gpuimg_layout layout)
{
    const size_t n = pixels_of(&layout);
    const double slack = rounding_of(layout.type);
    const double *ones = noise(n, 1, 1);
    const double *a = noise(n, -1, 1);
    const double *b = noise(n, 0.5, 1);
    gpuimg_array *first = plane_from(&layout, a);
    gpuimg_array *second = plane_from(&layout, b);
    gpuimg_array *x = plane_from(&layout, ones);
    gpuimg_array *r = plane_from(&layout, ones);

    gi_slots slots = {0};
    gi_sums sums;
    assert_ok(gi_sum_into(&work, first, second, &slots, 3));
    assert_ok(gi_sum_into(&work, second, second, &slots, 1));
    assert_ok(gi_read_slot(&work, &slots, 3, &sums));
    assert_true(fabs(sums.ab - dot(a, b, n)) <= slack * sqrt((double)n));
    assert_true(fabs(sums.a - dot(a, ones, n)) <= slack * sqrt((double)n));
    assert_true(fabs(sums.aa - dot(a, a, n)) <= slack * sums.aa);
    assert_true(fabs(sums.bb - dot(b, b, n)) <= slack * sums.bb);

    const double quotient = dot(a, b, n) / dot(b, b, n);
    assert_ok(gi_cg_update(&work, x, r, first, second, &slots, 3, 1));
    assert_plane(x, combined(ones, quotient, a, n), slack, "x after a step");
    assert_plane(r, combined(ones, -quotient, b, n), slack, "r after a step");
    assert_ok(gi_axpby(&work, 0, NULL, 1, second, 0, x));
    assert_ok(gi_cg_direction(&work, x, first, &slots, 3, 1));
    assert_plane(x, combined(a, quotient, b, n), slack, "a turn");
    assert_ok(gi_axpby(&work, 1, first, -0.25, second, 0.5, first));
    assert_plane(first, combined(combined(a, -0.25, b, n), 0.5, ones, n), slack, "a combination");
}

static void small_vectors(void **state)
{
    (void)state;
    for (size_t i = 0; i < SMALL_SIZES; i++)
        check_vectors(layout_of(i, GPUIMG_F32));
}

static void vectors_of_every_size(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(sizes); i++) {
        check_vectors(layout_of(i, GPUIMG_F32));
        if (gpuimg_device_describe(device)->has_f64)
            check_vectors(layout_of(i, GPUIMG_F64));
    }
    check_vectors((gpuimg_layout){1031, 1021, 1, GPUIMG_F32});
}

/* Takes the last channel out, and puts it back into the first, with twice the contrast. */
static void check_channel(gpuimg_layout layout, gpuimg_type type)
{
    random_source random = {layout.width};
    gpuimg_image image = image_random(layout, &random);
    const double white = gpuimg_full_scale(&image.layout);
    gpuimg_array *array = to_device(&image);
    const size_t n = pixels_of(&layout);
    double *expected = zeros(n);
    for (size_t i = 0; i < n; i++) {
        const size_t first = i % layout.width * layout.channels;
        const double sample = image_get(&image, first + layout.channels - 1, i / layout.width);
        const double stretched = 2 * sample - white;
        expected[i] = sample / white;
        image_set(&image, first, i / layout.width,
                  image.layout.maxval ? fmax(stretched, 0) : stretched);
    }

    gpuimg_array *plane = NULL;
    assert_ok(gi_array(&work, &(gpuimg_layout){layout.width, layout.height, 1, type}, &plane));
    assert_ok(gi_unpack(&work, array, layout.channels - 1, white, plane));
    assert_plane(plane, expected, rounding_of(type) / 8, "an unpacked channel");
    assert_ok(gi_axpby(&work, 2, plane, 0, NULL, -1, plane));
    assert_ok(gi_pack(&work, plane, white, 0, array));
    gpuimg_image got = from_device(array);
    assert_images_close(&got, &image, rounding_of(type), "a packed channel");
    gpuimg_image_free(&got);
    gpuimg_image_free(&image);
}

static void check_codes(gpuimg_layout layout, gpuimg_type storage)
{
    const size_t n = pixels_of(&layout);
    double *values = noise(n, -1.2, 1.2);
    gpuimg_array *plane = plane_from(&layout, values);
    layout.type = storage;
    gpuimg_array *codes = plane_from(&layout, zeros(n));
    for (size_t i = 0; i < n; i++)
        values[i] = fmin(fmax(values[i], -1), 1);
    assert_ok(gi_encode(&work, plane, codes));
    assert_plane(codes, values, 0.5 / gi_code_of_one(storage) + 1e-7, "codes");
    assert_ok(gi_decode(&work, codes, plane));
    assert_plane(plane, values_of(codes), 2e-7, "decoded codes");
}

static void small_channels(void **state)
{
    (void)state;
    for (unsigned channels = 1; channels <= 4; channels++)
        check_channel((gpuimg_layout){13, 3, channels, GPUIMG_U8}, GPUIMG_F32);
    check_codes((gpuimg_layout){13, 3, 1, GPUIMG_F32}, GPUIMG_U8);
}

static void channels_of_every_size(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const size_t width = sizes[i][0];
        const size_t height = sizes[i][1];
        check_channel((gpuimg_layout){width, height, 1, GPUIMG_U8}, GPUIMG_F32);
        check_channel((gpuimg_layout){width, height, 3, GPUIMG_U16, 4095}, GPUIMG_F32);
        if (gpuimg_device_describe(device)->has_f64)
            check_channel((gpuimg_layout){width, height, 1 + i % 4, GPUIMG_F64}, GPUIMG_F64);
        check_codes(layout_of(i, GPUIMG_F32), i % 2 ? GPUIMG_U8 : GPUIMG_U16);
    }
}

/* Both transfers between a level and the next, against one matrix of weights. */
static void check_transfers(const gi_level *level)
{
    const gpuimg_layout *fine = &level->system.layout;
    const gi_system *next = &level[1].system;
    const gpuimg_layout *coarse = &next->layout;
    const double *u = noise(pixels_of(fine), -1, 1);
    const double *v = noise(pixels_of(coarse), -1, 1);
    double *prolonged = zeros(pixels_of(fine));
    double *restricted = zeros(pixels_of(coarse));
    for (size_t i = 0; i < pixels_of(fine); i++) {
        for (size_t j = 0; j < pixels_of(coarse); j++) {
            const double weight =
                reference_interpolation((int)fine->width, (int)coarse->width, next->ghost_x,
                                        (int)(i % fine->width), (int)(j % coarse->width)) *
                reference_interpolation((int)fine->height, (int)coarse->height, next->ghost_y,
                                        (int)(i / fine->width), (int)(j / coarse->width));
            prolonged[i] += weight * v[j];
            restricted[j] += weight * u[i] * (double)pixels_of(coarse) / (double)pixels_of(fine);
        }
    }

    const double slack = 2 * rounding_of(fine->type);
    gpuimg_array *plane = plane_from(fine, u);
    assert_ok(gi_axpby(&work, 1, plane_from(coarse, v), 0, NULL, 0, level[1].x));
    assert_ok(gi_transfer(&work, level, GI_RESTRICT, plane));
    assert_plane(level[1].b, restricted, slack, "a restriction");
    assert_ok(gi_transfer(&work, level, GI_PROLONG_ONTO, plane));
    assert_plane(plane, combined(u, 1, prolonged, pixels_of(fine)), slack, "a correction");
    assert_ok(gi_transfer(&work, level, GI_PROLONG_INTO, plane));
    assert_plane(plane, prolonged, slack, "a prolongation");
}

/* `across` weights the rows against the columns, which decides the axes that are halved. */
static size_t check_hierarchy(gpuimg_layout layout, double across, bool reflects)
{
    gi_stencil stencil = gi_five_point_stencil();
    GI_WEIGHT(&stencil, -1, 0) = GI_WEIGHT(&stencil, 1, 0) = -across;
    GI_WEIGHT(&stencil, 0, 0) = 2 + 2 * across;
    const twin_systems twins = stencil_twins(&layout, &stencil, reflects);
    gi_multigrid multigrid;
    assert_ok(gi_multigrid_build(&work, &twins.system, &multigrid));
    const size_t transfers = multigrid.count - 1;
    for (size_t i = 0; i < transfers; i++)
        check_transfers(&multigrid.levels[i]);
    gi_multigrid_free(&work, &multigrid);
    return transfers;
}

static void small_transfers(void **state)
{
    (void)state;
    assert_true(check_hierarchy((gpuimg_layout){41, 11, 1, GPUIMG_F32}, 1, false) > 0);
    assert_true(check_hierarchy((gpuimg_layout){18, 10, 1, GPUIMG_F32}, 1.0 / 16, true) > 0);
}

static void restriction_is_the_scaled_transpose_of_interpolation(void **state)
{
    (void)state;
    const double weights[] = {1, 32, 1.0 / 32};
    size_t transfers = 0;
    for (size_t i = 0; i < 6 * (COUNT(sizes) - 1); i++)
        transfers += check_hierarchy(layout_of(i / 6, GPUIMG_F32), weights[i % 3], i % 2);
    assert_true(transfers > 100);
    assert_true(check_hierarchy((gpuimg_layout){301, 21, 1, GPUIMG_F32}, 1, true) > 0);
    if (gpuimg_device_describe(device)->has_f64)
        assert_true(check_hierarchy((gpuimg_layout){67, 30, 1, GPUIMG_F64}, 1, false) > 0);
}

static double *prolong(const gi_level *level, const double *coarse)
{
    const gpuimg_layout *layout = &level->system.layout;
    gpuimg_array *fine = plane_from(layout, zeros(pixels_of(layout)));
    assert_ok(
        gi_axpby(&work, 1, plane_from(&level[1].system.layout, coarse), 0, NULL, 0, level[1].x));
    assert_ok(gi_transfer(&work, level, GI_PROLONG_ONTO, fine));
    return values_of(fine);
}

/* Restriction must be P^T, and the coarse operator P^T A P. */
static void check_galerkin(twin_systems twins)
{
    gi_multigrid multigrid;
    assert_ok(gi_multigrid_build(&work, &twins.system, &multigrid));
    assert_true(multigrid.count > 1);
    gi_level *level = multigrid.levels;
    const gpuimg_layout *fine = &level[0].system.layout;
    const gpuimg_layout *coarse = &level[1].system.layout;
    const size_t n = pixels_of(fine);
    const size_t nodes = pixels_of(coarse);

    const double *v = noise(nodes, -1, 1);
    double *product = zeros(n);
    reference_sweep(&twins.plain, &(reference_step){prolong(level, v), .step = -1}, product);
    double *expected = zeros(nodes);
    for (size_t j = 0; j < nodes; j++) {
        double *unit = zeros(nodes);
        unit[j] = 1;
        expected[j] = dot(prolong(level, unit), product, n);
    }
    const double slack = 8 * rounding_of(fine->type);
    assert_ok(gi_transfer(&work, level, GI_RESTRICT, plane_from(fine, product)));
    assert_plane(level[1].b, expected, slack, "a restriction");
    assert_ok(gi_apply(&work, &level[1].system, plane_from(coarse, v), level[1].b));
    assert_plane(level[1].b, expected, slack, "the coarse operator");

    const double *constant = prolong(level, noise(nodes, 1, 1));
    for (size_t i = 0; i < n; i++) {
        assert_true(constant[i] == 1 || !gi_is_singular(&twins.system));
        assert_true(constant[i] == 0 || !reference_is_fixed(&twins.plain, (int)i));
    }
    gi_multigrid_free(&work, &multigrid);
}

static void small_coarsening(void **state)
{
    (void)state;
    const gpuimg_layout layout = {6, 5, 1, GPUIMG_F32};
    check_galerkin(conduction_twins(&layout, false, 0.01, 1000, 0.2));
    check_galerkin(link_twins(&layout, 0, 0, false));
}

static void coarsening_is_galerkins_product(void **state)
{
    (void)state;
    const size_t shapes[][2] = {{2, 1}, {1, 9}, {2, 3}, {16, 8}, {17, 13}, {67, 6}, {6, 35}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const gpuimg_layout layout = {shapes[i][0], shapes[i][1], 1, GPUIMG_F32};
        check_galerkin(conduction_twins(&layout, true, 0, 1000, 0));
        check_galerkin(conduction_twins(&layout, i % 2, 0.01, 1000, 0.2));
        check_galerkin(link_twins(&layout, 0.01, -0.1, i % 2));
    }
    if (gpuimg_device_describe(device)->has_f64)
        check_galerkin(link_twins(&(gpuimg_layout){11, 10, 1, GPUIMG_F64}, 0.01, 0, true));
}

/* The map `hot` turns up red, green and blue, each over a third of its range. */
static void check_colours(size_t width, size_t height, gpuimg_type type)
{
    const int hot = 1;
    assert_string_equal(gi_colormap_names[hot], "hot");
    const double *values = noise(width * height, -1, 5);
    gpuimg_array *colours = NULL;
    assert_ok(gi_colormap(&work, hot,
                          plane_from(&(gpuimg_layout){width, height, 1, GPUIMG_F32}, values), 0, 4,
                          type, &colours));
    gpuimg_image got = from_device(gpuimg_array_retain(colours));
    const double white = gpuimg_full_scale(&got.layout);
    for (size_t i = 0; i < 3 * width * height; i++) {
        const double level = fmin(fmax(values[i / 3] * 3 / 4 - (double)(i % 3), 0), 1);
        assert_true(fabs(image_get(&got, i % (3 * width), i / (3 * width)) - white * level) <=
                    (type == GPUIMG_F32 ? 1e-6 : 0.501));
    }
    gpuimg_image_free(&got);
}

static void small_colour_map(void **state)
{
    (void)state;
    check_colours(70, 3, GPUIMG_U8);
}

static void colour_maps_of_every_size(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_colours(sizes[i][0], sizes[i][1], i % 2 ? GPUIMG_U8 : GPUIMG_F32);
}

static void check_weights(const gpuimg_layout *layout, bool has_alpha, bool is_cold)
{
    const size_t count = pixels_of(layout);
    double *samples = noise(count, -1, 1);
    const double *alpha = noise(count, -0.5, 1.5);
    const double *filtered = noise(count, -1, 1);
    double *spread = noise(count, 0.25, 1.5);
    double *products = zeros(count);
    double *weights = zeros(count);
    double *quotients = zeros(count);
    for (size_t i = 0; i < count; i++) {
        samples[i] = i % 7 == 3 ? NAN : samples[i];
        const double opacity = has_alpha ? fmin(fmax(alpha[i], 0), 1) : 1;
        const double weight = isnan(samples[i]) ? 0 : opacity;
        products[i] = weight > 0 ? weight * samples[i] : 0;
        weights[i] = is_cold ? 1 - weight : weight;
        /* With a gain of 2, these are the weights 0 and 2^-12. */
        if (i % 5 < 2)
            spread[i] = fabs(2.0 * is_cold - (i % 5 ? 0x1p-11 : 0));
        const double reached = is_cold ? 1 - spread[i] / 2 : spread[i] / 2;
        const bool is_defined = reached > (opacity > 0 ? 0 : 1e-3);
        quotients[i] = is_defined && !isnan(samples[i]) ? filtered[i] / reached : 2 * samples[i];
    }

    const gi_weighting weighting = {plane_from(layout, has_alpha ? alpha : NULL), 2, is_cold};
    gpuimg_array *plane = plane_from(layout, samples);
    gpuimg_array *weight_plane = plane_from(layout, alpha);
    assert_ok(gi_premultiply(&work, &weighting, plane, weight_plane));
    assert_plane(plane, products, rounding_of(layout->type), "weighted samples");
    assert_plane(weight_plane, weights, rounding_of(layout->type), "weights");

    plane = plane_from(layout, samples);
    assert_ok(gi_normalise(&work, &weighting, plane_from(layout, filtered),
                           plane_from(layout, spread), plane));
    const double *got = values_of(plane);
    for (size_t i = 0; i < count; i++)
        assert_true(isnan(quotients[i]) ? isnan(got[i])
                                        : fabs(got[i] - quotients[i]) <=
                                              rounding_of(layout->type) * fabs(quotients[i]));
}

static void small_weights(void **state)
{
    (void)state;
    for (size_t i = 0; i < SMALL_SIZES; i++) {
        const gpuimg_layout layout = layout_of(i, GPUIMG_F32);
        check_weights(&layout, i != 1, i % 2);
    }
}

static void weights_of_every_size(void **state)
{
    (void)state;
    const bool has_doubles = gpuimg_device_describe(device)->has_f64;
    for (size_t i = 0; i < 4 * COUNT(sizes); i++) {
        const gpuimg_layout layout =
            layout_of(i / 4, has_doubles && i % 3 == 0 ? GPUIMG_F64 : GPUIMG_F32);
        check_weights(&layout, i & 1, i & 2);
    }
}

/* The right side is the reference's product with a known solution, whose mean is zero. */
static void check_cosine_solver(gpuimg_layout layout, double mass, double across)
{
    const gi_stencil identity = gi_identity_stencil(), stiffness = gi_nine_point_stencil();
    gi_stencil stencil = gi_stencil_axpby(mass, &identity, 1, &stiffness);
    stencil.radius_x = 2;
    GI_WEIGHT(&stencil, -2, 0) = GI_WEIGHT(&stencil, 2, 0) = -across;
    GI_WEIGHT(&stencil, 0, 0) += 2 * across;
    const twin_systems twins = stencil_twins(&layout, &stencil, true);
    assert_true(gi_has_cosine_solver(&twins.system));
    const size_t count = pixels_of(&layout);
    double *expected = noise(count, -1, 1), *product = zeros(count);
    const double mean = dot(expected, noise(count, 1, 1), count) / (double)count;
    for (size_t i = 0; i < count; i++)
        expected[i] -= mean;
    reference_sweep(&twins.plain, &(reference_step){expected, .step = -1}, product);
    gpuimg_array *x = plane_from(&layout, noise(count, -1, 1));
    assert_ok(gi_solve_by_cosines(&work, &twins.system, plane_from(&layout, product), x));
    assert_plane(x, expected, layout.type == GPUIMG_F64 ? 1e-11 : 2e-4, "the cosine solver");
}

static void small_cosine_solves(void **state)
{
    (void)state;
    for (size_t size = 0; size < SMALL_SIZES; size++)
        check_cosine_solver(layout_of(size, GPUIMG_F32), size % 2 ? 0 : 0.5, 0.25);
}

static void cosine_solves_of_every_size(void **state)
{
    (void)state;
    for (size_t size = 0; size + 1 < COUNT(sizes); size++)
        check_cosine_solver(layout_of(size, GPUIMG_F32), size < 12 ? 0 : 0.01, (double)(size % 3));
    check_cosine_solver((gpuimg_layout){256, 255, 1, GPUIMG_F32}, 0.01, 0);
    if (gpuimg_device_describe(device)->has_f64)
        check_cosine_solver((gpuimg_layout){45, 256, 1, GPUIMG_F64}, 0, 0.5);
}

/* The reference sums Taylor's series of the exponential, over steps that are short enough for it.
 */
static void check_heat_kernel(gpuimg_layout layout, double time)
{
    const gi_stencil stiffness = gi_nine_point_stencil();
    const twin_systems twins = stencil_twins(&layout, &stiffness, true);
    const size_t count = pixels_of(&layout);
    double *expected = noise(count, 0, 1), *term = zeros(count), *next = zeros(count);
    gpuimg_array *plane = plane_from(&layout, expected), *out = plane_from(&layout, expected);
    const int steps = (int)ceil(time);
    for (int step = 0; step < steps; step++) {
        memcpy(term, expected, count * sizeof *term);
        for (int power = 1; power < 22; power++) {
            reference_sweep(&twins.plain, &(reference_step){term, .step = time / steps / power},
                            next);
            for (size_t i = 0; i < count; i++)
                expected[i] += term[i] = next[i];
        }
    }
    gi_heat_kernel kernel;
    assert_ok(gi_plan_heat_kernel(&work, &twins.system, time, 2e-4, &kernel));
    assert_non_null(kernel.weights);
    assert_ok(gi_apply_heat_kernel(&work, &kernel, plane, out));
    assert_plane(out, expected, 2e-4, "the heat kernel");
}

static void small_heat_kernels(void **state)
{
    (void)state;
    for (size_t size = 0; size < SMALL_SIZES; size++)
        check_heat_kernel(layout_of(size, GPUIMG_F32), 0.02);
}

static void heat_kernels_of_every_size(void **state)
{
    (void)state;
    for (size_t size = 0; size < COUNT(sizes); size++)
        check_heat_kernel(layout_of(size, GPUIMG_F32), size % 2 ? 1.7 : 10);
    check_heat_kernel((gpuimg_layout){300, 270, 1, GPUIMG_F32}, 0.5);
    check_heat_kernel((gpuimg_layout){290, 5, 1, GPUIMG_F32}, 7);
    check_heat_kernel((gpuimg_layout){290, 5, 1, GPUIMG_F32}, 12);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        PLANE_TEST(small_sweeps),
        PLANE_TEST(small_vectors),
        PLANE_TEST(small_channels),
        PLANE_TEST(small_transfers),
        PLANE_TEST(small_coarsening),
        PLANE_TEST(small_colour_map),
        PLANE_TEST(small_weights),
        PLANE_TEST(small_cosine_solves),
        PLANE_TEST(small_heat_kernels),
        PLANE_TEST(sweeps_of_stencils),
        PLANE_TEST(a_sweep_of_a_large_plane),
        PLANE_TEST(sweeps_of_wide_and_tall_stencils),
        PLANE_TEST(sweeps_of_varying_coefficients),
        PLANE_TEST(sweeps_in_fixed_point),
        PLANE_TEST(sweeps_in_doubles),
        PLANE_TEST(vectors_of_every_size),
        PLANE_TEST(channels_of_every_size),
        PLANE_TEST(restriction_is_the_scaled_transpose_of_interpolation),
        PLANE_TEST(coarsening_is_galerkins_product),
        PLANE_TEST(weights_of_every_size),
        PLANE_TEST(cosine_solves_of_every_size),
        PLANE_TEST(heat_kernels_of_every_size),
        PLANE_TEST(colour_maps_of_every_size),
    };
    return RUN_SUITE(tests, argc, argv);
}
