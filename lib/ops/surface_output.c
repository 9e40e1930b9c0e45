#include "ops/surface_output.h"

#include "render/colour_names.h"
#include "render/raster.h"

#include <string.h>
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
    const gi_setting *centre = &drawing[GI_VIEW_CENTRE];
    if (centre->given && (centre->count != 3 || centre->is_percent))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`center` takes three coordinates, such as 0,0,1.5");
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
                        drawing[GI_PICTURE_SIZE].height,
                        drawing[GI_ROLL].number};
    if (drawing[GI_VIEW].given) {
        camera.azimuth = drawing[GI_VIEW].numbers[0];
        camera.elevation = drawing[GI_VIEW].numbers[1];
    } else if (gi_principal_axes(molecule, camera.axes)) {
        camera.azimuth = 20;
        camera.elevation = 42;
    }
    return camera;
}

static gpuimg_status note_list(gi_run *run, const char *name, const double *numbers, size_t count)
{
    double *list = NULL;
    GI_TRY(gi_record_list(run->figures, name, count, 1, &list, run->work->error));
    memcpy(list, numbers, count * sizeof *list);
    return GPUIMG_OK;
}

/* Frames the scene, and reports the values of the options that would do the same. */
static gpuimg_status aim(gi_run *run, const gi_setting *drawing, const gi_scene *scene,
                         gi_camera *camera)
{
    const gi_setting *centre = &drawing[GI_VIEW_CENTRE];
    const gi_framing framing = {gi_is_turntable(drawing), drawing[GI_ZOOM].number,
                                drawing[GI_VIEW_WIDTH].number, centre->given,
                                centre->given ? gi_vector_of(centre->numbers) : (gi_vector){0}};
    GI_TRY(gi_camera_frame(run->work, scene, &framing, camera));
    const gi_pose pose = gi_camera_pose(camera);
    GI_TRY(note_list(run, "view", (double[]){pose.azimuth, pose.elevation}, 2));
    GI_TRY(gi_record_number(run->figures, "roll", pose.roll, run->work->error));
    GI_TRY(gi_record_number(run->figures, "view_width", pose.width, run->work->error));
    return note_list(run, "center", (double[]){pose.centre.x, pose.centre.y, pose.centre.z}, 3);
}

static gpuimg_status draw_frames(gi_run *run, const gi_setting *drawing, const gi_scene *scene,
                                 gi_camera camera, const gi_surface_output *e)
{
    gi_background background;
    read_backdrop(drawing, &background);
    const uint32_t paper = background.is_transparent ? GI_PAPER_WHITE : background.colour;
    GI_TRY(aim(run, drawing, scene, &camera));
    const double start = camera.azimuth;
    const double frames = drawing[GI_TURN_FRAMES].number;
    for (int frame = 0; frame < frames; frame++) {
        gpuimg_array *picture = NULL;
        camera.azimuth = start + 360 * frame / frames;
        GI_TRY(gi_render(run->work, scene, &camera, background, picture_type(run), &picture));
        if (e->axes)
            GI_TRY(gi_box_axes_draw(run->work, e->axes, &camera, paper, &picture));
        if (e->bar) {
            gi_colorbar own = *e->bar;
            own.background = paper;
            GI_TRY(gi_colorbar_append(run->work, &own, &picture));
        }
        GI_TRY(gi_emit_image(run, picture));
        gi_discard(run->work, picture);
        if (!e->hides_progress)
            gi_progress(run, (frame + 1) / frames);
    }
    return GPUIMG_OK;
}

static gpuimg_status draw(gi_run *run, const gi_setting *drawing, gi_surface_output e)
{
    gpuimg_mesh model = {0};
    bool is_hidden = false;
    const gi_camera camera = camera_for(drawing, &e.molecule);
    if (drawing[GI_NO_ATOMS].given)
        e.molecule.count = 0;
    GI_TRY(gi_molecule_add_model(run->work, &e.molecule, &model));
    GI_TRY(gi_molecule_hides(run->work, &e.molecule, e.mesh, &is_hidden));
    const double usual = gi_has_atoms(&e.molecule) && !is_hidden ? opacity_around_atoms : 1;
    for (size_t i = 0; i < e.count; i++)
        e.parts[i].opacity *= drawing[GI_OPACITY].given ? drawing[GI_OPACITY].number : usual;
    e.parts[e.count] = (gi_part){&model, .size = gi_mesh_size(&model),
                                 .opacity = is_hidden ? opacity_around_surface : 1};
    return draw_frames(run, drawing, &(gi_scene){e.parts, e.count + 1}, camera, &e);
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
    gpuimg_mesh mesh = *output.mesh;
    if (drawing[GI_NO_ATOMS].given)
        output.molecule.count = 0;
    if (run->wants_scene && mesh.triangles)
        GI_TRY(gi_molecule_add_model(run->work, &output.molecule, &mesh));
    return gi_emit(run, 0, (gpuimg_value){.kind = GPUIMG_MESH, .mesh = &mesh});
}
