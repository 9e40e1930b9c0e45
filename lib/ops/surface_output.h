/* The output of a command that makes a surface: the mesh itself, or rendered pictures of it. */
#ifndef GI_OPS_SURFACE_OUTPUT_H
#define GI_OPS_SURFACE_OUTPUT_H

#include "job/op.h"
#include "mesh/molecule.h"
#include "render/box_axes.h"
#include "render/colorbar.h"

/* These options stand together in such an operation's table. */
enum {
    GI_PICTURE_SIZE,
    GI_VIEW,
    GI_ZOOM,
    GI_BACKGROUND,
    GI_OPACITY,
    GI_VIEW_WIDTH,
    GI_VIEW_CENTRE,
    GI_ROLL,
    GI_NO_ATOMS,
    GI_TURN_FRAMES,
    GI_PICTURE_OPTION_COUNT,
};

// clang-format off
/* Those from GI_VIEW up to GI_NO_ATOMS, which suit any scene. */
#define GI_VIEWING_OPTIONS                                                                      \
    {"view", 0, GPUIMG_OPTION_NUMBERS, "AZ,EL", .min = -360, .max = 360,                        \
     .help = "look from AZ degrees round the z axis, counted from x, and EL above the xy plane"},\
    {"zoom", 0, GPUIMG_OPTION_NUMBER, "X", "1", .min = 0.01, .max = 100,                        \
     .help = "enlarge what would just fill the picture"},                                       \
    {"background", 0, GPUIMG_OPTION_TEXT, "COLOR", "white",                                     \
     .help = "a name, RRGGBB in hexadecimal, or transparent"},                                  \
    {"opacity", 0, GPUIMG_OPTION_NUMBER, "X", .min = 0, .max = 1,                               \
     .help = "of the surface; below 1, what is inside shows"},                                  \
    {"width", 0, GPUIMG_OPTION_NUMBER, "L", .min = 1e-30, .max = 1e30,                          \
     .help = "the length that the picture spans, to give several pictures one scale"},          \
    {"center", 0, GPUIMG_OPTION_NUMBERS, "X,Y,Z", .min = -1e30, .max = 1e30,                    \
     .help = "the point in the picture's middle"},                                              \
    {"roll", 0, GPUIMG_OPTION_NUMBER, "DEGREES", "0", .min = -360, .max = 360,                  \
     .help = "turn the scene anticlockwise in the picture"}

#define GI_PICTURE_OPTIONS                                                                      \
    {"size", 0, GPUIMG_OPTION_SIZE, "WxH", "1024x1024", .min = 1, .max = 1 << 15,               \
     .help = "of the picture"},                                                                 \
    GI_VIEWING_OPTIONS,                                                                         \
    {"no-atoms", 0, GPUIMG_OPTION_FLAG, .help = "leave the file's atoms and bonds out"},        \
    {"frames", 0, GPUIMG_OPTION_INTEGER, "N", "1", .min = 1, .max = 1e5,                        \
     .help = "the number of pictures, which together go once around"}

#define GI_PHASE_SCHEME_OPTION                                                                  \
    {"scheme", 0, GPUIMG_OPTION_CHOICE, "NAME", "perceptual", .choices = gi_scheme_names,       \
     .help = "how phases become colours"}

#define GI_SURFACE_OUTPUT                                                                       \
    {"picture", GPUIMG_IMAGE, .may_be_mesh = true, .help = "the surface, drawn or as a mesh"}
// clang-format on

/* Here and below, `drawing` points at the settings of GI_PICTURE_OPTIONS. */
gpuimg_status gi_check_picture_options(const gi_setting *drawing, gpuimg_error *error);

static inline bool gi_is_turntable(const gi_setting *drawing)
{
    return drawing[GI_TURN_FRAMES].number > 1;
}

uint64_t gi_picture_memory(const gi_run *run, const gi_setting *drawing);

typedef struct gi_surface_output {
    const gpuimg_mesh *mesh;
    gi_part *parts; /* with capacity for one more; `opacity` will scale theirs */
    size_t count;
    gi_molecule molecule;    /* may have no atoms */
    const gi_colorbar *bar;  /* to put beside pictures, on their background; or NULL */
    const gi_box_axes *axes; /* to draw over pictures; or NULL */
    bool hides_progress;     /* since the caller reports that of a longer run */
} gi_surface_output;

/* Adds a mesh's figures to the run's. */
gpuimg_status gi_note_mesh(gi_run *run, const gpuimg_mesh *mesh, gi_measures measures);

/* Gives output 0. */
gpuimg_status gi_emit_surface(gi_run *run, const gi_setting *drawing, gi_surface_output output);

#endif
