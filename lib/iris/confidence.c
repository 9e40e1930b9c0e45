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

static double clamped(double value)
{
    return fmin(fmax(value, 0), 1);
}

/* A ratio of two measures, as a logarithm within limits; 0 if either is unknown. */
static double log_ratio(double above, double below, double lowest, double highest)
{
    return isnan(above + below) ? 0 : log(fmin(fmax(above / below, lowest), highest));
}

/*
 * A logistic regression, whose weights `fit_iris.py iris-segment` prints. Each cue grows as the
 * outlines look more like an eye, and no weight but the first may be negative: that keeps the fit
 * from learning the accidents of drawn eyes.
 */
double gi_eye_odds(const gi_work *work, const gi_pyramid *pyramid, const gi_rim *pupil,
                   gi_pupil_odds pupil_odds, gi_roll roll, const gi_outline *limbus)
{
    /* The pupil's greys are brought to the limbus's scale. */
    const double white = (pyramid->white - pyramid->black) / (pyramid->peak - pyramid->black);
    const double minimum = white / 100;
    const double dark = pupil->inner * white;
    const double contrast = pupil->contrast * white + minimum;
    const double limbus_contrast = fmax(limbus->outer - limbus->inner, 0) + minimum;
    const gi_oval p = gi_oval_of(pupil->ellipse);
    const gi_oval q = limbus->oval;
    const double ratio = p.r / q.r;
    const double slant = hypotf(p.wide, p.skew);
    const struct {
        double weight, value;
    } cues[] = {
        {-8.80, 1},
        /* The pupil is one, and has the right size. */
        {0.45, fmin(pupil_odds.found, 0)},
        {0.62, fmin(pupil_odds.exact, 3)},
        /* The limbus shows. */
        {1.49, log(limbus->support + 0.02)},
        {1.05, fmin(limbus->support - 0.25, 0)},
        {3.37, limbus->rising},
        {3.56, limbus->tight},
        {2.62, -log(limbus->scatter + 0.01) - 3.5},
        {4.03, limbus->seen},
        {1.75, log_ratio(limbus_contrast / white, 0.1, 0.1, 1)},
        {0.70, fmin(fmax(limbus->prominence / limbus_contrast, -0.3), 0.3)},
        /* The iris has one grey, brighter than the pupil, up to its rim. */
        {1.14, clamped((limbus->inner - dark) / contrast)},
        {1.57, -clamped(fabs(limbus->grey - limbus->inner) / (contrast + limbus_contrast))},
        {3.67, fmin(clamped((limbus->darkest - dark) / contrast), 0.5)},
        /* An iris darkens towards its rim, while the corners of a rodent's eye brighten. */
        {8.67, -clamped((limbus->inner - limbus->grey) / (contrast + limbus_contrast))},
        /* The white is no rougher than the iris, while fur is. */
        {1.88,
         -log_ratio(limbus->roughness + minimum / 4, limbus->inner_roughness + minimum / 4, 1, 5)},
        /* There are lids, which lie as the image says. Most eyes are upright. */
        {2.69, roll.coherence},
        {3.20, roll.coherence * (cosf(2 * (limbus->roll - roll.angle)) - 1)},
        {0.44, limbus->roll == 0 ? 0 : -1},
        /* Chance makes circles that are off centre, close together, or far apart. */
        {23.03, -fmax(hypotf(p.x - q.x, p.y - q.y) / q.r - 0.05 - 0.4 * slant, 0)},
        {25.60, -fmax(ratio - 0.65, 0)},
        {3.36, fmin(log(ratio / 0.22), 0)},
    };

    double odds = 0;
    double values[GI_COUNT(cues)];
    for (size_t i = 0; i < GI_COUNT(cues); i++)
        odds += cues[i].weight * (values[i] = cues[i].value);
    log_cues(work, "circles", (double[]){p.x, p.y, p.r, q.x, q.y, q.r}, 6, values, GI_COUNT(cues));
    return isnan(odds) ? -INFINITY : odds;
}

/* Two more such regressions, on the same cues, whose weights `fit_iris.py pupil` prints. */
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
        {-12.62, -5.85, 1},
        /* The edge is clean, and goes all round. */
        {0.00, 0.72, rim->support},
        {1.58, 3.06, rim->visible},
        {0.30, 0.96, -rim->gap},
        {10.47, 10.52, -fmin(rim->leak, 0.15)},
        {10.55, 1.54, rim->seen},
        /* A pupil that fills the frame may well touch its border. */
        {8.22, 0.00, (1 - rim->seen) * clamped((radius / side - 0.25) / 0.15)},
        {1.17, 2.06, -log(rim->scatter + 0.008) - 4},
        {1.51, 1.35, -log(1.01 - rim->alignment) - 4},
        /* It stands out, from what surrounds it. */
        {0.41, 0.00, log(fmin(contrast, 0.15) / 0.15)},
        {1.64, 5.80, rim->rising},
        {1.44, 0.00, rim->isolation},
        /* The interior is even, among the darkest parts, and holds no darker pupil. */
        {1.16, 0.45, -log(fmin(rim->unevenness / contrast, 1) + 0.1)},
        {5.35, 0.00, pyramid->is_inverted ? -0.1 : -clamped(rim->inner)},
        {3.48, 0.00, -clamped(core - 0.1)},
        /* Chance makes ellipses that are flat or small. */
        {3.80, 4.38, e.b / e.a - 1},
        {8.38, 0.53, fmin(e.b / e.a - 0.65, 0)},
        {0.71, 0.00, log_ratio(radius / side, 0.06, 0.35, 1)},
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
