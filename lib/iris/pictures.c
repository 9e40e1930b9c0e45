#include "iris/pictures.h"

#include "base/image.h"

extern const gi_source gi_cl_iris_pictures;

/* As in the kernel. */
typedef struct kernel_scene {
    int64_t stride, picture_stride;
    int32_t width, height;
    int32_t columns, rows;
    int32_t region[4];
    float scale;
    gi_eye eye;
} kernel_scene;

static gpuimg_layout layout_of(const gi_scene *scene, gi_picture which)
{
    gpuimg_layout layout = *gpuimg_array_layout(scene->image);
    if (which == GI_SHEET || which == GI_SHEET_MASK) {
        layout.width = scene->sheet_width;
        layout.height = scene->sheet_height;
    }
    if (which == GI_SHEET)
        return layout;
    return (gpuimg_layout){layout.width, layout.height, which == GI_OVERLAY ? 3 : 1, GPUIMG_U8};
}

static gi_oval moved(gi_oval oval, gi_region region)
{
    oval.x += (float)region.left;
    oval.y += (float)region.top;
    return oval;
}

/* Deeper images seldom use their full scale, so there the brightest part shows as white. */
static double white_of(const gi_scene *scene)
{
    const gpuimg_layout *layout = gpuimg_array_layout(scene->image);
    const double peak = scene->pyramid->is_inverted ? -scene->pyramid->black : scene->pyramid->peak;
    return layout->type == GPUIMG_U8 || peak <= 0 ? gpuimg_full_scale(layout) : peak;
}

/* Makes the picture, and what its kernel needs. */
static gpuimg_status begin_picture(gi_work *work, const gi_scene *scene, gi_picture which,
                                   kernel_scene *s, gi_program **program, gpuimg_array **picture)
{
    const gpuimg_layout *in = gpuimg_array_layout(scene->image);
    const gpuimg_layout out = layout_of(scene, which);
    const gi_region region = scene->pyramid->region;
    const gi_eye *eye = &scene->usable->eye;
    *s = (kernel_scene){
        .stride = (int64_t)gi_layout_pitch(in),
        .picture_stride = (int64_t)gi_layout_pitch(&out),
        .width = (int32_t)in->width,
        .height = (int32_t)in->height,
        .columns = (int32_t)out.width,
        .rows = (int32_t)out.height,
        .region = {(int32_t)region.left, (int32_t)region.top, (int32_t)region.width,
                   (int32_t)region.height},
        .scale = (float)(1 / white_of(scene)),
        .eye = *eye,
    };
    s->eye.pupil = moved(eye->pupil, region);
    s->eye.limbus = moved(eye->limbus, region);
    GI_TRY(gi_program_get(work, &gi_cl_iris_pictures, program,
                          "#define SAMPLE %s\n#define CHANNELS %u", gi_kernel_type(in->type),
                          in->channels));
    return gi_array(work, &out, picture);
}

static size_t groups_for(const gi_program *program, const kernel_scene *s)
{
    return gi_groups_for(program, (size_t)s->columns * (size_t)s->rows);
}

gpuimg_status gi_draw_eye(gi_work *work, const gi_scene *scene, gi_picture which,
                          gpuimg_array **picture)
{
    static const char *const kernels[] = {
        [GI_MASK_PICTURE] = "draw_mask",
        [GI_OVERLAY] = "draw_overlay",
        [GI_SHEET] = "unwrap",
        [GI_SHEET_MASK] = "unwrap_mask",
    };
    kernel_scene s;
    gi_program *program = NULL;
    GI_TRY(begin_picture(work, scene, which, &s, &program, picture));
    return GI_LAUNCH(work, program, kernels[which], groups_for(program, &s), GI_ARRAY(scene->image),
                     GI_STRUCT(s), GI_ARRAY(scene->usable->clear), GI_ARRAY(*picture));
}

gpuimg_status gi_draw_pupil(gi_work *work, const gpuimg_array *image, const gi_pyramid *pyramid,
                            const gi_pupil *pupil, gpuimg_array **picture)
{
    static const gi_usable no_iris;
    const gi_scene scene = {image, pyramid, &no_iris};
    gi_ellipse ellipse = pupil->state == GI_PUPIL_NONE ? (gi_ellipse){0} : pupil->ellipse;
    ellipse.x += (float)pyramid->region.left;
    ellipse.y += (float)pyramid->region.top;
    kernel_scene s;
    gi_program *program = NULL;
    GI_TRY(begin_picture(work, &scene, GI_OVERLAY, &s, &program, picture));
    return GI_LAUNCH(work, program, "draw_pupil", groups_for(program, &s), GI_ARRAY(image),
                     GI_STRUCT(s), GI_STRUCT(ellipse), GI_INT(pupil->state == GI_PUPIL_OPEN),
                     GI_ARRAY(*picture));
}
