#include "exec/examples.h"

#include "util/failure.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 160,
    VOLUME_SIDE = 24,
};

enum {
    BYTES = 1 << 0,
    COLOUR = 1 << 1,
    WORDS = 1 << 2,
    FLOATS = 1 << 3,
    BYTE_VOLUME = 1 << 4,
    WORD_VOLUME = 1 << 5,
    FLOAT_VOLUME = 1 << 6,
    NO_INPUT = 1 << 7,
    GREY = BYTES | WORDS | FLOATS,
    VOLUMES = BYTE_VOLUME | WORD_VOLUME | FLOAT_VOLUME,
    ANY = GREY | COLOUR | VOLUMES,
};

/* In the order of the flags above. */
static const struct input {
    gpuimg_kind kind;
    gpuimg_type type;
    unsigned channels;
} inputs[] = {
    {GPUIMG_IMAGE, GPUIMG_U8, 1},   {GPUIMG_IMAGE, GPUIMG_U8, 3},
    {GPUIMG_IMAGE, GPUIMG_U16, 1},  {GPUIMG_IMAGE, GPUIMG_F32, 1},
    {GPUIMG_VOLUME, GPUIMG_U8, 1},  {GPUIMG_VOLUME, GPUIMG_U16, 1},
    {GPUIMG_VOLUME, GPUIMG_F32, 1}, {GPUIMG_NOTHING},
};

struct example {
    const char *command;
    unsigned inputs;
    gpuimg_setting settings[3];
    const char *side_input; /* an option that is given the input too, or a stencil */
};

/* A command without a row runs with its defaults, on every input that it takes. */
static const struct example examples[] = {
    {"denoise", ANY},
    {"denoise", GREY | COLOUR, {{"method", "learned"}}},
    {"blur", ANY, {{"sigma", "1"}}},
    {"blur", ANY, {{"sigma", "2"}}},
    {"blur", ANY, {{"sigma", "20"}}},
    {"median", ANY, {{"radius", "1"}, {"shape", "square"}}},
    {"median", ANY, {{"radius", "2"}, {"shape", "square"}}},
    {"median", ANY, {{"radius", "4"}}},
    {"reconstruct", GREY | VOLUMES, {{"height", "10%"}}},
    {"label", BYTES | BYTE_VOLUME, {{"min-size", "5"}}},
    {"label", BYTES | BYTE_VOLUME, {GPUIMG_FLAG("split"), {"expand", "2"}}},
    {"watershed", BYTES | WORDS | BYTE_VOLUME | WORD_VOLUME, .side_input = "markers"},
    {"measure", BYTES | WORDS | BYTE_VOLUME | WORD_VOLUME, .side_input = "intensity"},
    {"heat", GREY | COLOUR, {{"time", "2"}}},
    {"heat", GREY | COLOUR, {{"time", "200"}}},
    {"solve", GREY, .side_input = "stencil"},
    {"calc", ANY, {{"expression", "a > mean(a)"}}},
    {"domaincolor", NO_INPUT, {{"expression", "z"}, {"size", "64x64"}}},
    {"harmonics", NO_INPUT, {{"expression", "Y(2,1)"}, {"size", "64x64"}}},
    {"isosurface", VOLUMES, {{"size", "64x64"}}},
    {"isosurface", FLOAT_VOLUME, {{"size", "64x64"}, {"opacity", "0.5"}}},
    {"isosurface", FLOAT_VOLUME, {{"size", "64x64"}, {"method", "cubes"}}},
};

/* Rings like those of an eye, so that the commands that look for one reach their last steps. */
static double shade_at(size_t index, size_t side, size_t depth)
{
    const size_t row = index / side;
    const size_t slice = row / side;
    const double x = (double)(index % side) / (double)side - 0.5;
    const double y = (double)(row % side) / (double)side - 0.5;
    const double z = depth > 1 ? (double)slice / (double)side - 0.5 : 0;
    const double radius = sqrt(x * x + y * y + z * z);
    const double noise = (double)((uint32_t)(index * index * 2654435761U) >> 28) / 255;
    if (radius < 0.12)
        return 0;
    return (radius < 0.32 ? 0.4 : 0.8) + noise;
}

static gpuimg_status draw(const struct input *input, gpuimg_data **data, gpuimg_error *error)
{
    const size_t side = input->kind == GPUIMG_VOLUME ? VOLUME_SIDE : SIDE;
    const size_t depth = input->kind == GPUIMG_VOLUME ? side : 1;
    const size_t count = side * side * depth * input->channels;
    const size_t size = gpuimg_type_size(input->type);
    void *samples = new_items(count, size);
    for (size_t i = 0; i < count; i++) {
        const double shade = shade_at(i / input->channels, side, depth);
        if (input->type == GPUIMG_U8)
            ((uint8_t *)samples)[i] = (uint8_t)(shade * UINT8_MAX);
        else if (input->type == GPUIMG_U16)
            ((uint16_t *)samples)[i] = (uint16_t)(shade * UINT16_MAX);
        else
            ((float *)samples)[i] = (float)shade;
    }
    const gpuimg_image image = {
        .layout = {.width = side, .height = side, .channels = input->channels, .type = input->type},
        .stride = side * input->channels * size,
        .data = samples,
    };
    const gpuimg_volume geometry = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return gpuimg_data_create(GPUIMG_CONTENT(.kind = input->kind, .geometry = geometry,
                                             .image = image, .depth = depth, .release = free,
                                             .user = samples),
                              data, error);
}

static gpuimg_status discard(void *user, const gpuimg_step_result *result, gpuimg_error *error)
{
    (void)user, (void)result, (void)error;
    return GPUIMG_OK;
}

static gpuimg_status set_side_input(gpuimg_job *job, const char *option, const gpuimg_data *input,
                                    gpuimg_error *error)
{
    if (!equal(option, "stencil"))
        return gpuimg_job_set_data(job, option, NULL, input, error);
    double weights[3][3] = {{0, -1, 0}, {-1, 4.01, -1}, {0, -1, 0}};
    const gpuimg_image stencil = {
        .layout = {.width = 3, .height = 3, .channels = 1, .type = GPUIMG_F64},
        .stride = sizeof weights[0],
        .data = weights,
    };
    return gpuimg_job_set_image(job, option, &stencil, error);
}

static gpuimg_status run_on(const struct example *example, gpuimg_pipeline *pipeline,
                            gpuimg_data *input, gpuimg_device *device, gpuimg_error *error)
{
    TRY(gpuimg_pipeline_add(pipeline, gpuimg_operation_find(example->command), example->settings,
                            error));
    if (example->side_input)
        TRY(set_side_input(gpuimg_pipeline_job(pipeline, 0), example->side_input, input, error));
    const gpuimg_status status =
        gpuimg_pipeline_run(pipeline, device, input, GPUIMG_RUN_PARAMS(.put = discard), error);
    return status == GPUIMG_ERROR_NO_RESULT ? GPUIMG_OK : status;
}

static gpuimg_status run_example(const struct example *example, gpuimg_device *device,
                                 gpuimg_error *error)
{
    const gpuimg_operation *operation = gpuimg_operation_find(example->command);
    gpuimg_status status = GPUIMG_OK;
    for (size_t i = 0; i < COUNT(inputs) && status == GPUIMG_OK; i++) {
        const bool has_input = inputs[i].kind != GPUIMG_NOTHING;
        if (!(example->inputs >> i & 1) ||
            (has_input && !gpuimg_operation_takes(operation, inputs[i].kind)))
            continue;
        gpuimg_pipeline *pipeline = NULL;
        gpuimg_data *input = NULL;
        status = gpuimg_pipeline_create(&pipeline, error);
        if (status == GPUIMG_OK && has_input)
            status = draw(&inputs[i], &input, error);
        if (status == GPUIMG_OK)
            status = run_on(example, pipeline, input, device, error);
        gpuimg_pipeline_destroy(pipeline);
        gpuimg_data_release(input);
    }
    return status;
}

gpuimg_status examples_run(const gpuimg_operation *operation, gpuimg_device *device,
                           gpuimg_error *error)
{
    bool has_row = false;
    for (size_t i = 0; i < COUNT(examples); i++) {
        if (equal(examples[i].command, operation->name)) {
            TRY(run_example(&examples[i], device, error));
            has_row = true;
        }
    }
    return has_row ? GPUIMG_OK
                   : run_example(&(struct example){operation->name, ANY}, device, error);
}
