/* Compiled expressions against the same mathematics in C, in every kernel shape. */
#include "reference/expressions.h"
#include "support/images.h"
#include "support/skip.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static random_source random_state = {6};

/* Around the ends of a vector of either width, of a padded row, and of a work-group. */
static const size_t widths[] = {1, 3, 15, 17, 21, 22, 43, 64, 257, 1027};

static gpuimg_status keep_image(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    (void)error;
    *(gpuimg_image *)user = from_device(gpuimg_array_retain(result->value.image));
    return GPUIMG_OK;
}

/* A random square of the plane, and the picture of it. */
typedef struct plot {
    double left, bottom, side;
    gpuimg_image image;
} plot;

/* Takes over the job. */
static plot draw(gpuimg_job *job, gpuimg_type type, size_t width, size_t height)
{
    plot p = {-2.5 - random_unit(&random_state), -2.5 - random_unit(&random_state), 6};
    char text[128];
    snprintf(text, sizeof text, "%.17g:%.17g,%.17g:%.17g", p.left, p.left + p.side, p.bottom,
             p.bottom + p.side);
    assert_ok(gpuimg_job_set(job, "domain", text, &last_error));
    snprintf(text, sizeof text, "%zux%zu", width, height);
    assert_ok(gpuimg_job_set(job, "size", text, &last_error));
    gpuimg_job_prefer_type(job, type);
    assert_ok(gpuimg_job_run(job, device, NULL, GPUIMG_SINK(.put = keep_image, .user = &p.image),
                             &last_error));
    gpuimg_job_destroy(job);
    assert_true(p.image.layout.width == width && p.image.layout.height == height);
    assert_int_equal(p.image.layout.type, type);
    return p;
}

/* `x` and `y` are in pixels from the top left corner. */
static double complex point_of(const plot *p, double x, double y)
{
    return p->left + p->side * x / (double)p->image.layout.width +
           I * (p->bottom + p->side * (1 - y / (double)p->image.layout.height));
}

typedef double complex function(double complex z);

static void check_values(const char *expression, function *f, size_t width, size_t height)
{
    plot p = draw(job_from("domaincolor expression=%s set=c=0.3-0.4i", expression), GPUIMG_C64,
                  width, height);
    for (size_t y = 0; y < height; y++) {
        const float complex *row = (const void *)((char *)p.image.data + y * p.image.stride);
        for (size_t x = 0; x < width; x++) {
            const double complex z = point_of(&p, (double)x + 0.5, (double)y + 0.5);
            const double complex expected = f(z);
            if (!(cabs(row[x] - expected) <= 2e-4 * (cabs(expected) + 0.1)))
                fail_msg("%s at %g%+gi is %g%+gi, not %g%+gi", expression, creal(z), cimag(z),
                         crealf(row[x]), cimagf(row[x]), creal(expected), cimag(expected));
        }
    }
    gpuimg_image_free(&p.image);
}

#define RATIONAL "(z-2)^2(z+1-2i)(z+2+2i)/z^3"

static double complex rational(double complex z)
{
    return (z - 2) * (z - 2) * (z + 1 - 2 * I) * (z + 2 + 2 * I) / (z * z * z);
}

static double complex exponentials(double complex z)
{
    return cexp(z) + clog(z) + csqrt(z) + cpow(z, 0.3 - 0.4 * I) + csin(z) * ccosh(z) + ctan(z);
}

static double complex inverses(double complex z)
{
    return casin(z) + 2 * cacos(z) + 3 * catan(z) + 4 * casinh(z) + 5 * cacosh(z) + 6 * catanh(z);
}

static double complex parts(double complex z)
{
    return (cabs(z) < 2 ? conj(z) : carg(z)) + fmax(creal(z), cimag(z)) * z / cabs(z);
}

static double complex loops(double complex z)
{
    double complex w = z / 8;
    for (int i = 0; i < 4; i++)
        w = w * w + (0.3 - 0.4 * I);
    return cexp(z) + w;
}

static double complex three_branches(double complex z)
{
    return reference_lambert(z, 0) + reference_lambert(z, -1) * reference_lambert(z, 1);
}

static double complex times_exponential(double complex z)
{
    return z * cexp(z);
}

/* No step of it fits a float. */
static double complex out_of_range(double complex z)
{
    return (z + 2) / (z + 60) + cexp(z);
}

static void values_at_awkward_widths(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(widths); i++)
        check_values(RATIONAL, rational, widths[i], 1 + i);
}

static void values_of_each_family(void **state)
{
    (void)state;
    static const struct {
        const char *expression;
        function *f;
    } cases[] = {
        {"e^z+ln(z)+sqrt(z)+z^c+sin(z)cosh(z)+tan(z)", exponentials},
        {"asin(z)+2acos(z)+3atan(z)+4asinh(z)+5acosh(z)+6atanh(z)", inverses},
        {"if(|z|<2,conj(z),arg(z))+max(re(z),im(z))sign(z)", parts},
        {"sum(n=0..40,z^n/prod(k=1..n,k))+iterate(w=z/8,4,w^2+c)", loops},
        {"gamma(z)", reference_gamma},
        {"zeta(z)", reference_zeta},
        {"erf(z)", reference_erf},
        {"W(z)+W(z,-1)W(z,1)", three_branches},
        {"prod(k=2..59,z+k)/prod(k=3..60,z+k)+exp(z+200)/exp(200)", out_of_range},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        check_values(cases[i].expression, cases[i].f, 53, 37);
}

/* The mean colour of a pixel's samples. */
static void expected_colour(const plot *p, const char *scheme, const gpuimg_image *texture,
                            int samples, size_t x, size_t y, double rgb[3])
{
    for (int down = 0; down < samples; down++) {
        for (int across = 0; across < samples; across++) {
            double one[3];
            const double complex w = rational(point_of(p, (double)x + (across + 0.5) / samples,
                                                       (double)y + (down + 0.5) / samples));
            if (texture)
                reference_texture(texture, w, one);
            else
                reference_colour(scheme, w, one);
            for (int c = 0; c < 3; c++)
                rgb[c] += one[c] / (samples * samples);
        }
    }
}

/* One pixel in 200 may differ: those within rounding of a contour, or beside a pole. */
static void check_colours_in(const char *precision, const char *scheme, const gpuimg_image *texture,
                             gpuimg_type type, int samples, size_t width, size_t height)
{
    gpuimg_job *job =
        job_from("domaincolor expression=" RATIONAL " samples=%d precision=%s", samples, precision);
    assert_ok(texture ? gpuimg_job_set_image(job, "texture", texture, &last_error)
                      : gpuimg_job_set(job, "scheme", scheme, &last_error));
    plot p = draw(job, type, width, height);
    const double white = gpuimg_full_scale(&p.image.layout);
    const double tolerance = (texture ? 2e-3 : 3e-4) + (type == GPUIMG_F32 ? 0 : 0.5 / white);
    size_t misses = 0;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            double rgb[3] = {0};
            expected_colour(&p, scheme, texture, samples, x, y, rgb);
            bool matches = true;
            for (size_t c = 0; c < 3; c++)
                matches &= fabs(image_get(&p.image, 3 * x + c, y) / white - rgb[c]) <= tolerance;
            misses += !matches;
        }
    }
    if (misses > width * height / 200)
        fail_msg("%s, %zux%zu: %zu pixels differ", scheme, width, height, misses);
    gpuimg_image_free(&p.image);
}

static void check_colours(const char *scheme, const gpuimg_image *texture, gpuimg_type type,
                          int samples, size_t width, size_t height)
{
    check_colours_in("f32", scheme, texture, type, samples, width, height);
}

static void colours_of_each_scheme(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(widths); i++)
        check_colours("perceptual", NULL, GPUIMG_U8, 1 + (int)i % 3, widths[i], 6);
    check_colours("colorblind", NULL, GPUIMG_U16, 1, 91, 50);
    check_colours("spectrum", NULL, GPUIMG_F32, 2, 91, 50);
    check_colours("fire", NULL, GPUIMG_U8, 1, 91, 50);
    check_colours("phase", NULL, GPUIMG_U8, 1, 91, 50);
    check_colours("tiles", NULL, GPUIMG_U8, 1, 91, 50);
}

static void small_pictures(void **state)
{
    (void)state;
    gpuimg_image texture = image_random((gpuimg_layout){5, 3, 4, GPUIMG_U16}, &random_state);
    check_values(RATIONAL, rational, 9, 3);
    check_colours("perceptual", NULL, GPUIMG_U8, 2, 21, 2);
    check_colours("a texture", &texture, GPUIMG_U8, 1, 21, 4);
    gpuimg_image_free(&texture);
}

/* The legend changes some pixels along the edges, and leaves those between them alone. */
static void small_legend(void **state)
{
    (void)state;
    const random_source seed = random_state;
    plot plain = draw(job_from("domaincolor expression=z samples=1"), GPUIMG_U8, 85, 40);
    random_state = seed;
    plot marked = draw(job_from("domaincolor expression=z samples=1 axes key"), GPUIMG_U8, 85, 40);
    size_t changed = 0;
    for (size_t y = 0; y < 40; y++)
        for (size_t i = 0; i < image_row_samples(&plain.image); i++)
            changed += fabs(image_get(&plain.image, i, y) - image_get(&marked.image, i, y)) > 1;
    assert_in_range(changed, 3 * 100, 3 * 85 * 40 / 2);
    gpuimg_image_free(&plain.image);
    gpuimg_image_free(&marked.image);
}

/* Floats would lose all of z beside 1e9. */
static void small_doubles(void **state)
{
    (void)state;
    if (!gpuimg_device_describe(device)->has_f64)
        skip_because("the device has no doubles");
    check_values("iterate(w=z+1e9,1,w-1e9)e^z precision=f64", times_exponential, 19, 3);
    gpuimg_image texture = image_random((gpuimg_layout){5, 3, 4, GPUIMG_U16}, &random_state);
    check_colours_in("f64", "a texture", &texture, GPUIMG_F32, 2, 21, 2);
    gpuimg_image_free(&texture);
}

static void doubles_are_refused_without_them(void **state)
{
    (void)state;
    gpuimg_device_info *info = (gpuimg_device_info *)gpuimg_device_describe(device);
    gpuimg_job *job = job_from("domaincolor expression=z precision=f64");
    const bool had_doubles = info->has_f64;
    info->has_f64 = false;
    const gpuimg_status status =
        gpuimg_job_run(job, device, NULL, GPUIMG_SINK(.put = keep_image), &last_error);
    info->has_f64 = had_doubles;
    assert_refused(status, GPUIMG_ERROR_DEVICE, "no double precision");
    gpuimg_job_destroy(job);
}

/* From 0 to 1. Grey stands for all three colours, and channel 3 is alpha. */
static double share_at(const gpuimg_image *image, size_t x, size_t y, size_t channel)
{
    const size_t channels = image->layout.channels;
    const size_t own = channel == 3 ? channels - 1 : channels > 2 ? channel : 0;
    return image_get(image, x * channels + own, y) / gpuimg_full_scale(&image->layout);
}

static gpuimg_image expected_blend(const gpuimg_image *a, const gpuimg_image *b)
{
    gpuimg_layout layout = a->layout;
    const bool has_alpha = layout.channels % 2 == 0;
    layout.channels = (layout.channels > 2 || b->layout.channels > 2 ? 3 : 1) + has_alpha;
    const gpuimg_image result = image_blank(layout);
    for (size_t y = 0; y < layout.height; y++) {
        for (size_t i = 0; i < image_row_samples(&result); i++) {
            const size_t x = i / layout.channels;
            const size_t c = i % layout.channels;
            double value = pow(1 - share_at(a, x, y, c % 3), 2) * share_at(b, x, y, c % 3) +
                           (share_at(a, x, y, 2) - share_at(b, x, y, 1)) / 4 +
                           (double)(x + y) / (double)(layout.width + layout.height) / 8;
            if (has_alpha && c == layout.channels - 1)
                value = share_at(a, x, y, 3);
            if (layout.type != GPUIMG_F32)
                value = rint(fmin(fmax(value, 0), 1) * gpuimg_full_scale(&layout));
            image_set(&result, i, y, value);
        }
    }
    return result;
}

static void check_blend(gpuimg_layout layout, gpuimg_layout other, size_t width)
{
    layout.width = other.width = width;
    layout.height = other.height = 3;
    gpuimg_image a = image_random(layout, &random_state);
    gpuimg_image b = image_random(other, &random_state);
    gpuimg_job *job = job_from("calc expression=(1-a)^2*b+(a.b-b.g)/4+(x+y)/(width+height)/8");
    assert_ok(gpuimg_job_set_named_image(job, "with", "b", &b, &last_error));
    gpuimg_image got = apply_job(job, &a);
    gpuimg_image expected = expected_blend(&a, &b);
    assert_images_close(&got, &expected, layout.type == GPUIMG_F32 ? 2e-6 : 1, "a blend");
    gpuimg_job_destroy(job);
    gpuimg_image *all[] = {&a, &b, &got, &expected};
    for (size_t i = 0; i < COUNT(all); i++)
        gpuimg_image_free(all[i]);
}

/* Between them, every type is loaded with every number of channels. */
static const gpuimg_layout pairs[][2] = {
    {{.channels = 1, GPUIMG_U8}, {.channels = 2, GPUIMG_F32}},
    {{.channels = 3, GPUIMG_U8, 200}, {.channels = 1, GPUIMG_U16}},
    {{.channels = 2, GPUIMG_U16, 4095}, {.channels = 2, GPUIMG_U8}},
    {{.channels = 4, GPUIMG_U8}, {.channels = 3, GPUIMG_F32}},
    {{.channels = 1, GPUIMG_F32}, {.channels = 3, GPUIMG_U16}},
    {{.channels = 4, GPUIMG_F32}, {.channels = 4, GPUIMG_U16}},
};

static void pixels_of_every_layout(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(pairs); i++)
        for (size_t k = 0; k < COUNT(widths); k++)
            check_blend(pairs[i][0], pairs[i][1], widths[k]);
}

static void small_pixels(void **state)
{
    (void)state;
    check_blend(pairs[1][0], pairs[1][1], 21);
    check_blend(pairs[5][0], pairs[5][1], 5);
}

/* Every level comes back as it was, and equals the constant that names it. */
static void levels_are_exact(void **state)
{
    (void)state;
    const unsigned maxvals[] = {1000, 4095, 65535};
    for (size_t i = 0; i < COUNT(maxvals); i++) {
        gpuimg_image ramp =
            image_blank((gpuimg_layout){maxvals[i] + 1, 1, 1, GPUIMG_U16, maxvals[i]});
        for (size_t x = 0; x <= maxvals[i]; x++)
            image_set(&ramp, x, 0, (double)x);
        gpuimg_job *job = job_from("calc expression=if(a==777/%u,1,a)", maxvals[i]);
        gpuimg_image got = apply_job(job, &ramp);
        image_set(&ramp, 777, 0, maxvals[i]);
        assert_images_close(&got, &ramp, 0, "a ramp");
        gpuimg_job_destroy(job);
        gpuimg_image_free(&got);
        gpuimg_image_free(&ramp);
    }
}

static void powers_follow_c(void **state)
{
    (void)state;
    const double values[] = {0,    1,   -1,     2,     -2,   3,  -3,       0.5,
                             -0.5, 2.2, 0.0039, 1e-40, 3e38, 77, INFINITY, NAN};
    const gpuimg_layout layout = {COUNT(values), COUNT(values), 1, GPUIMG_F32};
    gpuimg_image a = image_blank(layout);
    gpuimg_image b = image_blank(layout);
    for (size_t i = 0; i < layout.width * layout.height; i++) {
        image_set(&a, i % layout.width, i / layout.width, values[i % layout.width]);
        image_set(&b, i % layout.width, i / layout.width, values[i / layout.width]);
    }
    gpuimg_job *job = job_from("calc expression=a^b");
    assert_ok(gpuimg_job_set_named_image(job, "with", "b", &b, &last_error));
    gpuimg_image got = apply_job(job, &a);
    for (size_t y = 0; y < layout.height; y++) {
        for (size_t x = 0; x < layout.width; x++) {
            const double ours = image_get(&got, x, y);
            const double theirs = (float)pow(image_get(&a, x, y), image_get(&b, x, y));
            if (ours != theirs && !(isnan(ours) && isnan(theirs)) &&
                !(fabs(ours - theirs) <= 2e-5 * fabs(theirs) + 1e-37 && isfinite(theirs)))
                fail_msg("%g^%g is %g, not %g", values[x], values[y], ours, theirs);
        }
    }
    gpuimg_job_destroy(job);
    gpuimg_image *all[] = {&a, &b, &got};
    for (size_t i = 0; i < COUNT(all); i++)
        gpuimg_image_free(all[i]);
}

static void check_summaries(gpuimg_layout layout)
{
    gpuimg_image a = image_random(layout, &random_state);
    const double count = (double)(layout.width * layout.height * 3);
    double sums[3] = {0};
    double most = -INFINITY;
    for (size_t y = 0; y < layout.height; y++) {
        for (size_t i = 0; i < 3 * layout.width; i++) {
            const double share = share_at(&a, i / 3, y, i % 3);
            const double term = share * (double)y;
            sums[0] += share;
            sums[1] += term;
            sums[2] += term * term;
            most = fmax(most, term);
        }
    }
    const double expected[] = {sums[0] / count, sqrt(sums[2] / count - pow(sums[1] / count, 2)),
                               most, sqrt(sums[2])};
    gpuimg_job *job = job_from("calc expression=a+mean(a)+std(a*y)+max(a*y)+norm(a*y)");
    gpuimg_image got = apply_job(job, &a);
    const gpuimg_field *field = gpuimg_record_find(gpuimg_job_figures(job), "summaries");
    assert_int_equal(field->rows, COUNT(expected));
    for (size_t i = 0; i < COUNT(expected); i++)
        if (!(fabs(field->list[i] - expected[i]) <= 1e-5 * (fabs(expected[i]) + 0.01)))
            fail_msg("summary %zu is %.9g, not %.9g", i, field->list[i], expected[i]);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&got);
    gpuimg_image_free(&a);
}

static void summaries_in_bands(void **state)
{
    (void)state;
    const size_t heights[] = {1, 2, 5, 7, 130};
    for (size_t i = 0; i < COUNT(heights); i++)
        check_summaries((gpuimg_layout){widths[2 * i], heights[i], 4, GPUIMG_U8});
}

static void complex_values_are_no_picture(void **state)
{
    (void)state;
    plot p = draw(job_from("domaincolor expression=" RATIONAL), GPUIMG_C64, 3, 2);
    gpuimg_image converted;
    assert_refused(gpuimg_image_convert(&p.image, GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F32),
                                        &converted, &last_error),
                   GPUIMG_ERROR_USAGE, "complex");
    assert_refused(gpuimg_write_image("/dev/null",
                                      GPUIMG_WRITE_PARAMS(.format = gpuimg_format_find("pfm")),
                                      &p.image, &last_error),
                   GPUIMG_ERROR_USAGE, "write npy");

    gpuimg_job *job = job_from("calc expression=a+b");
    assert_refused(gpuimg_job_set_image(job, "with", &p.image, &last_error), GPUIMG_ERROR_USAGE,
                   "takes a name");
    assert_ok(gpuimg_job_set_named_image(job, "with", "b", &p.image, &last_error));
    assert_refused(gpuimg_job_check(job, &last_error), GPUIMG_ERROR_INPUT, "not complex ones");
    gpuimg_job_destroy(job);
    gpuimg_image_free(&p.image);
}

static void a_fault_lasts_until_it_is_mended(void **state)
{
    (void)state;
    gpuimg_job *job = job_from("calc expression=a+t");
    assert_refused(gpuimg_job_check(job, &last_error), GPUIMG_ERROR_USAGE, "unknown name 't'");
    assert_string_equal(gpuimg_job_excerpt(job), "a+t\n  ^");
    assert_ok(gpuimg_job_set(job, "set", "t=1", &last_error));
    assert_ok(gpuimg_job_check(job, &last_error));
    assert_null(gpuimg_job_excerpt(job));
    gpuimg_job_destroy(job);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_pictures),
        cmocka_unit_test(small_legend),
        cmocka_unit_test(small_pixels),
        cmocka_unit_test(small_doubles),
        cmocka_unit_test(doubles_are_refused_without_them),
        cmocka_unit_test(values_at_awkward_widths),
        cmocka_unit_test(values_of_each_family),
        cmocka_unit_test(colours_of_each_scheme),
        cmocka_unit_test(pixels_of_every_layout),
        cmocka_unit_test(levels_are_exact),
        cmocka_unit_test(powers_follow_c),
        cmocka_unit_test(summaries_in_bands),
        cmocka_unit_test(complex_values_are_no_picture),
        cmocka_unit_test(a_fault_lasts_until_it_is_mended),
    };
    return RUN_SUITE(tests, argc, argv);
}
