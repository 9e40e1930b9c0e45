/* Quantiles of a few values on the host. */
#ifndef GI_IRIS_QUANTILE_H
#define GI_IRIS_QUANTILE_H

/* Overwrites the values, and ignores those that are NaN. Gives NaN if all are. */
float gi_quantile(float *values, int count, float fraction);

#endif
