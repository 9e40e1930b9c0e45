/* Every operation, on one device that must come through all its faults unharmed. */
#include "device/device.h"
#include "trial.h"

#include <gpuimg/gpuimg.h>

#include <math.h>

typedef struct scene {
    const char *operation;
    const char *options[8][2]; /* a side input or a further output needs only its name */
    uint64_t memory;           /* if set, so little that the image is tiled */
    bool wants_mesh;
    bool is_colour;
    bool is_on_card; /* the device behaves as if it had memory of its own */
} scene;

static const scene scenes[] = {
    {"dilate", {{"radius", "3"}}},
    {"dilate", {{"radius", "3"}}, .is_on_card = true},
    {"erode", {{"element"}}},
    {"open", {{"size", "9x5"}}},
    {"close", {{"radius", "3"}}},
    {"gradient", {{"radius", "3"}}},
    {"tophat", {{"radius", "3"}}, .memory = 40 << 10},
    {"blackhat", {{"radius", "3"}}},
    {"blur"},
    {"blur", {{"sigma", "50"}}},
    {"median", {{"radius", "5"}}},
    {"threshold", .is_colour = true},
    {"threshold", {{"method", "sauvola"}}},
    {"fill"},
    {"reconstruct", {{"marker"}}},
    {"distance"},
    {"label", {{"split"}, {"expand", "2"}, {"overlay"}}},
    {"watershed", {{"markers"}, {"mask"}}},
    {"measure", {{"intensity"}}},
    {"kurtosis", {{"colormap", "viridis"}}},
    {"iris-segment", {{"mask"}, {"overlay"}, {"unwrap"}, {"unwrap-mask"}, {"stages"}}},
    {"pupil", {{"overlay"}}},
    {"denoise", {{"steps", "1"}, {"iterations", "2"}}, .is_colour = true},
    {"denoise", {{"color", "separate"}, {"noise-model", "coarse"}}, .is_colour = true},
    {"denoise", {{"method", "perona-malik"}, {"steps", "1"}}},
    {"denoise", {{"method", "learned"}, {"noise", "9"}}},
    {"denoise", {{"method", "tikhonov"}, {"blur", "exact"}}},
    {"heat", {{"frames", "2"}, {"colormap", "hot"}, {"colorbar"}}},
    {"heat", {{"steady"}, {"source"}, {"sink"}, {"fixed"}, {"conductivity"}}},
    {"solve", {{"stencil"}, {"apply"}}},
    {"solve", {{"stencil"}, {"solver", "jacobi"}}},
    {"solve", {{"stencil"}, {"solver", "gauss-seidel"}}},
    {"solve", {{"stencil"}, {"solver", "cg"}}},
    {"domaincolor", {{"expression", "sum(k=1..3, z^k)/2"}, {"size", "200x150"}, {"axes"}, {"key"}}},
    {"domaincolor",
     {{"expression", "z+t"}, {"size", "9x7"}, {"sweep", "t=0:1"}, {"frames", "2"}, {"texture"}}},
    {"domaincolor",
     {{"expression", "z+1"}, {"landscape"}, {"resolution", "4"}, {"size", "24x24"}, {"axes"}}},
    {"calc", {{"expression", "c*a/mean(a*b)"}, {"with", "b"}, {"set", "c=0.5"}}},
    {"calc", {{"expression", "a/median(2a)"}}},
    {"calc", {{"expression", "a/max(a)"}}, .memory = 20 << 10},
    {"harmonics", {{"expression", "Y(2,1)"}, {"resolution", "8"}, {"values"}}, .wants_mesh = true},
    {"harmonics", {{"expression", "Y(2,1)"}, {"resolution", "8"}, {"size", "24x24"}}},
    {"isosurface", {{"cap"}, {"color-by"}}, .wants_mesh = true},
    {"isosurface", {{"enclose", "50%"}, {"phase"}, {"refine", "2"}, {"size", "24x24"}}},
    {"isosurface", {{"level", "0.2,0.4"}, {"opacity", "0.5"}, {"size", "24x24"}}},
    {"isosurface",
     {{"level", "1sigma"},
      {"method", "cubes"},
      {"largest", "1"},
      {"smooth", "1"},
      {"simplify", "50%"}},
     .wants_mesh = true},
    {"isosurface", {{"repeat", "2x1x1"}, {"cell"}, {"refine", "1"}, {"size", "24x24"}}},
    {"project", {{"statistic", "mean"}}},
    {"stats", {{"histogram"}, {"cumulative"}, {"norm", "3"}, {"find", "99%"}, {"against"}}},
};

static gpuimg_device *device;
static gpuimg_image grey, colour, eye, mask, stencil;
static gpuimg_host_volume ball;

static gpuimg_status set_option(gpuimg_job *job, const gpuimg_option *option, const char *value)
{
    switch (option->type) {
    case GPUIMG_OPTION_IMAGE:
        return gpuimg_job_set_named_image(job, option->name, value, &grey, &error);
    case GPUIMG_OPTION_MASK:
        return gpuimg_job_set_image(job, option->name, &mask, &error);
    case GPUIMG_OPTION_GRID:
        return gpuimg_job_set_image(job, option->name, &stencil, &error);
    case GPUIMG_OPTION_VOLUME:
        return gpuimg_job_set_volume(job, option->name, &ball, &error);
    default:
        return gpuimg_job_set(job, option->name, value, &error);
    }
}

static gpuimg_status set(gpuimg_job *job, const gpuimg_operation *operation,
                         const char *const words[2])
{
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(operation, i)); i++)
        if (strcmp(option->name, words[0]) == 0)
            return set_option(job, option, words[1]);
    return gpuimg_job_want(job, words[0], &error);
}

static gpuimg_status note_result(void *user, const gpuimg_result *result, gpuimg_error *failure)
{
    (void)user;
    if (result->value.kind == GPUIMG_IMAGE) {
        gpuimg_image view;
        if (!result->tiled)
            GI_TRY(gpuimg_array_view(result->value.image, &view, failure));
        note_image(result->tiled ? result->tiled : &view);
    } else if (result->value.kind == GPUIMG_MESH) {
        gpuimg_host_mesh mesh;
        GI_TRY(gpuimg_mesh_view(result->value.mesh, &mesh, failure));
        note(mesh.positions, 3 * mesh.vertex_count * sizeof *mesh.positions);
        note(mesh.triangles, 3 * mesh.triangle_count * sizeof *mesh.triangles);
    }
    const gpuimg_record *record =
        result->value.kind == GPUIMG_RECORD ? result->value.record : result->figures;
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_record_at(record, i)); i++) {
        note(&field->number, sizeof field->number);
        note(field->list, field->rows * field->columns * sizeof *field->list);
    }
    return GPUIMG_OK;
}

static gpuimg_status run_job(gpuimg_job *job, const gpuimg_operation *operation, const scene *what)
{
    const gpuimg_sink *sink = GPUIMG_SINK(.put = note_result);
    for (size_t i = 0; what->options[i][0]; i++)
        GI_TRY(set(job, operation, what->options[i]));
    gpuimg_job_prefer_mesh(job, what->wants_mesh);
    if (operation->input == GPUIMG_NOTHING)
        return gpuimg_job_run(job, device, NULL, sink, &error);
    if (operation->input == GPUIMG_IMAGE) {
        const bool takes_eye =
            strcmp(operation->name, "iris-segment") == 0 || strcmp(operation->name, "pupil") == 0;
        const gpuimg_image *image = takes_eye ? &eye : what->is_colour ? &colour : &grey;
        return gpuimg_job_run_image(job, device, image, sink, &error);
    }
    gpuimg_volume volume = ball.volume;
    GI_TRY(gpuimg_array_upload(device, &ball.samples, &volume.samples, &error));
    const gpuimg_status status = gpuimg_job_run(
        job, device, &(gpuimg_value){GPUIMG_VOLUME, .volume = &volume}, sink, &error);
    gpuimg_array_release(volume.samples);
    return status;
}

static gpuimg_status play(const void *subject)
{
    const scene *what = subject;
    const gpuimg_operation *operation = gpuimg_operation_find(what->operation);
    gpuimg_job *job = NULL;
    GI_TRY(gpuimg_job_create(operation, &job, &error));
    const gpuimg_status status = run_job(job, operation, what);
    gpuimg_job_destroy(job);
    return status;
}

/* With the pool emptied, the next run must make its buffers anew. */
static void inspect_pool(const void *subject, gpuimg_status status)
{
    (void)subject, (void)status;
    assert_int_equal(device->pool.used_bytes, 0);
    gi_pool_trim(&device->pool, 0);
}

TEST(every_scene)
{
    gpuimg_device_info *info = &device->list->candidates[device->hardware->info.index].info;
    const bool shares_memory = info->shares_memory;
    for (size_t i = 0; i < GI_COUNT(scenes); i++) {
        device->params.memory = scenes[i].memory;
        info->shares_memory = shares_memory && !scenes[i].is_on_card;
        try_faults(&(trial){scenes[i].operation, &scenes[i], play, inspect_pool, .visits = 1});
    }
}

static gpuimg_status note_data(void *user, const gpuimg_step_result *result, gpuimg_error *failure)
{
    (void)user;
    gpuimg_data *data = gpuimg_data_retain(result->data);
    const gpuimg_status status = gpuimg_data_download(&data, failure);
    const gpuimg_content *content = gpuimg_data_content(data);
    if (content->image.data)
        note_image(&content->image);
    note(content->mesh.triangles, 3 * content->mesh.triangle_count * sizeof(uint32_t));
    gpuimg_data_release(data);
    return status;
}

static gpuimg_status run_chain(gpuimg_pipeline *pipeline, const char *const *names,
                               gpuimg_data **input)
{
    const bool is_surface = strcmp(*names, "isosurface") == 0;
    const gpuimg_setting *deeper = GPUIMG_SETTINGS(GPUIMG_NUMBER("depth", 16));
    for (; *names; names++)
        GI_TRY(gpuimg_pipeline_add(pipeline, gpuimg_operation_find(*names),
                                   names[1] ? deeper : NULL, &error));
    gpuimg_content *content = GPUIMG_CONTENT(.kind = GPUIMG_IMAGE, .image = grey);
    if (is_surface) {
        *content = *GPUIMG_CONTENT(.kind = GPUIMG_VOLUME, .image = ball.samples,
                                   .depth = ball.volume.slices, .geometry = ball.volume);
        content->image.layout.height /= content->depth;
    }
    GI_TRY(gpuimg_data_create(content, input, &error));
    GI_TRY(gpuimg_data_upload(input, device, &error));
    return gpuimg_pipeline_run(pipeline, device, *input,
                               GPUIMG_RUN_PARAMS(.put = note_data, .prefers_mesh = is_surface),
                               &error);
}

static gpuimg_status play_chain(const void *names)
{
    gpuimg_pipeline *pipeline = NULL;
    gpuimg_data *input = NULL;
    GI_TRY(gpuimg_pipeline_create(&pipeline, &error));
    const gpuimg_status status = run_chain(pipeline, names, &input);
    gpuimg_data_release(input);
    gpuimg_pipeline_destroy(pipeline);
    return status;
}

static gpuimg_status play_one_call(const void *name)
{
    gpuimg_image result = {0};
    GI_TRY(gpuimg_apply(device, name, NULL, &eye, &result, &error));
    note_image(&result);
    gpuimg_image_free(&result);
    return GPUIMG_OK;
}

TEST(pipelines)
{
    static const char *const chains[][3] = {
        {"dilate", "erode"}, {"erode", "stats"}, {"isosurface"}};
    for (size_t i = 0; i < GI_COUNT(chains); i++)
        try_faults(&(trial){chains[i][0], chains[i], play_chain, inspect_pool, .visits = 1});
    try_faults(&(trial){"one call", "dilate", play_one_call, inspect_pool, .visits = 1});
}

TEST(every_operation_has_a_scene)
{
    const gpuimg_operation *operation = NULL;
    for (size_t i = 0; (operation = gpuimg_operation_at(i)); i++) {
        size_t count = 0;
        for (size_t k = 0; k < GI_COUNT(scenes); k++)
            count += strcmp(scenes[k].operation, operation->name) == 0;
        if (count == 0)
            fail_msg("%s has no scene", operation->name);
    }
}

static void make_ball(void)
{
    static const gpuimg_atom atoms[] = {{6, {3, 4, 4}}, {8, {5, 4, 4}}};
    ball.volume = (gpuimg_volume){.slices = 8,
                                  .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                  .unit = 5e-11,
                                  .is_molecular = true,
                                  .atoms = atoms,
                                  .atom_count = GI_COUNT(atoms)};
    assert_ok(gpuimg_image_alloc(&LAYOUT(8, 64, 1, GPUIMG_F32), &ball.samples, &error));
    for (int z = 0; z < 8; z++)
        for (int y = 0; y < 8; y++)
            for (int x = 0; x < 8; x++)
                set_sample(&ball.samples, x, 8 * z + y, 0,
                           (x - 2.5) * exp(-hypot(x - 2.5, hypot(y - 4, z - 4)) / 2));
}

static int set_up(void **state)
{
    (void)state;
    grey = random_image(LAYOUT(128, 120, 1, GPUIMG_U8), 1);
    colour = random_image(LAYOUT(40, 30, 3, GPUIMG_U8), 2);
    mask = random_image(LAYOUT(128, 120, 1, GPUIMG_U8, 1), 3);
    stencil = image_of(LAYOUT(3, 3, 1, GPUIMG_F64), SAMPLES(0, -1, 0, -1, 9, -1, 0, -1, 0));
    eye = read_file("samples/eye.png");
    make_ball();
    return gpuimg_device_open(NULL, &device, &error);
}

static int tear_down(void **state)
{
    (void)state;
    gpuimg_device_close(device);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_has_a_scene),
        cmocka_unit_test(pipelines),
        cmocka_unit_test(every_scene),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
