#include "reference/moments.h"

#include "support/images.h"

#include <math.h>
#include <string.h>

/* The mean of (sample - centre)^power over a window. */
static double moment(const gpuimg_image *image, size_t i, size_t y, size_t radius, double centre,
                     int power)
{
    const size_t channels = image->layout.channels;
    const size_t x = i / channels;
    double sum = 0;
    double count = 0;
    for (size_t v = y > radius ? y - radius : 0; v <= y + radius && v < image->layout.height; v++) {
        for (size_t u = x > radius ? x - radius : 0; u <= x + radius && u < image->layout.width;
             u++) {
            const double difference = image_get(image, u * channels + i % channels, v) - centre;
            double term = 1;
            for (int k = 0; k < power; k++)
                term *= difference;
            sum += term;
            count++;
        }
    }
    return sum / count;
}

double reference_statistic(const gpuimg_image *image, size_t i, size_t y, size_t radius,
                           const char *statistic)
{
    const double mean = moment(image, i, y, radius, 0, 1);
    if (strcmp(statistic, "mean") == 0)
        return mean;
    if (strcmp(statistic, "moment4") == 0)
        return moment(image, i, y, radius, mean, 4);
    const double variance = moment(image, i, y, radius, mean, 2);
    if (strcmp(statistic, "variance") == 0)
        return variance;
    if (strcmp(statistic, "skewness") == 0)
        return moment(image, i, y, radius, mean, 3) / pow(variance, 1.5);
    const double kurtosis = moment(image, i, y, radius, mean, 4) / (variance * variance);
    return strcmp(statistic, "excess") == 0 ? kurtosis - 3 : kurtosis;
}
