#include "ops/surface_output.h"

#include "render/colour_names.h"
#include "render/raster.h"

#include <strings.h>

/* Enough to show the atoms within a surface, and no more. */
static const double opacity_around_atoms = 0.72;

/* Of atoms that would hide all of the surface, as they do a core orbital. */
static const double opacity_around_surface = 0.2;

static bool read_backdrop(const gi_setting *drawing, gi_background *background)
{
    const char *text = drawing[GI_BACKGROUND].text;
    *background = (gi_background){
        .is_transparent = strcasecmp(text, "transparent") == 0 || strcasecmp(text, "none") == 0,
    };
    const char *end = gi_read_colour(text, &background->colour);
    return background->is_transparent || (end && !*end);
}

gpuimg_status gi_check_picture_options(const gi_setting *drawing, gpuimg_error *error)
{
    if (drawing[GI_VIEW].given && (drawing[GI_VIEW].count != 2 || drawing[GI_VIEW].is_percent))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`view` takes an azimuth and an elevation in degrees, such as 30,20");
    if (!read_backdrop(drawing, &(gi_background){0}))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`background` takes a colour such as white or 203040, or transparent, "
                       "not '%s'",
                       drawing[GI_BACKGROUND].text);
    return GPUIMG_OK;
}

static gpuimg_type picture_type(const gi_run *run)
{
    if (run->preferred <= GPUIMG_U8)
        return GPUIMG_U8;
    return run->preferred == GPUIMG_U16 ? GPUIMG_U16 : GPUIMG_F32;
}

uint64_t gi_picture_memory(const gi_run *run, const gi_setting *drawing)
{
    const gi_setting *size = &drawing[GI_PICTURE_SIZE];
    const gpuimg_layout picture = {size->width, size->height, 4, picture_type(run)};
    return run->prefers_mesh ? 0 : gi_render_memory(&picture);
}

/* Unless the user has chosen, a molecule is laid flat and seen from a little higher. */
static gi_camera camera_for(const gi_setting *drawing, const gi_molecule *molecule)
{
    gi_camera camera = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                        30,
                        20,
                        drawing[GI_PICTURE_SIZE].width,
                        drawing[GI_PICTURE_SIZE].height};
    if (drawing[GI_VIEW].given) {
        camera.azimuth = drawing[GI_VIEW].numbers[0];
        camera.elevation = drawing[GI_VIEW].numbers[1];
    } else if (gi_principal_axes(molecule, camera.axes)) {
        camera.azimuth = 20;
        camera.elevation = 42;
    }
    return camera;
}

static gpuimg_status draw_frames(gi_run *run, const gi_setting *drawing, const gi_scene *scene,
                                 gi_camera camera)
{
    gi_background background;
    read_backdrop(drawing, &background);
    GI_TRY(gi_camera_frame(run->work, scene, gi_is_turntable(drawing), drawing[GI_ZOOM].number,
                           &camera));
    const double start = camera.azimuth;
    const double frames = drawing[GI_TURN_FRAMES].number;
    for (int frame = 0; frame < frames; frame++) {
        gpuimg_array *picture = NULL;
        camera.azimuth = start + 360 * frame / frames;
        GI_TRY(gi_render(run->work, scene, &camera, background, picture_type(run), &picture));
        GI_TRY(gi_emit_image(run, picture));
        gi_discard(run->work, picture);
        gi_progress(run, (frame + 1) / frames);
    }
    return GPUIMG_OK;
}

static gpuimg_status draw(gi_run *run, const gi_setting *drawing, gi_surface_output e)
{
    gpuimg_mesh model = {0};
    bool is_hidden = false;
    if (!drawing[GI_NO_ATOMS].given) {
        GI_TRY(gi_molecule_model(run->work, &e.molecule, &model));
        GI_TRY(gi_molecule_hides(run->work, &e.molecule, e.mesh, &is_hidden));
    }
    const double usual = model.triangles && !is_hidden ? opacity_around_atoms : 1;
    for (size_t i = 0; i < e.count; i++)
        e.parts[i].opacity *= drawing[GI_OPACITY].given ? drawing[GI_OPACITY].number : usual;
    e.parts[e.count] = (gi_part){&model, .size = gi_mesh_size(&model),
                                 .opacity = is_hidden ? opacity_around_surface : 1};
    return draw_frames(run, drawing, &(gi_scene){e.parts, e.count + 1},
                       camera_for(drawing, &e.molecule));
}

gpuimg_status gi_note_mesh(gi_run *run, const gpuimg_mesh *mesh, gi_measures measures)
{
    gpuimg_error *error = run->work->error;
    GI_TRY(gi_record_number(run->figures, "vertices", (double)gi_mesh_size(mesh).vertices, error));
    GI_TRY(
        gi_record_number(run->figures, "triangles", (double)gi_mesh_size(mesh).triangles, error));
    GI_TRY(gi_record_number(run->figures, "area", measures.area, error));
    return gi_record_number(run->figures, "volume", measures.volume, error);
}

gpuimg_status gi_emit_surface(gi_run *run, const gi_setting *drawing, gi_surface_output output)
{
    if (!run->prefers_mesh)
        return draw(run, drawing, output);
    if (gi_is_turntable(drawing))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_USAGE,
                       "`frames` turns a picture, not a mesh");
    return gi_emit(run, 0, (gpuimg_value){.kind = GPUIMG_MESH, .mesh = output.mesh});
}
