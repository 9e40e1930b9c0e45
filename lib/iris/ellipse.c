#include "iris/ellipse.h"

#include <math.h>

/*
 * With s = (a - b) / (a + b), an ellipse lies (a + b) / 2 times 1 - 3s^2/4 + s cos 2t from its
 * centre, but for terms in cos 4t and in s^3.
 */
gi_oval gi_oval_of(gi_ellipse e)
{
    const float slant = (e.a - e.b) / (e.a + e.b);
    return (gi_oval){e.x, e.y, (e.a + e.b) / 2 * (1 - 0.75F * slant * slant),
                     slant * cosf(2 * e.angle), slant * sinf(2 * e.angle)};
}

gi_ellipse gi_ellipse_of(gi_oval oval)
{
    const float slant = hypotf(oval.wide, oval.skew);
    const float mean = oval.r / (1 - 0.75F * slant * slant);
    return (gi_ellipse){oval.x, oval.y, mean * (1 + slant), mean * (1 - slant),
                        atan2f(oval.skew, oval.wide) / 2};
}
