/* Ellipses, as the results give them. */
#ifndef GI_IRIS_ELLIPSE_H
#define GI_IRIS_ELLIPSE_H

#include "iris/oval.h"

/* As in kernels/iris/pictures.cl. */
typedef struct gi_ellipse {
    float x, y;
    float a, b;  /* the semi-axes, the longer first */
    float angle; /* of the longer, in radians from x towards y */
} gi_ellipse;

/* The oval that is nearest to an ellipse, and the reverse. */
gi_oval gi_oval_of(gi_ellipse ellipse);
gi_ellipse gi_ellipse_of(gi_oval oval);

#endif
