/* calc: arithmetic on every pixel (the vector operations of Rumpf and Strzodka, tables 1 and 2). */
#include "ops/formula.h"

#include "base/image.h"
#include "base/size.h"
#include "expr/bounds.h"
#include "expr/summary.h"
#include "expr/token.h"
#include "job/tiles.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

extern const gi_source gi_cl_ops_calc;

enum {
    EXPRESSION,
    WITH,
    PARAMETERS,
};

static const gpuimg_option options[] = {
    [EXPRESSION] = {"expression", 'e', GPUIMG_OPTION_TEXT, "EXPR", .positional = true,
                    .help =
                        "what each pixel becomes, such as '(1-a)^2'; a is the input, from 0 to 1"},
    [WITH] = {"with", 0, GPUIMG_OPTION_IMAGE, "NAME=FILE", .repeats = true, .is_named = true,
              .help = "another image of the same size, and its name in the expression"},
    [PARAMETERS] = GI_PARAMETER_OPTIONS,
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .applies_range = true, .help = "the result"},
    {0},
};

enum {
    MAX_IMAGES = 16,
    /* Bit n marks a use of image n in whichever channel is being worked out. This one marks rgb. */
    MIXES_COLOURS = 1 << MAX_IMAGES,
    /*
     * A summary is taken in so many bands, of between so many pixels. That bounds its memory, and
     * has floats add up in one order whatever memory there is.
     */
    BANDS = 16,
    MIN_BAND = 1 << 14,
    LARGEST_BAND = 1 << 24,
};

/* The variables that each image brings: what follows its name, and the code around its pixels. */
static const struct {
    const char *suffix, *before, *after;
} facets[] = {
    {"", "own(channel, ", ")"}, {".r", "", ".r"},        {".g", "", ".g"},
    {".b", "", ".b"},           {".a", "", ".alpha"},    {".alpha", "", ".alpha"},
    {".grey", "luma(", ")"},    {".gray", "luma(", ")"},
};

static const gi_variable geometry[] = {
    {"x", "x"}, {"y", "y"}, {"width", "width"}, {"height", "height"}, {"z", "z"}};

static const gi_function functions[] = {
    {"rgb", 3, "of_channel(channel, $1, $2, $3)", .cost = 1, .marks = MIXES_COLOURS},
    {0},
};

typedef struct parsed {
    gi_formula formula;
    size_t image_count; /* the input is image 0 */
    size_t origin;      /* the number of the pipeline's input, which is the last; or 0 */
    gi_variable variables[MAX_IMAGES * GI_COUNT(facets) + GI_COUNT(geometry) + 1];
    size_t variable_count;
    struct {
        char name[GI_EXPR_NAME_SIZE + 8], code[32];
    } spellings[MAX_IMAGES][GI_COUNT(facets)];
} parsed;

typedef struct state {
    gpuimg_array *images[MAX_IMAGES]; /* or the parts of them in hand */
    gpuimg_layout whole;
} state;

static void add_image(parsed *p, const char *name)
{
    const size_t n = p->image_count++;
    for (size_t i = 0; i < GI_COUNT(facets); i++) {
        char *spelling = p->spellings[n][i].name;
        char *code = p->spellings[n][i].code;
        snprintf(spelling, sizeof p->spellings[n][i].name, "%s%s", name, facets[i].suffix);
        snprintf(code, sizeof p->spellings[n][i].code, "%simages[%u]%s", facets[i].before,
                 (unsigned)n, facets[i].after);
        p->variables[p->variable_count++] = (gi_variable){spelling, code, i == 0 ? 1U << n : 0};
    }
}

/* Users' own names hide `z` and `input`. */
static bool is_users_name(const gi_setting *settings, const char *name)
{
    const size_t options_with_names[] = {WITH, PARAMETERS + GI_SET, PARAMETERS + GI_SWEEP};
    for (size_t i = 0; i < GI_COUNT(options_with_names); i++) {
        FOR_EACH_GIVEN (value, &settings[options_with_names[i]]) {
            const gi_token token = gi_token_at(value->text, 0);
            if (token.kind == GI_TOKEN_WORD && token.length == strlen(name) &&
                strncmp(token.word, name, token.length) == 0)
                return true;
        }
    }
    return false;
}

/* The number of the image that a variable belongs to; -1 if there is none. */
static int image_named(const parsed *p, const gi_variable *variable)
{
    for (size_t n = 0; variable && n < p->image_count; n++)
        for (size_t i = 0; i < GI_COUNT(facets); i++)
            if (variable->name == p->spellings[n][i].name)
                return (int)n;
    return -1;
}

static gpuimg_status parse(const gi_setting *settings, void *result, gi_excerpt *excerpt,
                           gpuimg_error *error)
{
    parsed *p = result;
    p->formula.dialect = (gi_dialect){
        .has_summaries = true,
        .variables = p->variables,
        .functions = functions,
        .advice = "the input is a; name another image with `with`, or a number with `set`",
    };
    p->formula.has_maxval = true;
    add_image(p, "a");
    for (size_t i = 0; i < GI_COUNT(geometry); i++)
        if (strcmp(geometry[i].name, "z") != 0 || !is_users_name(settings, "z"))
            p->variables[p->variable_count++] = geometry[i];

    FOR_EACH_GIVEN (with, &settings[WITH]) {
        if (p->image_count == MAX_IMAGES)
            return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`with` takes at most %d images",
                           MAX_IMAGES - 1);
        GI_TRY(gi_check_new_name(&p->formula.dialect, "`with`", with->text, error));
        GI_TRY(gi_check_sample_type("`with`", with->image.layout.type, false, error));
        add_image(p, with->text);
    }
    const size_t given = p->image_count;
    if (given < MAX_IMAGES && !is_users_name(settings, "input"))
        add_image(p, "input");
    GI_TRY(gi_formula_parse(&p->formula, &settings[EXPRESSION], settings + PARAMETERS, excerpt,
                            error));
    const gi_expr *expr = p->formula.expressions;
    for (const gi_node *node = expr->nodes; node < expr->nodes + expr->count; node++)
        if (image_named(p, node->variable) == (int)given)
            p->origin = given;
    p->image_count = given + (p->origin > 0);
    return GPUIMG_OK;
}

static bool uses_origin(const gi_setting *settings, const void *result, uint32_t wanted)
{
    (void)settings, (void)wanted;
    return ((const parsed *)result)->origin > 0;
}

static const gpuimg_image *with_image(const gi_run *run, size_t number)
{
    const gi_setting *with = &run->settings[WITH];
    for (size_t n = 1; n < number; n++)
        with = with->next;
    return &with->image;
}

/* In a pipeline's first step, `input` is `a`. */
static const gpuimg_layout *layout_of(const gi_run *run, size_t number)
{
    if (number > 0 && number != ((const parsed *)run->parsed)->origin)
        return &with_image(run, number)->layout;
    return number > 0 && run->origin ? run->origin : run->layout;
}

static void forget(void *result)
{
    gi_formula_free(&((parsed *)result)->formula);
}

static bool gives_frames(const gi_setting *settings)
{
    return gi_sweeps(settings + PARAMETERS);
}

/* A value is in colour if it mixes colours, or follows the channels of an image that has them. */
static unsigned colours_of(const gi_run *run, const gi_node *node)
{
    uint32_t coloured = MIXES_COLOURS;
    for (size_t n = 0; n < ((const parsed *)run->parsed)->image_count; n++)
        coloured |= (uint32_t)(gi_colours(layout_of(run, n)) == 3) << n;
    return node->marks & coloured ? 3 : 1;
}

/* If the input has a data band, a value has one if it follows the channels of an image with one. */
static bool has_band(const gi_run *run, const gi_node *node)
{
    uint32_t banded = 1;
    for (size_t n = 1; n < ((const parsed *)run->parsed)->image_count; n++)
        banded |= (uint32_t)gi_has_alpha(layout_of(run, n)) << n;
    return run->info->has_data_band && (node->marks & banded);
}

static gpuimg_layout result_layout(const gi_run *run)
{
    const parsed *p = run->parsed;
    gpuimg_layout layout = *run->layout;
    const gi_node *root = p->formula.expressions->root;
    layout.channels = colours_of(run, root) + (gi_ends_in_alpha(run) || has_band(run, root));
    if (run->preferred == GPUIMG_U8 || run->preferred == GPUIMG_U16 ||
        run->preferred == GPUIMG_F32) {
        layout.type = run->preferred;
        layout.maxval = 0;
    }
    return layout;
}

static size_t band_rows(const gpuimg_layout *layout)
{
    const size_t rows = gi_max(gi_divide_up(layout->height, BANDS), MIN_BAND / layout->width);
    return gi_min(gi_min(rows, gi_divide_up(LARGEST_BAND, layout->width)), layout->height);
}

static gpuimg_layout band_layout(const gi_run *run, const gi_node *node, size_t rows)
{
    return (gpuimg_layout){run->layout->width, rows, colours_of(run, node) + has_band(run, node),
                           GPUIMG_F32};
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const gi_expr *expr = ((const parsed *)run->parsed)->formula.expressions;
    const gpuimg_layout layout = result_layout(run);
    size_t band_bytes = 0;
    result->is_local = ((const parsed *)run->parsed)->image_count == 1;
    for (const gi_node *node = expr->nodes; node < expr->nodes + expr->count; node++) {
        if (node->kind == GI_NODE_SUMMARY) {
            const gpuimg_layout band = band_layout(run, node->operands[0], band_rows(&layout));
            band_bytes = gi_max(band_bytes, gi_layout_bytes(&band));
        }
        /* A tile would have other coordinates and other summaries. */
        for (size_t i = 0; i < GI_COUNT(geometry) && node->variable; i++)
            result->is_local &= node->variable->code != geometry[i].code;
    }
    result->is_local &= expr->summary_count == 0;
    result->memory += gi_layout_bytes(&layout) + band_bytes;
    for (size_t n = 1; n < ((const parsed *)run->parsed)->image_count; n++) {
        const gpuimg_layout *own = layout_of(run, n);
        result->memory += gi_layout_bytes(
            &(gpuimg_layout){layout.width, layout.height, own->channels, own->type});
    }
}

static gpuimg_status upload_origin(const gi_run *run)
{
    gpuimg_array **images = ((state *)run->state)->images;
    const size_t origin = ((const parsed *)run->parsed)->origin;
    if (origin == 0)
        return GPUIMG_OK;
    images[origin] = images[0];
    return gi_is_first_step(run) ? GPUIMG_OK : gi_upload_origin(run, &images[origin]);
}

/* Uploads the part of each further image that the run's input covers. */
static gpuimg_status upload_others(const gi_run *run)
{
    gpuimg_array **next = ((state *)run->state)->images + 1;
    FOR_EACH_GIVEN (with, &run->settings[WITH])
        GI_TRY(run->tiling ? gi_upload_part(run->work, &with->image, run->left, run->top,
                                            run->layout, next++)
                           : gi_upload(run->work, &with->image, next++));
    return run->tiling ? upload_origin(run) : GPUIMG_OK;
}

static gpuimg_status prepare(gi_run *run)
{
    gpuimg_layout *whole = &((state *)run->state)->whole;
    *whole = run->tiling ? run->tiling->whole.layout : *run->layout;
    FOR_EACH_GIVEN (with, &run->settings[WITH]) {
        const gpuimg_layout *other = &with->image.layout;
        const size_t slices = gi_max(with->volume.slices, 1);
        if (other->width != whole->width || other->height != whole->height)
            return GI_FAIL(
                run->work->error, GPUIMG_ERROR_INPUT,
                "its size is %zux%zu, and that of the `with` image %s %zux%zu; they must match",
                whole->width, whole->height / slices, with->text, other->width,
                other->height / slices);
    }
    return run->tiling ? GPUIMG_OK : upload_others(run);
}

/* Where values go: (value - low) * gain of the rows from `top` on. */
typedef struct target {
    gpuimg_array *array;
    size_t top;
    double low, gain;
} target;

static gpuimg_status evaluate(const gi_run *run, gi_evaluation evaluation, target to)
{
    const size_t image_count = ((const parsed *)run->parsed)->image_count;
    const gpuimg_layout *layout = gpuimg_array_layout(to.array);
    const gpuimg_layout *whole = &((const state *)run->state)->whole;
    const gi_form form = gi_form_of(layout);
    gi_form forms[MAX_IMAGES];
    gi_argument arguments[12 + 2 * MAX_IMAGES] = {
        [2] = GI_ARRAY(to.array), GI_STRUCT(form),
        GI_FLOAT(to.low),         GI_FLOAT(to.gain),
        GI_LONG(to.top),          GI_LONG(layout->width),
        GI_LONG(run->left),       GI_LONG(run->top),
        GI_LONG(whole->width),    GI_LONG(whole->height / (run->volume ? run->volume->slices : 1)),
    };
    size_t count = 12;
    char macros[160 + 16 * MAX_IMAGES];
    int length = sprintf(macros,
                         "#define TYPE %d\n#define CHANNELS %u\n#define IMAGE_COUNT %zu\n"
                         "#define DATA_BAND %d\n#define EACH_IMAGE(X)",
                         layout->type, layout->channels, image_count,
                         run->info->has_data_band && gi_has_alpha(layout));
    for (size_t n = 0; n < image_count; n++) {
        const gpuimg_array *image = ((const state *)run->state)->images[n];
        const gpuimg_layout *own = gpuimg_array_layout(image);
        forms[n] = gi_form_of(own);
        arguments[count++] = GI_ARRAY(image);
        arguments[count++] = GI_STRUCT(forms[n]);
        length += sprintf(macros + length, " X(%zu, %d, %u)", n, own->type, own->channels);
    }

    evaluation.source = &gi_cl_ops_calc;
    evaluation.macros = macros;
    evaluation.kernel = "calculate";
    evaluation.rows = layout->height;
    evaluation.points = (double)layout->width * gi_colours(layout);
    return gi_expr_launch(run->work, &evaluation, arguments, count);
}

/* The number of the input or `with` image that a node stands for as it is; otherwise -1. */
static int image_of(const gi_run *run, const gi_node *node)
{
    const int n = node->kind == GI_NODE_VARIABLE && node->marks ? __builtin_ctz(node->marks) : -1;
    return n > 0 && n == (int)((const parsed *)run->parsed)->origin ? -1 : n;
}

static const gpuimg_image *host_image(const gi_run *run, int number)
{
    return number > 0 ? with_image(run, (size_t)number) : &run->tiling->whole;
}

/* Puts the values of a node in a band of rows on the device. `band` is a run with that layout. */
static gpuimg_status load_band(const gi_frame *frame, gi_run *band, const gi_node *node, size_t top,
                               gpuimg_array **values)
{
    gpuimg_array **images = ((state *)band->state)->images;
    const int image = image_of(band, node);
    if (image >= 0 && band->tiling)
        return gi_upload_part(band->work, host_image(band, image), 0, top, band->layout, values);
    if (image >= 0)
        return gi_copy_rows(band->work, images[image], top, band->layout->height, values);

    if (band->tiling) {
        band->top = top;
        GI_TRY(gi_upload_part(band->work, host_image(band, 0), 0, top, band->layout, images));
        GI_TRY(upload_others(band));
    }
    const gpuimg_layout layout = band_layout(band, node, band->layout->height);
    GI_TRY(gi_array(band->work, &layout, values));
    return evaluate(band, (gi_evaluation){frame->expr, node, &frame->values},
                    (target){*values, top - band->top, .gain = 1});
}

static gpuimg_status accumulate_band(const gi_frame *frame, gi_run *band, const gi_node *node,
                                     size_t top, gi_accumulator *accumulator)
{
    gpuimg_array *values = NULL;
    GI_TRY(load_band(frame, band, node, top, &values));
    return gi_accumulate(band->work, values, accumulator);
}

/* An image as it stands is gathered directly, and so exactly if it is of integers. */
static gpuimg_status accumulate(const gi_frame *frame, const gi_node *node,
                                gi_accumulator *accumulator)
{
    const gi_run *run = frame->run;
    const gi_tiling *tiling = run->tiling;
    const int image = image_of(run, node);
    gpuimg_layout layout = *run->layout;
    layout.height = band_rows(run->layout);
    if (image >= 0 && tiling &&
        gi_accumulates_exactly(accumulator, host_image(run, image)->layout.type))
        layout.height = gi_divide_up(tiling->tile.width * tiling->tile.height, layout.width);
    if (image >= 0 && !tiling) {
        const gpuimg_array *whole = ((const state *)run->state)->images[image];
        if (layout.height == run->layout->height ||
            gi_accumulates_exactly(accumulator, gpuimg_array_layout(whole)->type))
            return gi_accumulate(run->work, whole, accumulator);
    }

    gi_work work = {.device = run->work->device, .error = run->work->error};
    gi_run band = *run;
    band.work = &work;
    band.layout = &layout;
    for (size_t top = 0; top < run->layout->height; top += layout.height) {
        layout.height = gi_min(layout.height, run->layout->height - top);
        GI_TRY(gi_work_end(&work, accumulate_band(frame, &band, node, top, accumulator)));
    }
    return GPUIMG_OK;
}

/* A summary within another comes first among the nodes, so its value is there when it is needed. */
static gpuimg_status take_summaries(gi_frame *frame)
{
    const gi_expr *expr = frame->expr;
    for (const gi_node *node = expr->nodes; node < expr->nodes + expr->count; node++) {
        if (node->kind != GI_NODE_SUMMARY)
            continue;
        const gi_node *power = node->operands[1];
        gi_accumulator accumulator = {
            node->function->summary,
            power ? (double)creall(gi_expr_value(expr, power, &frame->values)) : 2,
            has_band(frame->run, node->operands[0]),
        };
        gpuimg_status status = GPUIMG_OK;
        do
            status = accumulate(frame, node->operands[0], &accumulator);
        while (status == GPUIMG_OK && !gi_accumulator_finish(&accumulator));
        frame->values.summaries[node->index] = gi_accumulated(&accumulator);
        gi_accumulator_free(&accumulator);
        GI_TRY(status);
    }
    if (expr->summary_count == 0)
        return GPUIMG_OK;
    double *list = NULL;
    GI_TRY(gi_record_list(frame->run->figures, "summaries", expr->summary_count, 1, &list,
                          frame->run->work->error));
    for (size_t i = 0; i < expr->summary_count; i++)
        list[i] = frame->values.summaries[i];
    return GPUIMG_OK;
}

static gpuimg_status calculate(gi_run *run, void *frame, gpuimg_array **result)
{
    gi_evaluation evaluation = gi_frame_evaluation(frame);
    if (run->tiling) {
        evaluation.progress = NULL;
        ((state *)run->state)->images[0] = run->input->image;
        GI_TRY(upload_others(run));
    }
    const gpuimg_layout layout = result_layout(run);
    GI_TRY(gi_array(run->work, &layout, result));
    target to = {*result, .gain = 1};
    if (run->shows_range)
        to = (target){*result, .low = run->low, .gain = 1 / (run->high - run->low)};
    return evaluate(run, evaluation, to);
}

static bool is_of_integers(const void *user, const gi_variable *variable)
{
    const gi_run *run = user;
    const int n = image_named(run->parsed, variable);
    return n >= 0 && !gi_is_float(layout_of(run, (size_t)n)->type);
}

static void warn_of_stored_values(const gi_frame *frame)
{
    const gi_run *run = frame->run;
    const bool is_clamped = !run->shows_range && !gi_is_float(result_layout(run).type);
    const gi_scale_check check = {frame->expr, &frame->values, is_of_integers, run, is_clamped};
    if (gi_has_unscaled_number(&check))
        gi_warn(run->warnings,
                "the expression has a number that no sample can reach, since integer samples count "
                "as 0 to 1; divide stored values by maxval, as in a > 100/maxval");
}

static gpuimg_status draw(gi_frame *frame)
{
    gi_run *run = frame->run;
    run->shows_range = run->low != run->high;
    GI_TRY(take_summaries(frame));
    warn_of_stored_values(frame);
    return gi_emit_local(run, calculate, frame);
}

static gpuimg_status run_calc(gi_run *run)
{
    if (!run->tiling) {
        ((state *)run->state)->images[0] = run->input->image;
        GI_TRY(upload_origin(run));
    }
    return gi_formula_run(&((const parsed *)run->parsed)->formula, &run->settings[EXPRESSION], run,
                          draw);
}

const gpuimg_operation gi_op_calc = {
    .name = "calc",
    .summary = "compute each pixel from a formula over one or more images",
    .input = GPUIMG_IMAGE,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(state),
            .prepare = prepare,
            .needs = needs,
            .run = run_calc,
            .gives_frames = gives_frames,
            .uses_origin = uses_origin,
            .parsed_size = sizeof(parsed),
            .parse = parse,
            .forget = forget,
            .tiles = true,
            .takes_data_band = true,
            .effect = GPUIMG_EFFECT_REPLACES,
        },
    .other_inputs = 1U << GPUIMG_VOLUME,
};
