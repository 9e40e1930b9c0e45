#include "iris/confidence.h"

#include "base/size.h"

#include <math.h>
#include <stdio.h>

double gi_pupil_score(const gi_outline *pupil)
{
    const double contrast = (pupil->outer - pupil->inner) / (fabs(pupil->outer) + 0.02);
    return pupil->support * sqrt(fmax(contrast, 0));
}

static double clamped(double value)
{
    return fmin(fmax(value, 0), 1);
}

/* A logistic regression. tests/bench/fit_iris.py fits the weights, and prints them in this order.
 */
double gi_eye_odds(const gi_work *work, const gi_pyramid *pyramid, const gi_outline *pupil,
                   const gi_outline *limbus)
{
    const double minimum =
        (pyramid->white - pyramid->black) / (pyramid->peak - pyramid->black) / 100;
    const double contrast = fmax(pupil->outer - pupil->inner, 0) + minimum;
    const double limbus_contrast = fmax(limbus->outer - limbus->inner, 0) + minimum;
    const gi_oval p = pupil->oval;
    const gi_oval q = limbus->oval;
    const struct {
        double weight, value;
    } cues[] = {
        {-18.42, 1},
        /* The pupil has a clean edge all round, and is as dark within as at that edge. */
        {4.35, pupil->tight},
        {8.97, pupil->rising},
        {-3.69, clamped((pupil->dark - pupil->inner) / contrast)},
        /* The limbus shows on both sides. */
        {2.00, log(limbus->support + 0.02)},
        {1.43, log(limbus->weaker + 0.05)},
        {18.43, fmin(limbus->support - 0.25, 0)},
        {6.89, limbus->rising},
        {6.49, limbus->seen},
        /* The iris has one grey, brighter than the pupil, all round and up to its rim. */
        {2.85, clamped((limbus->inner - pupil->inner) / contrast)},
        {-0.52, log(limbus->unevenness / contrast + 0.05)},
        {-4.94, clamped(fabs(limbus->grey - limbus->inner) / (contrast + limbus_contrast))},
        /* Chance makes circles that are off centre, close together, or small. */
        {-23.89, hypotf(p.x - q.x, p.y - q.y) / q.r},
        {-12.84, fmax(p.r / q.r - 0.65, 0)},
        {0.62, fmin(log(q.r / 50.0), 0)},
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
