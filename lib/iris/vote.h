/* Hough voting, which adds up edge evidence along a family of curves: see kernels/iris/vote.cl. */
#ifndef GI_IRIS_VOTE_H
#define GI_IRIS_VOTE_H

#include "device/work.h"

/* Evidence that lies outside the image is taken to be this fraction of the mean along the curve. */
#define GI_UNSEEN_EVIDENCE 0.7

typedef struct gi_curves {
    size_t count, rows;
    size_t spans;          /* the places at which each is tried */
    double balance;        /* the fraction of a score that is the weaker half's alone */
    gpuimg_array *shifts;  /* GPUIMG_U32: for each curve and row */
    gpuimg_array *weights; /* GPUIMG_F32: for each row */
    gpuimg_array *priors;  /* GPUIMG_F32: a factor for each curve */
} gi_curves;

/* Gives the place of a curve in a row at its first span, and sets the curve's prior. */
typedef double gi_shift_function(const void *user, size_t curve, size_t row, double *prior);

/* Makes the shifts and the priors of `curves`, which last as long as the work. */
gpuimg_status gi_plan_curves(gi_work *work, gi_shift_function *shift, const void *user,
                             gi_curves *curves);

/* `evidence` holds whole sheets of rows. `scores` gets a list, by sheet, curve and place. */
gpuimg_status gi_vote(gi_work *work, const gi_curves *curves, const gpuimg_array *evidence,
                      gpuimg_array **scores);

#endif
