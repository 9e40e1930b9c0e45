#include "iris/confidence.h"

#include "base/size.h"

#include <math.h>
#include <stdio.h>

enum {
    MAX_CUES = 32,
};

double gi_probability(double odds)
{
    return 1 / (1 + exp(-odds));
}

/* tests/bench/fit_iris.py reads these lines. */
static void log_cues(const gi_work *work, const char *what, const double *outline, size_t numbers,
                     const double *cues, size_t count)
{
    if (!gi_has_log(work->device))
        return;
    char text[2 * MAX_CUES * 12] = "";
    size_t length = 0;
    for (size_t i = 0; i < numbers + count && length < sizeof text; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%s %.3f",
                                   i == numbers ? ", cues" : "",
                                   i < numbers ? outline[i] : cues[i - numbers]);
    gi_log(work->device, "%s%s", what, text);
}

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
    double values[GI_COUNT(cues)];
    for (size_t i = 0; i < GI_COUNT(cues); i++)
        odds += cues[i].weight * (values[i] = cues[i].value);
    log_cues(work, "circles", (double[]){p.x, p.y, p.r, q.x, q.y, q.r}, 6, values, GI_COUNT(cues));
    return odds;
}

/*
 * Two logistic regressions on the same cues, whose weights `fit_iris.py pupil` prints. Each cue
 * grows as the ellipse looks more like a pupil, and no weight but the first may be negative: that
 * keeps the fit from learning the accidents of drawn eyes.
 */
gi_pupil_odds gi_rim_odds(const gi_work *work, const gi_pyramid *pyramid, const gi_rim *rim)
{
    const gi_ellipse e = rim->ellipse;
    const double radius = sqrt((double)e.a * e.b);
    const double side = sqrt((double)pyramid->region.width * (double)pyramid->region.height);
    const double contrast = rim->contrast + 0.005;
    /* In a bright pupil it is a glint that goes furthest, and that is no sign of an iris. */
    const double core = pyramid->is_inverted ? 0.05 : (rim->inner - rim->darkest) / contrast;
    const struct {
        double found, exact, value;
    } cues[] = {
        {-10.05, -4.78, 1},
        /* The edge is clean, and goes all round. */
        {0.00, 0.00, rim->support},
        {1.58, 4.81, rim->visible},
        {0.52, 1.59, -rim->gap},
        {11.63, 15.33, -fmin(rim->leak, 0.15)},
        {7.96, 2.13, rim->seen},
        {0.68, 2.55, -log(rim->scatter + 0.008) - 4},
        {1.47, 1.04, -log(1.01 - rim->alignment) - 4},
        /* It stands out, from the noise and from what surrounds it. */
        {0.22, 0.00, log(fmin(contrast, 0.15) / 0.15)},
        {0.00, 0.00, log(fmin(contrast / rim->noise, 8) / 8)},
        {0.80, 4.13, rim->rising},
        {3.16, 0.00, rim->isolation},
        {0.00, 0.00, -log(fmin(rim->patchiness / contrast, 1) + 0.1)},
        /* The interior is even, among the darkest parts, and holds no darker pupil. */
        {0.93, 0.24, -log(fmin(rim->unevenness / contrast, 1) + 0.1)},
        {9.09, 0.00, pyramid->is_inverted ? -0.1 : -clamped(rim->inner)},
        {2.65, 0.00, -clamped(core - 0.1)},
        /* Chance makes ellipses that are flat or small. */
        {3.39, 6.03, e.b / e.a - 1},
        {15.72, 1.71, fmin(e.b / e.a - 0.65, 0)},
        {0.70, 0.36, fmin(log(radius / 8), 0)},
        {1.50, 0.00, fmin(log(radius / side / 0.06), 0)},
    };

    gi_pupil_odds odds = {0};
    double values[GI_COUNT(cues)];
    for (size_t i = 0; i < GI_COUNT(cues); i++) {
        values[i] = cues[i].value;
        odds.found += cues[i].found * cues[i].value;
        odds.exact += cues[i].exact * cues[i].value;
    }
    log_cues(work, "ellipse", (double[]){e.x, e.y, e.a, e.b}, 4, values, GI_COUNT(cues));
    return isnan(odds.found) ? (gi_pupil_odds){-INFINITY, -INFINITY} : odds;
}
