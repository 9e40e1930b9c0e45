#include "objects/flood.h"

#include "base/size.h"

#include <math.h>
#include <string.h>

extern const gi_source gi_cl_objects_flood;
extern const gi_source gi_cl_objects_watershed;

enum {
    /* A way across a plateau is the shortest if it can be walked in so many turns along all axes.
     */
    MAX_SWEEPS = 4,
};

/* As in kernels/objects/relief.cl. */
typedef struct relief {
    gi_dims grid;
    int32_t pitch, slice, origin, count;
} relief;

/* As in kernels/objects/watershed.cl. */
typedef struct lines {
    int32_t length, step, sets, set_step, lines, line_step;
} lines;

typedef struct flood {
    gi_work *work;
    bool corners;
    relief relief;
    gi_program *program;
    size_t groups;
    gpuimg_array *levels, *costs, *regions;
    float inverse_lengths[8]; /* as in the kernel */
} flood;

static size_t pitch_of(gi_dims grid)
{
    return gi_round_up((size_t)grid.width + 1, 16);
}

static size_t slice_of(gi_dims grid)
{
    return pitch_of(grid) * ((size_t)grid.height + 1);
}

static size_t origin_of(gi_dims grid)
{
    return (grid.depth > 1 ? slice_of(grid) : 0) + pitch_of(grid) + 16;
}

static size_t count_of(gi_dims grid)
{
    return 2 * origin_of(grid) + slice_of(grid) * (size_t)grid.depth;
}

size_t gi_flood_label_limit(gi_dims grid)
{
    return count_of(grid) / 2;
}

gpuimg_status gi_flood_reserve(gi_work *work, gi_dims grid)
{
    gpuimg_array *lists[3];
    for (size_t i = 0; i < GI_COUNT(lists); i++)
        GI_TRY(gi_list(work, GPUIMG_U32, count_of(grid), NULL, &lists[i]));
    for (size_t i = 0; i < GI_COUNT(lists); i++)
        gi_discard(work, lists[i]);
    return GPUIMG_OK;
}

static gpuimg_status get_program(const flood *f, const gi_source *source, gi_program **program)
{
    return gi_program_get(f->work, source, program, "#define DEEP %d\n#define CORNERS %d",
                          f->relief.grid.depth > 1, f->corners);
}

static gpuimg_status make_list(const flood *f, gpuimg_array **list)
{
    return gi_list(f->work, GPUIMG_U32, (size_t)f->relief.count, NULL, list);
}

/* Raises the levels, and names the regions. `keeps_names` is that of the kernel `descend`. */
static gpuimg_status run_rounds(const flood *f, bool keeps_names)
{
    gi_work *work = f->work;
    gpuimg_array *flag = NULL;
    GI_TRY(gi_list(work, GPUIMG_U32, 1, NULL, &flag));
#define STEP(kernel, ...) GI_LAUNCH(work, f->program, kernel, f->groups, __VA_ARGS__)
#define STATE GI_ARRAY(f->levels), GI_ARRAY(f->costs), GI_STRUCT(f->relief), GI_ARRAY(f->regions)
    GI_TRY(STEP("descend", STATE, GI_STRUCT(f->inverse_lengths), GI_INT(keeps_names)));
    GI_TRY(STEP("join_descents", GI_ARRAY(f->costs), GI_STRUCT(f->relief), GI_ARRAY(f->regions)));
    for (uint32_t goes_on = 1; goes_on;) {
        GI_TRY(gi_zero(work, flag));
        GI_TRY(STEP("find_passes", STATE, GI_INT(false)));
        GI_TRY(STEP("raise_roots", STATE));
        GI_TRY(STEP("find_passes", STATE, GI_INT(true)));
        GI_TRY(STEP("merge", STATE, GI_ARRAY(flag)));
        GI_TRY(gi_read(work, flag, 0, 1, &goes_on));
    }
#undef STATE
#undef STEP
    gi_discard(work, flag);
    return GPUIMG_OK;
}

static gpuimg_status sweep_plateaus(const flood *f, gi_program *program, bool *is_done)
{
    const relief r = f->relief;
    const gi_dims g = r.grid;
    const lines axes[] = {
        {g.width, 1, g.depth, r.slice, g.height, r.pitch},
        {g.height, r.pitch, g.depth, r.slice, g.width, 1},
        {g.depth, r.slice, g.height, r.pitch, g.width, 1},
    };
    const int count = g.depth > 1 ? 3 : 2;
    gpuimg_array *flags = NULL;
    uint32_t state[4] = {1};
    GI_TRY(gi_list(f->work, GPUIMG_U32, GI_COUNT(state), NULL, &flags));
    for (int sweep = 0; sweep < MAX_SWEEPS && state[0]; sweep++) {
        GI_TRY(gi_zero(f->work, flags));
        for (int i = 0; i < count; i++)
            GI_TRY(GI_LAUNCH(f->work, program, "spread",
                             gi_groups_for(program, (size_t)axes[i].sets * (size_t)axes[i].lines),
                             GI_ARRAY(f->levels), GI_STRUCT(r), GI_STRUCT(axes[i]),
                             GI_ARRAY(f->regions), GI_ARRAY(f->costs), GI_ARRAY(flags),
                             GI_INT(1 + i)));
        GI_TRY(gi_read(f->work, flags, 0, GI_COUNT(state), state));
    }
    gi_discard(f->work, flags);
    *is_done = !state[count];
    return GPUIMG_OK;
}

/* The regions serve as the pixels' parents, and the costs as the lengths of their ways. */
static gpuimg_status paint_basins(flood *f, const gpuimg_array *markers, gpuimg_array **labels)
{
    gi_work *work = f->work;
    gi_program *program = NULL;
    bool is_done = false;
    GI_TRY(get_program(f, &gi_cl_objects_watershed, &program));
    GI_TRY(GI_LAUNCH(work, program, "find_exits", f->groups, GI_ARRAY(f->levels), GI_ARRAY(markers),
                     GI_STRUCT(f->relief), GI_ARRAY(f->regions), GI_ARRAY(f->costs)));
    GI_TRY(sweep_plateaus(f, program, &is_done));

    /* A second flood gives each pixel that still has no way the parent of one that has. */
    if (!is_done)
        GI_TRY(run_rounds(f, true));
    gi_discard(work, f->costs);
    GI_TRY(gi_dims_array(work, f->relief.grid, GPUIMG_U32, labels));
    return GI_LAUNCH(work, program, "paint_basins", f->groups, GI_ARRAY(f->levels),
                     GI_ARRAY(markers), GI_STRUCT(f->relief), GI_ARRAY(f->regions),
                     GI_ARRAY(*labels));
}

static uint32_t bits_of(double height, gpuimg_type type)
{
    if (type != GPUIMG_F32)
        return (uint32_t)fmin(round(height), UINT32_MAX);
    const float value = (float)height;
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

gpuimg_status gi_flood(gi_work *work, const gpuimg_array *image, gi_dims grid,
                       const gi_flood_params *params, gpuimg_array **result)
{
    gpuimg_layout layout = *gpuimg_array_layout(image);
    const gpuimg_type type = layout.type;
    const size_t count = count_of(grid);
    if (count > INT32_MAX - 16)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "with a border around it, it has 2^31 pixels or more; crop it");
    flood f = {work, params->corners};
    f.relief = (relief){grid, (int32_t)pitch_of(grid), (int32_t)slice_of(grid),
                        (int32_t)origin_of(grid), (int32_t)count};
    for (unsigned axes = 1; params->spacing && axes < GI_COUNT(f.inverse_lengths); axes++) {
        double square = 0;
        for (unsigned i = 0; i < 3; i++)
            square += (axes >> i) & 1 ? params->spacing[i] * params->spacing[i] : 0;
        f.inverse_lengths[axes] = (float)(1 / sqrt(square));
    }
    GI_TRY(get_program(&f, &gi_cl_objects_flood, &f.program));
    f.groups = gi_groups_for(f.program, count);
    GI_TRY(make_list(&f, &f.levels));
    GI_TRY(make_list(&f, &f.costs));
    GI_TRY(GI_LAUNCH(work, f.program, "load_relief", f.groups, GI_ARRAY(image), GI_INT(type),
                     GI_ARRAY(params->marker), GI_ARRAY(params->mask ? params->mask->words : NULL),
                     GI_SCALAR(uint32_t, bits_of(params->height, type)), GI_INT(params->flooding),
                     GI_STRUCT(f.relief), GI_ARRAY(f.levels), GI_ARRAY(f.costs)));
    if (params->flooding == GI_FROM_PEAKS) {
        gi_discard(work, image);
        image = NULL;
    }
    GI_TRY(make_list(&f, &f.regions));
    GI_TRY(run_rounds(&f, false));

    if (params->flooding == GI_FROM_MARKERS) {
        GI_TRY(paint_basins(&f, params->marker, result));
    } else {
        layout.type = params->flooding == GI_FROM_PEAKS ? GPUIMG_U32 : type;
        gi_discard(work, f.costs);
        GI_TRY(gi_array(work, &layout, result));
        GI_TRY(GI_LAUNCH(work, f.program, "store_relief", f.groups, GI_ARRAY(f.levels),
                         GI_ARRAY(f.regions), GI_ARRAY(image), GI_INT(type),
                         GI_INT(params->flooding), GI_STRUCT(f.relief), GI_ARRAY(*result)));
    }
    gi_discard(work, f.levels);
    gi_discard(work, f.regions);
    return GPUIMG_OK;
}
