/*
 * Hough voting: adding up evidence along curves. Evidence has a row for each step along a curve,
 * and a curve is a shift for each row. It is tried at `spans` consecutive places: a multiple of 8.
 */
#include "device/prelude.cl"
#include "iris/grid.cl"

typedef struct {
    int sheets, rows, stride; /* the evidence: several sheets, one below the other */
    int curves, spans;
    float balance;         /* the fraction of a score that is the weaker half's alone */
    float unseen_evidence; /* evidence that is NaN counts as this fraction of the mean */
} vote_params;

typedef struct {
    floats sum, unseen;
} tally;

INLINE void count(tally *t, float weight, floats evidence)
{
    t->sum += weight * (evidence == evidence ? evidence : 0);
    t->unseen += evidence == evidence ? 0 : (floats)weight;
}

/* The weights of each half of the rows add up to 1. Scores are listed by sheet, curve and place. */
KERNEL vote(global const float *evidence, vote_params b, global const uint *shifts,
            global const float *weights, global const float *priors, global float *scores)
{
    EACH_PLACE (place, line, b.spans, b.sheets * b.curves, WIDTH) {
        const int curve = line % b.curves;
        global const float *sheet = evidence + line / b.curves * b.rows * b.stride + place;
        global const uint *shift = shifts + curve * b.rows;
        tally first = {0, 0};
        tally second = {0, 0};
        for (int i = 0, k = b.rows / 2; k < b.rows; i++, k++) {
            count(&first, weights[i], LOAD(float, sheet + i * b.stride + shift[i]));
            count(&second, weights[k], LOAD(float, sheet + k * b.stride + shift[k]));
        }
        const floats unseen = first.unseen + second.unseen;
        const floats mean = (first.sum + second.sum) / (2 - unseen * b.unseen_evidence);
        const floats weaker = smaller(first.sum + first.unseen * b.unseen_evidence * mean,
                                      second.sum + second.unseen * b.unseen_evidence * mean);
        const floats score = b.balance * weaker + (1 - b.balance) * mean;
        STORE(float, scores + line * b.spans + place, score * priors[curve]);
    }
}
