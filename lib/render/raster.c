/* kernels/render/buffers.cl describes the lists that pass from step to step. */
#include "render/raster.h"

#include "base/image.h"
#include "base/size.h"
#include "expr/launch.h"
#include "parallel/parallel.h"
#include "render/colour_names.h"

extern const gi_source gi_cl_render_bin, gi_cl_render_raster, gi_cl_render_composite;

enum {
    TILE = 16,
    TILES_AT_ONCE = 1 << 14,
    MAX_LAYERS = 16,
    PROBES = 32,
    WIDEST_VECTOR = 16,
};

/* The radius of ambient occlusion, as a fraction of the shorter side. */
static const double occlusion_fraction = 0.06;

/* These two as in the kernels. */
typedef struct canvas {
    int32_t width, height;
    int32_t tiles_across;
    int32_t layers;
} canvas;

typedef struct probe {
    int32_t offset;
    float distance;
} probe;

typedef struct renderer {
    gi_work work;
    canvas canvas;
    size_t tiles;
    gi_mesh_counts size;
    gpuimg_array *places, *attributes, *triangles;
    gpuimg_array *counts, *firsts, *bins;
    gpuimg_array *light, *height_map;
    size_t margin; /* of the height map, on every side */
} renderer;

static gpuimg_layout picture_layout(const gi_camera *camera, gi_background background,
                                    gpuimg_type type)
{
    return (gpuimg_layout){camera->width, camera->height, background.is_transparent ? 4 : 3, type};
}

static size_t margin_for(const gpuimg_layout *picture)
{
    return (size_t)(occlusion_fraction * (double)gi_min(picture->width, picture->height)) + 2;
}

static gpuimg_layout light_layout(const gpuimg_layout *picture)
{
    return (gpuimg_layout){picture->width, picture->height, 4, GPUIMG_F32};
}

static gpuimg_layout height_map_layout(const gpuimg_layout *picture)
{
    const size_t margins = 2 * margin_for(picture);
    return (gpuimg_layout){picture->width + margins + WIDEST_VECTOR, picture->height + margins, 1,
                           GPUIMG_F32};
}

uint64_t gi_render_memory(const gpuimg_layout *picture)
{
    const gpuimg_layout light = light_layout(picture);
    const gpuimg_layout height_map = height_map_layout(picture);
    return gi_layout_bytes(picture) + gi_layout_bytes(&light) + gi_layout_bytes(&height_map);
}

static gpuimg_status check_count(const renderer *s, uint64_t count)
{
    if (count < UINT32_MAX)
        return GPUIMG_OK;
    return GI_FAIL(s->work.error, GPUIMG_ERROR_INPUT,
                   "there are too many triangles to draw; write the mesh, or a smaller picture");
}

static gpuimg_status make_buffers(renderer *s, const gi_scene *scene, const gpuimg_layout *picture)
{
    const size_t across = gi_divide_up(picture->width, TILE);
    s->canvas = (canvas){(int32_t)picture->width, (int32_t)picture->height, (int32_t)across, 1};
    s->tiles = across * gi_divide_up(picture->height, TILE);
    s->margin = margin_for(picture);
    for (const gi_part *part = scene->parts; part < scene->parts + scene->count; part++) {
        s->size = gi_mesh_counts_sum(s->size, part->size);
        if (part->opacity < 1)
            s->canvas.layers = MAX_LAYERS;
    }
    GI_TRY(check_count(s, gi_max(s->size.vertices, s->size.triangles)));

    gi_work *work = &s->work;
    GI_TRY(gi_list(work, GPUIMG_F32, 4 * gi_max(s->size.vertices, 1), NULL, &s->places));
    GI_TRY(gi_list(work, GPUIMG_U32, 4 * gi_max(s->size.vertices, 1), NULL, &s->attributes));
    GI_TRY(gi_list(work, GPUIMG_U32, 4 * gi_max(s->size.triangles, 1), NULL, &s->triangles));
    GI_TRY(gi_list(work, GPUIMG_U32, s->tiles + 1, NULL, &s->counts));
    return gi_zero(work, s->counts);
}

/* `at` is where in the buffers the part goes. */
static gpuimg_status add_part(renderer *s, gi_program *program, const gi_part *part,
                              gi_mesh_counts at, const gi_kernel_camera *camera)
{
    const gpuimg_mesh *mesh = part->mesh;
    const uint64_t vertex_offset = at.vertices - part->first.vertices;
    GI_TRY(GI_LAUNCH(&s->work, program, "project", gi_groups_for(program, part->size.vertices),
                     GI_ARRAY(mesh->positions), GI_ARRAY(mesh->normals), GI_ARRAY(mesh->colours),
                     GI_LONG(part->first.vertices), GI_LONG(part->size.vertices),
                     GI_LONG(vertex_offset), GI_FLOAT(part->opacity), GI_STRUCT(*camera),
                     GI_ARRAY(s->places), GI_ARRAY(s->attributes)));
    return GI_LAUNCH(&s->work, program, "count_bins", gi_groups_for(program, part->size.triangles),
                     GI_ARRAY(mesh->triangles), GI_LONG(part->first.triangles),
                     GI_LONG(part->size.triangles), GI_LONG(at.triangles - part->first.triangles),
                     GI_SCALAR(uint32_t, vertex_offset), GI_INT(part->is_flat), GI_ARRAY(s->places),
                     GI_STRUCT(s->canvas), GI_ARRAY(s->triangles), GI_ARRAY(s->counts));
}

static gpuimg_status fill_bins(renderer *s, const gi_scene *scene, const gi_camera *camera)
{
    gi_work *work = &s->work;
    const gi_kernel_camera c = gi_camera_for_kernel(camera);
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_render_bin, &program, "%s", ""));
    gi_mesh_counts at = {0};
    for (size_t i = 0; i < scene->count; i++) {
        GI_TRY(add_part(s, program, &scene->parts[i], at, &c));
        at = gi_mesh_counts_sum(at, scene->parts[i].size);
    }

    uint64_t entries = 0;
    GI_TRY(gi_scan(work, s->counts, &s->firsts, &entries));
    GI_TRY(check_count(s, entries));
    GI_TRY(gi_list(work, GPUIMG_U32, gi_max(entries, 1), NULL, &s->bins));
    return GI_LAUNCH(work, program, "fill_bins", gi_groups_for(program, s->size.triangles),
                     GI_ARRAY(s->triangles), GI_LONG(s->size.triangles), GI_ARRAY(s->places),
                     GI_STRUCT(s->canvas), GI_ARRAY(s->counts), GI_ARRAY(s->firsts),
                     GI_ARRAY(s->bins));
}

static size_t height_map_pitch(const renderer *s)
{
    return gi_layout_pitch(gpuimg_array_layout(s->height_map));
}

#define HEIGHT_MAP_ARGUMENTS(s)                                                 \
    GI_ARRAY((s)->height_map), GI_LONG((s)->margin *(height_map_pitch(s) + 1)), \
        GI_LONG(height_map_pitch(s))

static gpuimg_status draw_tiles(renderer *s, const gpuimg_layout *picture)
{
    gi_work *work = &s->work;
    const gpuimg_layout light = light_layout(picture);
    const gpuimg_layout height_map = height_map_layout(picture);
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_render_raster, &program, "%s", ""));
    GI_TRY(gi_array(work, &light, &s->light));
    GI_TRY(gi_array(work, &height_map, &s->height_map));
    GI_TRY(gi_zero(work, s->height_map));
    for (size_t first = 0; first < s->tiles; first += TILES_AT_ONCE)
        GI_TRY(GI_LAUNCH(work, program, "draw", gi_min(s->tiles - first, TILES_AT_ONCE),
                         GI_ARRAY(s->places), GI_ARRAY(s->attributes), GI_ARRAY(s->triangles),
                         GI_ARRAY(s->firsts), GI_ARRAY(s->bins), GI_STRUCT(s->canvas),
                         GI_INT(first), GI_ARRAY(s->light), GI_LONG(gi_layout_pitch(&light) / 4),
                         HEIGHT_MAP_ARGUMENTS(s)));
    return GPUIMG_OK;
}

/* A spiral of half the golden angle, so that with their opposites they spread evenly. */
static gpuimg_status place_probes(renderer *s, gpuimg_array **list)
{
    probe probes[PROBES];
    for (int k = 0; k < PROBES; k++) {
        const double radius = 1 + (double)(s->margin - 1) * (k + 1) / PROBES;
        const double x = rint(radius * cos(k * M_PI * (3 - sqrt(5)) / 2));
        const double y = rint(radius * sin(k * M_PI * (3 - sqrt(5)) / 2));
        probes[k] = (probe){(int32_t)(y * (double)height_map_pitch(s) + x), (float)hypot(x, y)};
    }
    return gi_list(&s->work, GPUIMG_U8, sizeof probes, probes, list);
}

static gpuimg_status composite(renderer *s, gi_background background, gpuimg_array *picture)
{
    const gpuimg_layout *layout = gpuimg_array_layout(picture);
    const gi_form forms[] = {gi_form_of(gpuimg_array_layout(s->light)), gi_form_of(layout)};
    const gi_vector light = {gi_srgb_to_linear(background.colour >> 16),
                             gi_srgb_to_linear(background.colour >> 8),
                             gi_srgb_to_linear(background.colour)};
    const gi_float4 clear_colour = gi_float4_of(light, !background.is_transparent);
    gi_program *program = NULL;
    gpuimg_array *probes = NULL;
    GI_TRY(gi_program_get(&s->work, &gi_cl_render_composite, &program,
                          "#define TYPE %d\n#define CHANNELS %u", layout->type, layout->channels));
    GI_TRY(place_probes(s, &probes));
    return GI_LAUNCH(&s->work, program, "composite",
                     gi_groups_for(program, layout->height * gi_divide_up(layout->width, 4)),
                     GI_ARRAY(s->light), GI_STRUCT(forms[0]), HEIGHT_MAP_ARGUMENTS(s),
                     GI_ARRAY(probes), GI_STRUCT(clear_colour), GI_ARRAY(picture),
                     GI_STRUCT(forms[1]), GI_INT(layout->width), GI_INT(layout->height));
}

static gpuimg_status render(renderer *s, const gi_scene *scene, const gi_camera *camera,
                            gi_background background, gpuimg_array *picture)
{
    GI_TRY(make_buffers(s, scene, gpuimg_array_layout(picture)));
    GI_TRY(fill_bins(s, scene, camera));
    GI_TRY(draw_tiles(s, gpuimg_array_layout(picture)));
    return composite(s, background, picture);
}

gpuimg_status gi_render(gi_work *work, const gi_scene *scene, const gi_camera *camera,
                        gi_background background, gpuimg_type type, gpuimg_array **picture)
{
    const gpuimg_layout layout = picture_layout(camera, background, type);
    GI_TRY(gi_array(work, &layout, picture));
    renderer s = {{work->device, work->error}};
    return gi_work_end(&s.work, render(&s, scene, camera, background, *picture));
}
