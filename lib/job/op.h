/* The methods that an operation implements, and the functions it may call. See CONTRIBUTING.md. */
#ifndef GI_JOB_OP_H
#define GI_JOB_OP_H

#include "base/record.h"
#include "device/work.h"
#include "expr/text.h"
#include "job/setting.h"

#include <gpuimg/job.h>

/* What prepare and run are given. */
typedef struct gi_run {
    gi_work *work;               /* arrays made in prepare last as long as `state` */
    const gi_setting *settings;  /* one for each option, in the descriptor's order */
    const gpuimg_layout *layout; /* of the input; NULL for a generator */
    size_t depth;                /* the slices that share that layout's height; 1 in an image */
    const gpuimg_value *input;   /* NULL for a generator, and in prepare */
    void *state;                 /* state_size bytes, zero before prepare */
    int variant;
    gpuimg_type preferred;  /* see gpuimg_job_prefer_type; 0 if there is none */
    double low, high;       /* see gpuimg_job_prefer_range; equal if there is none */
    bool shows_range;       /* set by an operation that has applied them */
    const char *part;       /* set by an operation, to name the images of an output with parts */
    bool is_blank;          /* set by an operation whose images stand in for missing ones */
    bool is_empty;          /* set by an operation whose true result is that there is nothing */
    bool prefers_mesh;      /* see gpuimg_job_prefer_mesh */
    bool needs_mesh;        /* since the format of the output holds nothing else */
    bool wants_scene;       /* that mesh is for viewing, and gets the atoms that a picture would */
    gpuimg_record *figures; /* for the report */
    void *history;          /* history_size bytes that last until gpuimg_job_rewind zeroes them */
    gpuimg_job *job;
    const void *parsed; /* what parse made */

    const gpuimg_warning_handler *warnings; /* for gi_warn */
    const gpuimg_input_info *info;          /* a change of its flags makes the job prepare anew */

    /* For an operation that tiles: see job/tiles.h. */
    const struct gi_tiling *tiling; /* NULL if the whole input is on the device */
    size_t left, top;               /* where `input` lies within the whole */

    /*
     * An operation on images that lists volumes among its `other_inputs` gets one as a tall image,
     * and each image of that size that it emits becomes a volume. A change here prepares anew.
     */
    const gpuimg_volume *volume; /* the geometry of the whole input; NULL for an image */
    double spacing[3];           /* the steps along x, y and z; 1 where that is unknown */
    double unit;                 /* of those, in metres; 0 if that is unknown */
    double aspect[3];            /* a voxel's sides in pixels along x, for scaling lengths */
    const gpuimg_volume *plane;  /* set by an operation: where its image of a volume lies */

    const gpuimg_layout *origin; /* of the pipeline's input, if `uses_origin` and it is another */
} gi_run;

/* Only `run` is required. */
struct gpuimg_methods {
    int variant; /* tells apart operations that share their functions */
    size_t state_size, history_size;
    /* Refuses settings that make no sense together. */
    gpuimg_status (*check)(const gi_setting *settings, gpuimg_error *error);
    /* Plans and compiles for one layout, once for all the inputs that have it. */
    gpuimg_status (*prepare)(gi_run *run);
    /* Fills in the halo, and adds to the memory, which holds the input's so far. Has no device. */
    void (*needs)(const gi_run *run, gpuimg_needs *needs);
    gpuimg_status (*run)(gi_run *run);
    bool (*takes_f64)(const gi_setting *settings);
    bool (*gives_frames)(const gi_setting *settings);
    /* Whether it needs the pipeline's input. `wanted` has a bit for each output. */
    bool (*uses_origin)(const gi_setting *settings, const void *parsed, uint32_t wanted);

    /* After check: reads the options' texts into parsed_size bytes that are zero. Has no device. */
    size_t parsed_size;
    gpuimg_status (*parse)(const gi_setting *settings, void *parsed, gi_excerpt *excerpt,
                           gpuimg_error *error);
    /* Frees what parse allocated, even if it failed or never ran. */
    void (*forget)(void *parsed);

    bool tiles; /* its run goes through gi_emit_local, and so takes images of any size */
    bool takes_u32;
    bool takes_data_band; /* it asks gi_ends_in_alpha itself; otherwise see job/bands.h */
    gpuimg_effect effect; /* 0 stands for GPUIMG_EFFECT_KEEPS_UNITS */
    gpuimg_effect (*effect_of)(const gi_setting *settings); /* in its place, if options decide */
};

/* Refuses counts and complex values, which are no pictures. `taker` begins the message. */
gpuimg_status gi_check_sample_type(const char *taker, gpuimg_type type, bool takes_f64,
                                   gpuimg_error *error);

/* Whether the input has 2 or 4 channels, and the last is alpha and no data band. */
bool gi_ends_in_alpha(const gi_run *run);

/* The first slice of the slab in hand. Under a tiling, `depth` is always that of a slab. */
size_t gi_front(const gi_run *run);

/* Whether the run's input is that of the pipeline, or there is no pipeline. */
bool gi_is_first_step(const gi_run *run);

/* Puts the part of the pipeline's input that the run covers on the device, if their sizes match. */
gpuimg_status gi_upload_origin(const gi_run *run, gpuimg_array **array);

/* Whether the caller asked for the output with this index. */
bool gi_wanted(const gi_run *run, size_t output);

/* Waits for the device, and hands a result to the sink. */
gpuimg_status gi_emit(gi_run *run, size_t output, gpuimg_value value);

static inline gpuimg_status gi_emit_image(gi_run *run, gpuimg_array *image)
{
    return gi_emit(run, 0, (gpuimg_value){.kind = GPUIMG_IMAGE, .image = image});
}

void gi_progress(const gi_run *run, double fraction);

#endif
