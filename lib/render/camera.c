#include "render/camera.h"

#include "parallel/partials.h"

extern const gi_source gi_cl_render_bin;

enum {
    /* Between two of so many azimuths, nothing can stick out by as much as 1%. */
    AZIMUTHS = 24,
};

static const double filled_fraction = 0.92;

/* In pixels. Floats place nothing more distant to within one. */
static const double max_distance = 1 << 24;

/* Right, up, and towards the viewer. */
static void directions_of(const gi_camera *camera, gi_vector directions[3])
{
    const double a = camera->azimuth * M_PI / 180;
    const double e = camera->elevation * M_PI / 180;
    const double r = camera->roll * M_PI / 180;
    const gi_vector level = gi_combined(camera->axes, (gi_vector){-sin(a), cos(a), 0});
    directions[2] =
        gi_combined(camera->axes, (gi_vector){cos(e) * cos(a), cos(e) * sin(a), sin(e)});
    directions[0] = gi_moved(gi_scaled(level, cos(r)), sin(r), gi_cross(level, directions[2]));
    directions[1] = gi_cross(directions[2], directions[0]);
}

gi_kernel_camera gi_camera_for_kernel(const gi_camera *camera)
{
    const double s = camera->scale;
    const gi_vector shift = {(double)camera->width / 2 - s * camera->anchor.x,
                             (double)camera->height / 2 + s * camera->anchor.y,
                             1 - s * camera->anchor.z};
    gi_vector d[3];
    directions_of(camera, d);
    return (gi_kernel_camera){
        gi_float4_of(camera->target, 0),
        {gi_float4_of(d[0], 0), gi_float4_of(d[1], 0), gi_float4_of(d[2], 0)},
        gi_float4_of((gi_vector){s, -s, s}, 0),
        gi_float4_of(shift, 0),
    };
}

/* A bounding box: the minima along the camera's three directions, then the negated maxima. */
typedef struct box {
    double ends[6];
} box;

static const box nothing = {{INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY}};

static gi_vector middle_of(const box *b)
{
    return gi_scaled(gi_minus(gi_vector_of(b->ends), gi_vector_of(b->ends + 3)), 0.5);
}

static gpuimg_status widen(gi_work *work, const gi_scene *scene, const gi_camera *camera, box *b)
{
    const gi_kernel_camera c = gi_camera_for_kernel(camera);
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_render_bin, &program, "%s", ""));
    for (size_t i = 0; i < scene->count; i++) {
        const gpuimg_mesh *mesh = scene->parts[i].mesh;
        const size_t count = gi_mesh_size(mesh).vertices;
        if (count == 0 || (i > 0 && mesh == scene->parts[i - 1].mesh))
            continue;
        const size_t groups = gi_groups_for(program, count);
        gpuimg_array *parts = NULL;
        GI_TRY(gi_list(work, GPUIMG_F32, 6 * groups, NULL, &parts));
        GI_TRY(GI_LAUNCH(work, program, "bound", groups, GI_ARRAY(mesh->positions), GI_LONG(count),
                         GI_STRUCT(c), GI_ARRAY(parts)));
        box own;
        GI_TRY(gi_reduce_partials(work, parts, 6, GI_REDUCE_MIN, own.ends));
        for (int k = 0; k < 6; k++)
            b->ends[k] = fmin(b->ends[k], own.ends[k]);
    }
    return GPUIMG_OK;
}

gpuimg_status gi_camera_frame(gi_work *work, const gi_scene *scene, const gi_framing *framing,
                              gi_camera *camera)
{
    gi_camera level = {{camera->axes[0], camera->axes[1], camera->axes[2]}};
    box b = nothing;
    GI_TRY(widen(work, scene, &level, &b));
    if (isinf(b.ends[0]))
        return GPUIMG_OK;
    gi_vector directions[3];
    directions_of(&level, directions);
    camera->target = framing->has_centre ? framing->centre : gi_combined(directions, middle_of(&b));

    b = nothing;
    for (int i = 0; i < (framing->turns ? AZIMUTHS : 1); i++) {
        gi_camera turned = *camera;
        turned.azimuth += 360.0 * i / AZIMUTHS;
        GI_TRY(widen(work, scene, &turned, &b));
    }
    for (int k = 0; k < 2 && framing->has_centre; k++)
        b.ends[k] = b.ends[k + 3] = fmin(b.ends[k], b.ends[k + 3]);
    const double fitting = fmax((-b.ends[3] - b.ends[0]) / (double)camera->width,
                                (-b.ends[4] - b.ends[1]) / (double)camera->height) /
                           filled_fraction;
    const double pixel = framing->width > 0 ? framing->width / (double)camera->width : fitting;
    camera->scale = pixel > 0 ? framing->zoom / pixel : 1;
    camera->anchor = middle_of(&b);
    camera->anchor.z -= 0.51 * (-b.ends[5] - b.ends[2]);
    for (int k = 0; k < 6; k++)
        if (fabs(b.ends[k]) * camera->scale > max_distance &&
            (framing->width > 0 || framing->has_centre))
            return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                           "the scene reaches too far beyond the picture to be drawn; give a "
                           "larger `width`, or a nearer `center`");
    return GPUIMG_OK;
}

/* Without the last digits, which the way through sines and back would disturb. */
static double degrees_of(double sine, double cosine)
{
    return rint(atan2(sine, cosine) * 180 / M_PI * 1e9) / 1e9 + 0.0;
}

gi_pose gi_camera_pose(const gi_camera *camera)
{
    gi_vector d[3];
    directions_of(camera, d);

    /* Straight above or below, the azimuth does the work of the roll. */
    const double across = hypot(d[2].x, d[2].y);
    const gi_vector level = across > 1e-9 ? gi_unit((gi_vector){-d[2].y, d[2].x, 0}) : d[0];
    return (gi_pose){
        .azimuth = degrees_of(-level.x, level.y),
        .elevation = degrees_of(d[2].z, across),
        .roll = degrees_of(gi_dot(level, d[1]), gi_dot(level, d[0])),
        .width = camera->scale > 0 ? (double)camera->width / camera->scale : NAN,
        .centre =
            gi_moved(gi_moved(camera->target, camera->anchor.x, d[0]), camera->anchor.y, d[1]),
    };
}
