/* measure: a table of the properties of labelled objects. */
#include "ops/segmentation.h"

#include "base/size.h"
#include "objects/measure.h"

#include <math.h>
#include <stdlib.h>

enum {
    INTENSITY,
};

static const gpuimg_option options[] = {
    [INTENSITY] = {"intensity", 0, GPUIMG_OPTION_IMAGE, "FILE", .keeps_u32 = true,
                   .help = "measure this image's samples; in a chain, instead of the line's input"},
    {0},
};

static const gpuimg_output outputs[] = {
    {"objects", GPUIMG_TABLE, .help = "a row for each label"},
    {0},
};

#define INTEGER(name, member)                                        \
    {                                                                \
        name, GPUIMG_COLUMN_INTEGER, offsetof(gi_properties, member) \
    }
#define NUMBER(name, member)                                        \
    {                                                               \
        name, GPUIMG_COLUMN_NUMBER, offsetof(gi_properties, member) \
    }

static const struct {
    const char *name;
    gpuimg_column_type type;
    size_t offset;
} fields[] = {
    INTEGER("label", label),      INTEGER("pixels", pixels),    NUMBER("size", size),
    {"unit", GPUIMG_COLUMN_TEXT}, NUMBER("x", centre[0]),       NUMBER("y", centre[1]),
    NUMBER("z", centre[2]),       INTEGER("left", first[0]),    INTEGER("top", first[1]),
    INTEGER("front", first[2]),   INTEGER("right", last[0]),    INTEGER("bottom", last[1]),
    INTEGER("back", last[2]),     NUMBER("diameter", diameter), NUMBER("major", major),
    NUMBER("minor", minor),       NUMBER("angle", angle),       NUMBER("perimeter", perimeter),
    NUMBER("mean", mean),         NUMBER("std", deviation),     NUMBER("min", minimum),
    NUMBER("max", maximum),       NUMBER("sum", sum),
};

enum {
    INTENSITY_FIELDS = 5, /* the last ones */
    UNIT_BYTES = 12,
};

typedef struct unit {
    char name[UNIT_BYTES];
    double metres;
} unit;

/* Names the input's unit. One that is not listed is converted to the next smaller that is. */
static unit choose_unit(const gi_run *run, double spacing[3])
{
    static const unit known[] = {{"km", 1e3},  {"m", 1},     {"cm", 1e-2},        {"mm", 1e-3},
                                 {"um", 1e-6}, {"nm", 1e-9}, {"angstrom", 1e-10}, {"pm", 1e-12}};
    size_t chosen = 0;
    while (chosen + 1 < GI_COUNT(known) && known[chosen].metres > run->unit * (1 + 1e-6))
        chosen++;
    const double ratio = run->unit / known[chosen].metres;
    bool is_in_pixels = true;
    for (int axis = 0; axis < 3; axis++) {
        spacing[axis] = run->spacing[axis] * (ratio > 0 && fabs(ratio - 1) > 1e-6 ? ratio : 1);
        is_in_pixels &= spacing[axis] == 1 || (axis == 2 && run->depth == 1);
    }
    return run->unit > 0 ? known[chosen] : is_in_pixels ? (unit){"px"} : (unit){"unknown"};
}

static bool uses_origin(const gi_setting *settings, const void *parsed, uint32_t wanted)
{
    (void)parsed;
    (void)wanted;
    return !settings[INTENSITY].given;
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    gi_need_per_pixel(run, 8, result);
}

static gpuimg_status load_intensity(gi_run *run, gi_dims dims, gpuimg_array **intensity)
{
    if (run->settings[INTENSITY].given)
        GI_TRY(gi_upload_side(run, &run->settings[INTENSITY], "intensity", intensity));
    else if (run->origin)
        GI_TRY(gi_upload_origin(run, intensity));
    return *intensity ? gi_grey(run->work, *intensity, dims, intensity) : GPUIMG_OK;
}

static gpuimg_status emit_table(gi_run *run, const gi_properties *rows, size_t count,
                                const unit *length, bool has_intensity)
{
    static const gi_properties none;
    if (count == 1 && run->layout->type == GPUIMG_U8 && rows->label == UINT8_MAX)
        gi_warn(run->warnings, "the input is a mask, and was measured as one object; put label "
                               "before measure to tell its objects apart");
    gpuimg_column columns[GI_COUNT(fields)];
    for (size_t i = 0; i < GI_COUNT(fields); i++) {
        const bool is_unit = fields[i].type == GPUIMG_COLUMN_TEXT;
        const char *first = (const char *)(rows ? rows : &none) + fields[i].offset;
        columns[i] = (gpuimg_column){fields[i].name, fields[i].type, sizeof *rows, first};
        if (is_unit)
            columns[i] = (gpuimg_column){fields[i].name, fields[i].type, 0, length->name};
    }
    const gpuimg_table table = {count, GI_COUNT(fields) - (has_intensity ? 0 : INTENSITY_FIELDS),
                                columns};
    GI_TRY(gi_record_number(run->figures, "objects", (double)count, run->work->error));
    return gi_emit(run, 0, (gpuimg_value){.kind = GPUIMG_TABLE, .table = &table});
}

static gpuimg_status run_measure(gi_run *run)
{
    gpuimg_array *labels = NULL;
    gpuimg_array *intensity = NULL;
    gi_dims dims;
    GI_TRY(gi_input_dims(run, &dims));
    GI_TRY(gi_as_labels(run->work, run->input->image, dims, "labels", &labels));
    GI_TRY(load_intensity(run, dims, &intensity));

    double spacing[3];
    const unit length = choose_unit(run, spacing);
    gi_properties *rows = NULL;
    size_t count = 0;
    gpuimg_status status =
        gi_measure_regions(run->work, labels, intensity, dims, spacing, &rows, &count);
    if (status == GPUIMG_OK)
        status = emit_table(run, rows, count, &length, intensity != NULL);
    free(rows);
    return status;
}

const gpuimg_operation gi_op_measure = {
    .name = "measure",
    .summary = "list the size, shape and intensity of each labelled object",
    .input = GPUIMG_IMAGE,
    .other_inputs = 1U << GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .uses_origin = uses_origin,
            .takes_u32 = true,
            .needs = needs,
            .run = run_measure,
            .takes_data_band = true,
            .effect = GPUIMG_EFFECT_REPLACES,
        },
};
