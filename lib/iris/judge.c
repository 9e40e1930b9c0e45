#include "iris/judge.h"

#include "base/size.h"

#include <math.h>
#include <stdio.h>

double gi_pupil_merit(const gi_outline *pupil)
{
    const double contrast = (pupil->outer - pupil->inner) / (fabs(pupil->outer) + 0.02);
    return pupil->support * sqrt(fmax(contrast, 0));
}

static double share(double value)
{
    return fmin(fmax(value, 0), 1);
}

/* A logistic regression. tests/bench/fit_iris.py fits the weights, and prints them in this order.
 */
double gi_eye_odds(const gi_work *work, const gi_pyramid *pyramid, const gi_outline *pupil,
                   const gi_outline *limbus)
{
    const double least = (pyramid->white - pyramid->black) / (pyramid->peak - pyramid->black) / 100;
    const double contrast = fmax(pupil->outer - pupil->inner, 0) + least;
    const double limbus_contrast = fmax(limbus->outer - limbus->inner, 0) + least;
    const gi_oval p = pupil->oval;
    const gi_oval q = limbus->oval;
    const struct {
        double weight, value;
    } cues[] = {
        {-17.73, 1},
        /* The pupil has a clean edge all round, and is as dark within as at that edge. */
        {5.03, pupil->tight},
        {9.59, pupil->rising},
        {-3.44, share((pupil->dark - pupil->inner) / contrast)},
        /* The limbus shows on both sides. */
        {3.59, log(limbus->support + 0.02)},
        {1.47, log(limbus->weaker + 0.05)},
        {6.28, limbus->rising},
        {6.55, limbus->seen},
        /* The iris has one grey, brighter than the pupil, all round and up to its rim. */
        {3.16, share((limbus->inner - pupil->inner) / contrast)},
        {-0.73, log(limbus->unevenness / contrast + 0.05)},
        {-5.19, share(fabs(limbus->grey - limbus->inner) / (contrast + limbus_contrast))},
        /* Chance makes circles that are off centre, close together, or small. */
        {-23.40, hypotf(p.x - q.x, p.y - q.y) / q.r},
        {-12.20, fmax(p.r / q.r - 0.65, 0)},
        {0.83, fmin(log(q.r / 50.0), 0)},
    };

    double odds = 0;
    char text[GI_COUNT(cues) * 8];
    for (size_t i = 0; i < GI_COUNT(cues); i++) {
        odds += cues[i].weight * cues[i].value;
        snprintf(text + 7 * i, 8, "%7.3f", cues[i].value);
    }
    gi_log(work->device, "pupil %.1f %.1f %.1f, iris %.1f %.1f %.1f: log odds %.1f from%s", p.x,
           p.y, p.r, q.x, q.y, q.r, odds, text);
    return odds;
}
