#include "support/planes.h"

#include "support/images.h"

#include <math.h>

typedef struct block {
    struct block *next;
    double values[];
} block;

gi_work work;
static block *blocks;
static random_source random_state;

int begin_work(void **state)
{
    (void)state;
    work = (gi_work){.device = device, .error = &last_error};
    random_state.state = 3;
    return 0;
}

int end_work(void **state)
{
    (void)state;
    while (blocks) {
        block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
    return gi_work_end(&work, GPUIMG_OK);
}

double *zeros(size_t count)
{
    block *made = calloc(1, sizeof *made + count * sizeof(double));
    if (!made)
        abort();
    made->next = blocks;
    blocks = made;
    return made->values;
}

double *noise(size_t count, double low, double high)
{
    double *values = zeros(count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(low + (high - low) * random_unit(&random_state));
    return values;
}

double dot(const double *a, const double *b, size_t count)
{
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (long double)a[i] * b[i];
    return (double)sum;
}

/* Room for a plane's samples, padding included, as one long row. */
static gpuimg_image padded(const gpuimg_layout *layout)
{
    const size_t count = (size_t)gi_grid_of(layout).stride * layout->height;
    return (gpuimg_image){.layout = {count, 1, 1, layout->type}, .data = zeros(count)};
}

gpuimg_array *plane_from(const gpuimg_layout *layout, const double *values)
{
    if (!values)
        return NULL;
    const gpuimg_image samples = padded(layout);
    const size_t stride = (size_t)gi_grid_of(layout).stride;
    const int one = gi_code_of_one(layout->type);
    for (size_t i = 0; i < pixels_of(layout); i++) {
        const double code = rint(values[i] * one);
        image_set(&samples, i / layout->width * stride + i % layout->width, 0,
                  one ? code + (code < 0 ? 2 * (one + 1) : 0) : values[i]);
    }
    gpuimg_array *plane = NULL;
    assert_ok(gi_array_from(&work, layout, samples.data, &plane));
    return plane;
}

double *values_of(const gpuimg_array *plane)
{
    const gpuimg_layout *layout = gpuimg_array_layout(plane);
    const gpuimg_image samples = padded(layout);
    assert_ok(gi_read(&work, plane, 0, samples.layout.width, samples.data));
    const size_t stride = (size_t)gi_grid_of(layout).stride;
    const int one = gi_code_of_one(layout->type);
    double *values = zeros(pixels_of(layout));
    for (size_t i = 0; i < samples.layout.width; i++) {
        const double sample = image_get(&samples, i, 0);
        if (i % stride < layout->width)
            values[i / stride * layout->width + i % stride] =
                one ? (sample - (sample > one ? 2 * (one + 1) : 0)) / one : sample;
        else if (sample != 0)
            fail_msg("the padding of a %zux%zu plane holds %g", layout->width, layout->height,
                     sample);
    }
    return values;
}

void assert_plane(const gpuimg_array *plane, const double *expected, double tolerance,
                  const char *what)
{
    const gpuimg_layout *layout = gpuimg_array_layout(plane);
    const double *got = values_of(plane);
    for (size_t i = 0; i < pixels_of(layout); i++)
        if (!(fabs(got[i] - expected[i]) <= tolerance))
            fail_msg("%s, %zux%zu of type %d: pixel (%zu, %zu) is %.12g, not %.12g", what,
                     layout->width, layout->height, (int)layout->type, i % layout->width,
                     i / layout->width, got[i], expected[i]);
}

twin_systems stencil_twins(const gpuimg_layout *layout, const gi_stencil *stencil, bool reflects)
{
    twin_systems twins = {
        .plain = {GI_STENCIL, (int)layout->width, (int)layout->height, reflects, *stencil}};
    assert_ok(gi_stencil_system(&work, stencil, layout, reflects, &twins.system));
    return twins;
}

static twin_systems varying_twins(gi_system_kind kind, const gpuimg_layout *layout, bool reflects,
                                  double mass, const double *coefficients)
{
    const double scale = 1.5;
    gpuimg_layout stacked = *layout;
    stacked.height *= kind == GI_LINKS ? 5 : 1;
    return (twin_systems){
        {kind, (int)layout->width, (int)layout->height, reflects, .coefficients = coefficients,
         .mass = mass, .scale = scale},
        {kind, *layout, plane_from(&stacked, coefficients), .mass = mass, .scale = scale,
         .ghost_x = reflects, .ghost_y = reflects, .largest = kind == GI_LINKS ? 13 : 4},
    };
}

twin_systems conduction_twins(const gpuimg_layout *layout, bool reflects, double mass,
                              double contrast, double fixed_share)
{
    double *conductivities = noise(pixels_of(layout), -1, 0);
    size_t fixed_pixels = 0;
    for (size_t i = 0; i < pixels_of(layout); i++) {
        const bool is_fixed = random_unit(&random_state) < fixed_share;
        conductivities[i] = (float)((is_fixed ? -1 : 1) * pow(contrast, conductivities[i]));
        fixed_pixels += is_fixed;
    }
    twin_systems twins = varying_twins(GI_CONDUCTION, layout, reflects, mass, conductivities);
    twins.system.fixed_pixels = fixed_pixels;
    return twins;
}

twin_systems link_twins(const gpuimg_layout *layout, double mass, double weakest, bool has_leaks)
{
    const size_t n = pixels_of(layout);
    double *links = noise(5 * n, weakest, 1);
    for (size_t i = 0; i < n; i++) {
        const bool has_west = i % layout->width > 0;
        const bool has_east = (i + 1) % layout->width > 0;
        const bool has_south = i + layout->width < n;
        links[i] *= has_east;
        links[n + i] *= has_south;
        links[2 * n + i] *= has_south && has_east;
        links[3 * n + i] *= has_south && has_west;
        links[4 * n + i] = has_leaks ? fabs(links[4 * n + i]) / 64 : 0;
    }
    twin_systems twins = varying_twins(GI_LINKS, layout, true, mass, links);
    twins.system.has_leaks = has_leaks;
    return twins;
}
