/* domaincolor: a complex function as a picture (Ghanem, section 2). */
#include "ops/formula.h"

#include "base/image.h"
#include "base/size.h"
#include "expr/parse.h"
#include "ops/landscape.h"
#include "render/legend.h"
#include "render/schemes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

extern const gi_source gi_cl_ops_domaincolor;

enum {
    EXPRESSION,
    SIZE,
    EXTENT,
    SCHEME,
    TEXTURE,
    SAMPLES,
    AXES,
    KEY,
    PRECISION,
    LANDSCAPE,
    PARAMETERS = LANDSCAPE + GI_LANDSCAPE_OPTION_COUNT,
};

enum {
    CEILING_STEPS = 120, /* of the grid that a landscape's ceiling is chosen from */
};

static const char *const precisions[] = {"f32", "f64", NULL};

static const gpuimg_option options[] = {
    [EXPRESSION] = {"expression", 'e', GPUIMG_OPTION_TEXT, "EXPR", .positional = true,
                    .repeats = true, .help = "a function of z, such as '(z^2-1)/(z^2+i)'"},
    [SIZE] = {"size", 0, GPUIMG_OPTION_SIZE, "WxH", "1024x1024", .min = 1, .max = 1 << 20,
              .help = "of the picture"},
    [EXTENT] = {"domain", 0, GPUIMG_OPTION_TEXT, "X0:X1,Y0:Y1", "-3:3",
                .help = "the part of the plane to show; one span alone is the shorter side's"},
    [SCHEME] = {"scheme", 0, GPUIMG_OPTION_CHOICE, "NAME", "perceptual", .choices = gi_scheme_names,
                .help = "how values become colours"},
    [TEXTURE] = {"texture", 0, GPUIMG_OPTION_IMAGE, "FILE",
                 .help = "take the colours from this picture, tiled over the plane of values"},
    [SAMPLES] = {"samples", 0, GPUIMG_OPTION_INTEGER, "N", "2", .min = 1, .max = 16,
                 .help = "average the colours of N by N points in each pixel"},
    [AXES] = {"axes", 0, GPUIMG_OPTION_FLAG, .help = "draw the axes, with ticks and their labels"},
    [KEY] = {"key", 0, GPUIMG_OPTION_FLAG, .help = "show in a corner the colour of each phase"},
    [PRECISION] = {"precision", 0, GPUIMG_OPTION_CHOICE, "NAME", "f32", .choices = precisions,
                   .help = "of the arithmetic; doubles reach deeper zooms, and zeta far up"},
    [LANDSCAPE] = GI_LANDSCAPE_OPTIONS,
    [PARAMETERS] = GI_PARAMETER_OPTIONS,
    {0},
};

enum {
    PICTURE,
    VALUES,
};

static const gpuimg_output outputs[] = {
    [PICTURE] = {"picture", GPUIMG_IMAGE, .may_be_complex = true, .may_be_mesh = true,
                 .help = "the colours, or the landscape"},
    [VALUES] = {"values", GPUIMG_IMAGE, .is_complex = true,
                .help = "f(z) at the pixels' centres, in complex64"},
    {0},
};

static const gi_variable variables[] = {
    {"z", "z", .derivative = "pair_of(1, 0)"},
    {"x", "pair_of(z.x, 0)", .derivative = "pair_of(1, 0)"},
    {"y", "pair_of(z.y, 0)", .derivative = "pair_of(0, 0)"},
    {0},
};

typedef struct parsed {
    gi_formula formula;
    bool is_moving; /* the domain names a parameter */
} parsed;

typedef struct state {
    gpuimg_array *texels, *legend; /* NULL where there is none */
    gi_disc key;
    gi_view view;   /* of the frame in hand */
    double ceiling; /* of the landscapes of the expression in hand */
} state;

static bool is_landscape(const gi_setting *settings)
{
    return settings[LANDSCAPE + GI_LANDSCAPE].given;
}

/* Without a sweep, `frames` turns a landscape. */
static bool is_turntable(const gi_setting *settings)
{
    return is_landscape(settings) && settings[PARAMETERS + GI_FRAMES].given &&
           !settings[PARAMETERS + GI_SWEEP].given;
}

static gi_landscape landscape_of(const gi_setting *settings)
{
    return (gi_landscape){
        .settings = settings + LANDSCAPE,
        .size = &settings[SIZE],
        .turns = is_turntable(settings) ? settings[PARAMETERS + GI_FRAMES].number : 1,
        .has_axes = settings[AXES].given,
        .is_swept = gi_sweeps(settings + PARAMETERS),
    };
}

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    if (is_landscape(settings) && settings[KEY].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`key` applies to flat pictures, not to `landscape`");
    const gi_landscape landscape = landscape_of(settings);
    return gi_landscape_check(&landscape, options + LANDSCAPE, error);
}

/* `*used` gains a bit for each parameter that the domain names. */
static gpuimg_status read_view(const gi_setting *settings, const gi_formula *formula,
                               const gi_scalar *values, uint64_t *used, gi_view *view,
                               gi_excerpt *excerpt, gpuimg_error *error)
{
    const gi_text text = {settings[EXTENT].text, "`domain`", excerpt, error};
    gi_pattern pattern = {":,:", 2, "-3:3,-pi:pi", .parameters = formula->names, .values = values};
    pattern.used = used;
    gi_scalar ends[4];
    size_t count = 0;
    GI_TRY(gi_parse_constants(&text, 0, &pattern, ends, &count));
    const gi_span across = {(double)creall(ends[0]), (double)creall(ends[1])};
    const gi_span up = {(double)creall(ends[count - 2]), (double)creall(ends[count - 1])};
    *view = (gi_view){settings[SIZE].width, settings[SIZE].height, across, up,
                      formula->dialect.has_doubles};
    if (!is_landscape(settings))
        return gi_view_settle(view, count == 2, error);
    view->width = view->height = 1;
    return gi_view_settle(view, false, error);
}

static gpuimg_status check_views(const gi_setting *settings, parsed *p, gi_excerpt *excerpt,
                                 gpuimg_error *error)
{
    uint64_t used = 0;
    for (size_t frame = 0; frame < (used ? p->formula.frames : 1); frame++) {
        gi_scalar values[GI_MAX_PARAMETERS + 1];
        gi_formula_values(&p->formula, frame, NAN, values);
        GI_TRY(read_view(settings, &p->formula, values, &used, &(gi_view){0}, excerpt, error));
    }
    p->is_moving = used != 0;
    return gi_formula_check_sweeps(&p->formula, used, error);
}

static gpuimg_status parse(const gi_setting *settings, void *result, gi_excerpt *excerpt,
                           gpuimg_error *error)
{
    parsed *p = result;
    if (settings[TEXTURE].given && settings[SCHEME].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`texture` takes the place of `scheme`; give only one");
    if (settings[TEXTURE].given)
        GI_TRY(gi_check_sample_type("`texture`", settings[TEXTURE].image.layout.type, true, error));
    p->formula.dialect = (gi_dialect){
        .is_complex = true,
        .has_diff = true,
        .has_doubles = settings[PRECISION].choice == 1,
        .variables = variables,
        .advice = "the variable is z; give a parameter its value with `set`",
    };
    p->formula.takes_idle_sweeps = true;
    gi_setting sweeping[GI_FRAMES + 1];
    memcpy(sweeping, settings + PARAMETERS, sizeof sweeping);
    sweeping[GI_FRAMES].given &= !is_turntable(settings);
    GI_TRY(gi_formula_parse(&p->formula, &settings[EXPRESSION], sweeping, excerpt, error));
    return check_views(settings, p, excerpt, error);
}

static void forget(void *result)
{
    gi_formula_free(&((parsed *)result)->formula);
}

static bool gives_frames(const gi_setting *settings)
{
    return settings[EXPRESSION].next || gi_sweeps(settings + PARAMETERS) ||
           landscape_of(settings).turns > 1;
}

static bool has_legend(const gi_run *run)
{
    return (run->settings[AXES].given || run->settings[KEY].given) && !is_landscape(run->settings);
}

static gpuimg_layout layout_of(const gi_run *run, size_t output)
{
    const gi_setting *size = &run->settings[SIZE];
    if (output == VALUES || run->preferred == GPUIMG_C64)
        return (gpuimg_layout){size->width, size->height, 1, GPUIMG_C64};
    const gpuimg_type fine = run->preferred == GPUIMG_U16 ? GPUIMG_U16 : GPUIMG_F32;
    return (gpuimg_layout){size->width, size->height, 3,
                           run->preferred > GPUIMG_U8 ? fine : GPUIMG_U8};
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const gpuimg_layout picture = layout_of(run, PICTURE);
    const gpuimg_layout values = layout_of(run, VALUES);
    const gpuimg_layout *texture = &run->settings[TEXTURE].image.layout;
    const gi_landscape landscape = landscape_of(run->settings);
    result->memory += texture->width * texture->height * 4 * sizeof(float);
    if (is_landscape(run->settings)) {
        result->memory += gi_landscape_memory(&landscape, run);
        return;
    }
    result->memory += gi_layout_bytes(&picture) +
                      (gi_wanted(run, VALUES) ? gi_layout_bytes(&values) : 0) +
                      picture.height * sizeof(uint32_t) +
                      (has_legend(run) ? 2 * picture.width * picture.height : 0);
}

static gpuimg_status prepare(gi_run *run)
{
    state *s = run->state;
    const gpuimg_device_info *device = gpuimg_device_describe(run->work->device);
    if (((const parsed *)run->parsed)->formula.dialect.has_doubles && !device->has_f64)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_DEVICE,
                       "%s has no double precision; use `precision` f32, or another `device`",
                       device->name);
    if ((run->preferred == GPUIMG_C64 && !run->prefers_mesh) || !run->settings[TEXTURE].given)
        return GPUIMG_OK;
    return gi_texels_upload(run->work, &run->settings[TEXTURE].image, &s->texels);
}

/* Sets the state's view and legend, unless those of the frame before still hold. */
static gpuimg_status enter_view(const gi_frame *frame)
{
    const gi_run *run = frame->run;
    const parsed *p = run->parsed;
    state *s = run->state;
    if (frame->number > 0 && !p->is_moving)
        return GPUIMG_OK;
    GI_TRY(read_view(run->settings, &p->formula, frame->values.parameters, &(uint64_t){0}, &s->view,
                     NULL, run->work->error));
    if (frame->number > 0)
        gi_discard(run->work, s->legend);
    s->legend = NULL;
    if (!has_legend(run) || run->preferred == GPUIMG_C64)
        return GPUIMG_OK;
    return gi_legend_draw(run->work, &s->view, run->settings[AXES].given,
                          run->settings[KEY].given ? &s->key : NULL, &s->legend);
}

/* The kernel for values takes only the first five arguments. */
static gpuimg_status evaluate(gi_frame *frame, const gi_view *grid, gpuimg_array *result,
                              gpuimg_array *nan_counts)
{
    const gi_run *run = frame->run;
    const state *s = run->state;
    const gpuimg_layout *layout = gpuimg_array_layout(result);
    const gpuimg_layout *texture = &run->settings[TEXTURE].image.layout;
    const gi_form form = gi_form_of(layout);
    const gi_form legend_form = s->legend ? gi_form_of(gpuimg_array_layout(s->legend)) : form;
    gi_kernel_view view;
    const size_t view_size = gi_view_for_kernel(grid, &view);
    const double samples = run->settings[SAMPLES].number;
    gi_argument arguments[] = {
        [2] = GI_ARRAY(result),  GI_STRUCT(form),      {.value = &view, .size = view_size},
        GI_INT(samples),         GI_ARRAY(s->texels),  GI_INT(texture->width),
        GI_INT(texture->height), GI_ARRAY(s->legend),  GI_STRUCT(legend_form),
        GI_STRUCT(s->key),       GI_ARRAY(nan_counts),
    };

    const bool has_colours = layout->type != GPUIMG_C64;
    char macros[96] = "";
    if (has_colours)
        snprintf(macros, sizeof macros, "#define SCHEME %d\n#define TYPE %d\n#define HAS_LEGEND %d",
                 s->texels ? GI_SCHEME_TEXTURE : run->settings[SCHEME].choice, layout->type,
                 s->legend != NULL);
    gi_evaluation evaluation = gi_frame_evaluation(frame);
    evaluation.source = &gi_cl_ops_domaincolor;
    evaluation.macros = macros;
    evaluation.kernel = has_colours ? "paint" : "tabulate";
    evaluation.rows = layout->height;
    evaluation.points = (double)layout->width * (has_colours ? samples * samples : 1);
    return gi_expr_launch(run->work, &evaluation, arguments, has_colours ? GI_COUNT(arguments) : 5);
}

/* The fraction of a picture that may be NaN without a warning. */
static double expected_nan(const gi_expr *expr)
{
    double fraction = expr->root->depends & GI_ON_DEVICE ? 0.25 : 1;
    for (const gi_node *node = expr->nodes; node < expr->nodes + expr->count; node++) {
        if (node->kind == GI_NODE_NUMBER && isnan(creall(node->number)))
            return 1;
        /* These exist only in a half plane or a disk. */
        if (node->kind == GI_NODE_CALL && node->function->needs == GI_NEEDS_MODULAR)
            fraction = 0.99;
    }
    return fraction;
}

static gpuimg_status paint(gi_frame *frame, const gi_view *grid, gpuimg_array *picture)
{
    gi_work *work = frame->run->work;
    const gpuimg_layout *layout = gpuimg_array_layout(picture);
    gpuimg_array *nan_counts = NULL;
    GI_TRY(gi_list(work, GPUIMG_U32, layout->height, NULL, &nan_counts));
    GI_TRY(gi_zero(work, nan_counts));
    GI_TRY(evaluate(frame, grid, picture, nan_counts));

    gpuimg_image view;
    GI_TRY(gpuimg_array_view(nan_counts, &view, work->error));
    double total = 0;
    for (size_t row = 0; row < layout->height; row++)
        total += ((const uint32_t *)view.data)[row];
    gi_discard(work, nan_counts);
    if (total > expected_nan(frame->expr) * (double)(layout->width * layout->height))
        gi_warn(frame->run->warnings,
                "much of the picture is grey, where the expression is undefined or a function is "
                "beyond its range; gpuimg-expressions(7) gives the ranges, `precision` f64 widens "
                "some, and `domain` moves the picture");
    return GPUIMG_OK;
}

static gpuimg_status note_domain(gi_run *run)
{
    const gi_view *view = &((const state *)run->state)->view;
    const double ends[] = {view->across.low, view->across.high, view->up.low, view->up.high};
    double *list = NULL;
    GI_TRY(gi_record_list(run->figures, "domain", GI_COUNT(ends), 1, &list, run->work->error));
    memcpy(list, ends, sizeof ends);
    return GPUIMG_OK;
}

/* Makes an image of the grid's size: of the values for GPUIMG_C64, and otherwise of the colours. */
static gpuimg_status compute(gi_frame *frame, const gi_view *grid, gpuimg_type type,
                             gpuimg_array **result)
{
    const gpuimg_layout layout = {grid->width, grid->height, type == GPUIMG_C64 ? 1 : 3, type};
    GI_TRY(gi_array(frame->run->work, &layout, result));
    return type == GPUIMG_C64 ? evaluate(frame, grid, *result, NULL) : paint(frame, grid, *result);
}

/* The frames of a sweep share the ceiling of the first, so that their heights compare. */
static gpuimg_status choose_ceiling(gi_frame *frame)
{
    gi_run *run = frame->run;
    state *s = run->state;
    const gi_setting *given = &run->settings[LANDSCAPE + GI_CEILING];
    if (given->given) {
        s->ceiling = given->number;
    } else if (frame->number % ((const parsed *)run->parsed)->formula.frames == 0) {
        gi_view grid;
        gpuimg_array *values = NULL;
        GI_TRY(gi_landscape_grid(&s->view, CEILING_STEPS, &grid, run->work->error));
        GI_TRY(compute(frame, &grid, GPUIMG_C64, &values));
        GI_TRY(gi_landscape_find_ceiling(run, values, &s->ceiling));
        gi_discard(run->work, values);
    }
    return gi_record_number(run->figures, "ceiling", s->ceiling, run->work->error);
}

static gpuimg_status draw_landscape(gi_frame *frame)
{
    gi_run *run = frame->run;
    const state *s = run->state;
    const gi_landscape landscape = landscape_of(run->settings);
    const size_t steps = gi_landscape_steps(&landscape, run->prefers_mesh);
    gi_view grid;
    gpuimg_array *values = NULL;
    gpuimg_array *colours = NULL;
    GI_TRY(gi_landscape_grid(&s->view, steps, &grid, run->work->error));
    GI_TRY(gi_record_number(run->figures, "resolution", (double)steps, run->work->error));
    GI_TRY(choose_ceiling(frame));
    GI_TRY(compute(frame, &grid, GPUIMG_C64, &values));
    GI_TRY(gi_emit(run, VALUES, (gpuimg_value){.kind = GPUIMG_IMAGE, .image = values}));
    if (run->preferred == GPUIMG_C64 && !run->prefers_mesh) {
        GI_TRY(gi_emit_image(run, values));
    } else {
        GI_TRY(compute(frame, &grid, GPUIMG_U8, &colours));
        GI_TRY(gi_landscape_emit(&landscape, run, &s->view, s->ceiling, values, colours));
    }
    gi_discard(run->work, colours);
    gi_discard(run->work, values);
    return GPUIMG_OK;
}

/* The picture comes last, since it completes a frame. */
static gpuimg_status draw(gi_frame *frame)
{
    gi_run *run = frame->run;
    const state *s = run->state;
    GI_TRY(enter_view(frame));
    GI_TRY(note_domain(run));
    if (is_landscape(run->settings))
        return draw_landscape(frame);
    const size_t order[] = {VALUES, PICTURE};
    for (size_t i = 0; i < GI_COUNT(order); i++) {
        if (!gi_wanted(run, order[i]))
            continue;
        gpuimg_array *result = NULL;
        GI_TRY(compute(frame, &s->view, layout_of(run, order[i]).type, &result));
        GI_TRY(gi_emit(run, order[i], (gpuimg_value){.kind = GPUIMG_IMAGE, .image = result}));
        gi_discard(run->work, result);
    }
    return GPUIMG_OK;
}

static gpuimg_status run_domaincolor(gi_run *run)
{
    if (run->needs_mesh && !is_landscape(run->settings))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_USAGE,
                       "a flat picture has no mesh; add `landscape`, or write an image");
    return gi_formula_run(&((const parsed *)run->parsed)->formula, &run->settings[EXPRESSION], run,
                          draw);
}

const gpuimg_operation gi_op_domaincolor = {
    .name = "domaincolor",
    .summary = "draw a complex function, with hue for its phase",
    .input = GPUIMG_NOTHING,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(state),
            .check = check,
            .prepare = prepare,
            .needs = needs,
            .run = run_domaincolor,
            .gives_frames = gives_frames,
            .parsed_size = sizeof(parsed),
            .parse = parse,
            .forget = forget,
        },
};
