/*
 * Complex expressions are computed in floats, or in doubles if the host sets DOUBLES. One text
 * serves both: BY_PRECISION chooses what differs, such as the number of terms in a series.
 */

#if DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define BY_PRECISION(in_floats, in_doubles) in_doubles
#else
#define BY_PRECISION(in_floats, in_doubles) in_floats
#endif

#define SCALAR BY_PRECISION(float, double)
#define BITS BY_PRECISION(int, long)
typedef SCALAR scalar;
typedef PASTE(SCALAR, 4) scalar4;

#define FRACTION_BITS BY_PRECISION(23, 52)
#define BIAS BY_PRECISION(127, 1023)
#define LEAST_WHOLE BY_PRECISION(0x1p23f, 0x1p52) /* from which all numbers are whole */

/* For constants that a float would round. */
#define LITERAL(digits) BY_PRECISION(digits##f, digits)
#define RATIO(a, b) ((scalar)(a) / (scalar)(b))
#define MATH(name) BY_PRECISION(M_##name##_F, M_##name)
