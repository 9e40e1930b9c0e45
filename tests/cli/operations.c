/*
 * Operations for testing the command line. They take the place of the library's table, and between
 * them use everything that a descriptor can declare.
 */
#include "base/image.h"
#include "base/size.h"
#include "job/op.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* Takes the image over. */
static gpuimg_status emit_host_image(gi_run *run, gpuimg_image *image)
{
    gpuimg_array *array = NULL;
    gpuimg_status status = gpuimg_array_upload(run->work->device, image, &array, run->work->error);
    gpuimg_image_free(image);
    if (status == GPUIMG_OK)
        status = gi_emit_image(run, array);
    gpuimg_array_release(array);
    return status;
}

static gpuimg_status emit_flat(gi_run *run, size_t width, size_t height, int level)
{
    const gpuimg_layout layout = {width, height, 1, GPUIMG_U8, 0};
    gpuimg_image image;
    GI_TRY(gpuimg_image_alloc(&layout, &image, run->work->error));
    memset(image.data, level, gi_layout_bytes(&layout));
    return emit_host_image(run, &image);
}

static gpuimg_status note(gi_run *run, const char *name, double number)
{
    return gi_record_number(run->figures, name, number, run->work->error);
}

/* fill: a generator of flat frames, each one level brighter than the last. */

enum {
    LEVEL,
    SIZE,
    FRAMES,
    PAUSE,
};

static bool fill_gives_frames(const gi_setting *settings)
{
    return settings[FRAMES].given;
}

static gpuimg_status run_fill(gi_run *run)
{
    const gi_setting *settings = run->settings;
    const int frames = (int)settings[FRAMES].number;
    for (int frame = 0; frame < frames; frame++) {
        const int level = (int)fabs(settings[LEVEL].number) + frame;
        usleep((useconds_t)(1000 * settings[PAUSE].number));
        gi_progress(run, (frame + 1.0) / frames);
        GI_TRY(note(run, "level", level));
        GI_TRY(emit_flat(run, settings[SIZE].width, settings[SIZE].height, level));
    }
    return GPUIMG_OK;
}

static const gpuimg_option fill_options[] = {
    [LEVEL] = {"level", 0, GPUIMG_OPTION_NUMBER, "LEVEL", .min = -200, .max = 200,
               .positional = true, .help = "the first frame's grey; its sign is ignored"},
    [SIZE] = {"size", 0, GPUIMG_OPTION_SIZE, "WxH", "3x2", 1, 99, .help = "of each frame"},
    [FRAMES] = {"frames", 0, GPUIMG_OPTION_INTEGER, "N", "1", 1, 50, .help = "how many"},
    [PAUSE] = {"pause", 0, GPUIMG_OPTION_NUMBER, "MS", "0", 0, 900, .help = "before each frame"},
    {0},
};

static const gpuimg_output fill_outputs[] = {{"image", GPUIMG_IMAGE, .help = "a frame"}, {0}};

static const gpuimg_operation fill = {
    .name = "fill",
    .summary = "make flat frames",
    .options = fill_options,
    .outputs = fill_outputs,
    .methods = &(const struct gpuimg_methods){.run = run_fill, .gives_frames = fill_gives_frames},
};

/*
 * echo and peek: the input, and its first sample. Both report what the command line told them.
 * A first sample of 0 has no result, and one of 13 is a device failure.
 */

enum {
    GUIDE,
    WEIGHTS,
    WIDE,
    LABEL,
};

enum {
    MAIN,
    COPY,
    NOTES,
};

static bool echo_takes_f64(const gi_setting *settings)
{
    return settings[WIDE].given;
}

static gpuimg_status note_settings(gi_run *run)
{
    gpuimg_error *error = run->work->error;
    const gi_setting *settings = run->settings;
    GI_TRY(gi_record_text(run->figures, "preferred", gi_type_name(run->preferred), error));
    GI_TRY(gi_record_text(run->figures, "type", gi_type_name(run->layout->type), error));
    if (settings[LABEL].given)
        GI_TRY(gi_record_text(run->figures, "label", settings[LABEL].text, error));
    if (settings[GUIDE].given)
        GI_TRY(note(run, "guide", gi_sample(&settings[GUIDE].image, 0, 0, 0)));
    if (!settings[WEIGHTS].given)
        return GPUIMG_OK;

    const gpuimg_image *grid = &settings[WEIGHTS].image;
    const size_t width = grid->layout.width;
    double *list = NULL;
    GI_TRY(gi_record_list(run->figures, "weights", grid->layout.height, width, &list, error));
    for (size_t y = 0; y < grid->layout.height; y++)
        memcpy(list + y * width, gi_row(grid, y), width * sizeof *list);
    return GPUIMG_OK;
}

typedef struct history {
    bool has_first;
    double first;
} history;

static gpuimg_status inspect(gi_run *run, gpuimg_image *view)
{
    gpuimg_error *error = run->work->error;
    GI_TRY(gpuimg_array_view(run->input->image, view, error));
    const double first = gi_sample(view, 0, 0, 0);
    history *known = run->history;
    if (!known->has_first)
        *known = (history){true, first};
    GI_TRY(note(run, "first", first));
    GI_TRY(note(run, "learned", known->first));
    GI_TRY(note_settings(run));
    if (first == 0)
        return GI_FAIL(error, GPUIMG_ERROR_NO_RESULT, "it begins in the dark");
    return first == 13 ? GI_FAIL(error, GPUIMG_ERROR_DEVICE, "the device broke") : GPUIMG_OK;
}

static gpuimg_status emit_figures(gi_run *run, size_t output)
{
    return gi_emit(run, output, (gpuimg_value){.kind = GPUIMG_RECORD, .record = run->figures});
}

static gpuimg_status run_echo(gi_run *run)
{
    gpuimg_image view;
    gpuimg_image result;
    GI_TRY(inspect(run, &view));
    GI_TRY(gi_emit(run, COPY, *run->input));
    GI_TRY(gpuimg_image_convert(&view, GPUIMG_CONVERT_PARAMS(.type = run->preferred), &result,
                                run->work->error));
    GI_TRY(emit_host_image(run, &result));
    return emit_figures(run, NOTES);
}

static gpuimg_status run_peek(gi_run *run)
{
    gpuimg_image view;
    GI_TRY(inspect(run, &view));
    GI_TRY(emit_figures(run, MAIN));
    return gi_emit(run, COPY, *run->input);
}

static const gpuimg_option echo_options[] = {
    [GUIDE] = {"guide", 0, GPUIMG_OPTION_IMAGE, "FILE", .help = "report its first sample"},
    [WEIGHTS] = {"weights", 0, GPUIMG_OPTION_GRID, "FILE", .help = "report its numbers"},
    [WIDE] = {"wide", 'w', GPUIMG_OPTION_FLAG, .help = "take float64"},
    [LABEL] = {"label", 0, GPUIMG_OPTION_TEXT, "TEXT", .help = "report this"},
    {0},
};

static const gpuimg_output echo_outputs[] = {
    [MAIN] = {"image", GPUIMG_IMAGE, .shows_input = true, .help = "in the preferred type"},
    [COPY] = {"copy", GPUIMG_IMAGE, .help = "the input's pixels"},
    [NOTES] = {"notes", GPUIMG_RECORD, .help = "the figures"},
    {0},
};

static const gpuimg_output peek_outputs[] = {
    [MAIN] = {"record", GPUIMG_RECORD, .help = "the figures"},
    [COPY] = {"copy", GPUIMG_IMAGE, .help = "the input's pixels"},
    {0},
};

static const gpuimg_operation echo = {
    .name = "echo",
    .summary = "repeat the input",
    .input = GPUIMG_IMAGE,
    .options = echo_options,
    .outputs = echo_outputs,
    .methods = &(const struct gpuimg_methods){.run = run_echo,
                                              .takes_f64 = echo_takes_f64,
                                              .history_size = sizeof(history)},
};

static const gpuimg_operation peek = {
    .name = "peek",
    .summary = "give the first sample",
    .input = GPUIMG_IMAGE,
    .options = echo_options,
    .outputs = peek_outputs,
    .methods = &(const struct gpuimg_methods){.run = run_peek,
                                              .takes_f64 = echo_takes_f64,
                                              .history_size = sizeof(history)},
};

/*
 * cut: a volume as a flat picture of its last level, or as a triangle there. A level of 0 finds
 * nothing.
 */

enum {
    LEVELS,
    TINT,
};

static gpuimg_status emit_triangle(gi_run *run, float z)
{
    const float corners[16] = {0, 0, z, 1, 0, z, 0, 1, z};
    const uint32_t order[16] = {0, 1, 2};
    gpuimg_mesh mesh = {0};
    if (!run->is_empty) {
        GI_TRY(gi_array_from(run->work, &(gpuimg_layout){3, 1, 3, GPUIMG_F32}, corners,
                             &mesh.positions));
        GI_TRY(gi_array_from(run->work, &(gpuimg_layout){1, 1, 3, GPUIMG_U32}, order,
                             &mesh.triangles));
    }
    return gi_emit(run, 0, (gpuimg_value){.kind = GPUIMG_MESH, .mesh = &mesh});
}

static gpuimg_status note_volume(gi_run *run)
{
    const gpuimg_volume *volume = run->input->volume;
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(volume->samples, &view, run->work->error));
    GI_TRY(note(run, "slices", (double)volume->slices));
    GI_TRY(note(run, "last", gi_sample(&view, 0, view.layout.height - 1, 0)));
    GI_TRY(note(run, "step", volume->axes[0][0]));
    GI_TRY(note(run, "element", volume->atom_count ? volume->atoms->element : 0));
    if (run->settings[TINT].given)
        GI_TRY(note(run, "tint", gi_sample(&run->settings[TINT].image, 0, 0, 0)));
    return GPUIMG_OK;
}

static gpuimg_status run_cut(gi_run *run)
{
    const gi_setting *levels = &run->settings[LEVELS];
    const double level = levels->numbers[levels->count - 1];
    GI_TRY(note_volume(run));
    GI_TRY(note(run, "level", level));
    run->is_empty = level == 0;
    GI_TRY(run->prefers_mesh ? emit_triangle(run, (float)level) : emit_flat(run, 3, 2, (int)level));
    return run->is_empty ? GI_FAIL(run->work->error, GPUIMG_ERROR_NO_RESULT, "nothing is there")
                         : GPUIMG_OK;
}

static const gpuimg_option cut_options[] = {
    [LEVELS] = {"level", 0, GPUIMG_OPTION_NUMBERS, "L", "1", 0, 255, .is_live = true,
                .help = "the last one counts"},
    [TINT] = {"tint", 0, GPUIMG_OPTION_VOLUME, "FILE", .help = "report its first sample"},
    {0},
};

static const gpuimg_output cut_outputs[] = {
    {"surface", GPUIMG_IMAGE, .may_be_mesh = true, .help = "the level"},
    {0},
};

static const gpuimg_operation cut = {
    .name = "cut",
    .summary = "show a level",
    .input = GPUIMG_VOLUME,
    .options = cut_options,
    .outputs = cut_outputs,
    .methods = &(const struct gpuimg_methods){.run = run_cut},
};

/* list: a table with a row for each sample of the first line that is not black. */

typedef struct row {
    int64_t id;
    double inverse;
    char text[8];
} row;

static gpuimg_status run_list(gi_run *run)
{
    row rows[16];
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(run->input->image, &view, run->work->error));
    const gpuimg_column columns[] = {
        {"id", GPUIMG_COLUMN_INTEGER, sizeof *rows, &rows->id},
        {"inverse", GPUIMG_COLUMN_NUMBER, sizeof *rows, &rows->inverse},
        {"text", GPUIMG_COLUMN_TEXT, sizeof *rows, rows->text},
    };
    gpuimg_table table = {0, GI_COUNT(columns), columns};
    for (size_t x = 0; x < gi_min(view.layout.width, GI_COUNT(rows)); x++) {
        const double sample = gi_sample(&view, x, 0, 0);
        const int64_t id = ((int64_t)1 << 53) + (int64_t)x;
        if (sample != 0)
            rows[table.row_count++] =
                sample == 1 ? (row){id, NAN, "a,\"b\""} : (row){id, 1 / sample, "c"};
    }
    return gi_emit(run, 0, (gpuimg_value){.kind = GPUIMG_TABLE, .table = &table});
}

static const gpuimg_operation listing = {
    .name = "list",
    .summary = "list the first samples",
    .input = GPUIMG_IMAGE,
    .outputs = (const gpuimg_output[]){{"table", GPUIMG_TABLE, .help = "the samples"}, {0}},
    .methods = &(const struct gpuimg_methods){.run = run_list},
};

const gpuimg_operation *gpuimg_operation_at(size_t index)
{
    static const gpuimg_operation *const table[] = {&fill, &echo, &peek, &cut, &listing};
    return index < GI_COUNT(table) ? table[index] : NULL;
}
