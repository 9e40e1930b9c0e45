/*
 * A fast compressor comes close to a thorough one only when the filter and the search suit the
 * picture, so a few of each are first tried on a sample of its rows.
 */
#include "io/png/pack.h"

#include "base/size.h"

enum {
    SAMPLE_DIVISOR = 48, /* of the size of the image; the next two bound the result */
    SMALLEST_SAMPLE = 32 << 10,
    LARGEST_SAMPLE = GI_PNG_BAND_SIZE / 2,
    SAMPLE_SLICES = 8,
    SLICE_ROWS = 8,
    ENOUGH_EVIDENCE = 1536, /* compressed bytes */
    MAX_ROUNDS = 8,
};

static const gi_recipe recipes[] = {
    {GI_FILTER_PAETH, {GI_SEARCH_RUNS, 1}},    /* photographs, and the plateaus of morphology */
    {GI_FILTER_PAETH, {GI_SEARCH_REPEATS, 1}}, /* patterns */
    {GI_FILTER_UP, {GI_SEARCH_RUNS, 1}},       /* smooth colour */
    {GI_FILTER_UP, {GI_SEARCH_REPEATS, 1}},    /* large shapes */
    {GI_FILTER_NONE, {GI_SEARCH_RUNS, 1}},     /* ragged masks */
    {GI_FILTER_NONE, {GI_SEARCH_REPEATS, 1}},  /* text, and few distinct values */
    {GI_FILTER_SUB, {GI_SEARCH_REPEATS, 1}},   /* rows that have little in common */
};

static const gi_method thorough = {GI_SEARCH_THOROUGH, 1};

/* Slices of rows, spread evenly over the image. */
struct sample {
    size_t slices, slice_rows, spacing;
};

static struct sample plan_sample(const gi_packer *packer)
{
    const size_t height = packer->image->layout.height;
    const size_t fraction = height * packer->row_size / SAMPLE_DIVISOR;
    const size_t wanted = gi_min(gi_max(fraction, SMALLEST_SAMPLE), LARGEST_SAMPLE);
    const size_t rows = gi_min(gi_divide_up(wanted, packer->row_size), packer->band_rows);
    /* Thin slices would hide what rows have in common. */
    const size_t slices = gi_min(gi_divide_up(rows, SLICE_ROWS), SAMPLE_SLICES);
    return (struct sample){slices, rows / slices, height / slices};
}

/* Returns the bytes put in the packer's buffer. Each round takes other rows. */
static size_t filter_sample(const gi_packer *packer, gi_filter filter, size_t round)
{
    static const size_t eighths[MAX_ROUNDS] = {4, 2, 6, 1, 5, 3, 7, 0};
    const struct sample sample = plan_sample(packer);
    const size_t shift = (sample.spacing - sample.slice_rows) * eighths[round] / 8;
    size_t size = 0;
    for (size_t slice = 0; slice < sample.slices; slice++)
        size = gi_packer_filter(packer, filter, slice * sample.spacing + shift, sample.slice_rows,
                                size);
    return size;
}

static size_t cost_of(const gi_packer *packer, gi_recipe recipe, size_t rounds)
{
    size_t cost = 0;
    for (size_t round = 0; round < rounds; round++)
        cost += gi_packer_deflate(packer, recipe.method,
                                  filter_sample(packer, recipe.filter, round), true);
    return cost;
}

struct trial {
    size_t rounds;
    size_t size; /* of all that was sampled */
    size_t costs[GI_COUNT(recipes)];
    size_t best;
};

static void try_recipes(const gi_packer *packer, struct trial *trial)
{
    size_t size = 0;
    for (size_t i = 0; i < GI_COUNT(recipes); i++) {
        if (i == 0 || recipes[i].filter != recipes[i - 1].filter)
            size = filter_sample(packer, recipes[i].filter, trial->rounds);
        trial->costs[i] += gi_packer_deflate(packer, recipes[i].method, size, true);
        if (i == 0 || trial->costs[i] < trial->costs[trial->best])
            trial->best = i;
    }
    trial->size += size;
    trial->rounds++;
}

/* Only a picture rich in repeats, such as a drawing or a map of labels, can repay a long search. */
static bool repays_thorough_search(const gi_packer *packer, const struct trial *trial)
{
    const size_t quick = trial->costs[trial->best];
    bool has_repeats = false;
    for (size_t i = 0; i < GI_COUNT(recipes); i++)
        has_repeats |=
            recipes[i].method.search == GI_SEARCH_REPEATS && trial->costs[i] < quick + quick / 4;
    if (!has_repeats || quick > trial->size / 6)
        return false;
    const gi_recipe recipe = {recipes[trial->best].filter, thorough};
    const size_t cost = cost_of(packer, recipe, trial->rounds);
    return quick > cost + cost / 6;
}

static gi_filter best_filter(const gi_packer *packer, gi_method method, size_t rounds)
{
    gi_filter best = GI_FILTER_NONE;
    size_t minimum = SIZE_MAX;
    for (gi_filter filter = GI_FILTER_NONE; filter <= GI_FILTER_BY_ROW; filter++) {
        const size_t cost = cost_of(packer, (gi_recipe){filter, method}, rounds);
        best = cost < minimum ? filter : best;
        minimum = gi_min(cost, minimum);
    }
    return best;
}

/* A higher level keeps the recipes of the first two: on noisy pictures, long searches lose. */
gi_png_plan gi_png_choose_plan(const gi_packer *packer, unsigned level)
{
    const struct sample sample = plan_sample(packer);
    const size_t max_rounds = gi_min(sample.spacing / sample.slice_rows, MAX_ROUNDS);
    struct trial trial = {0};
    /* A sample of a nearly flat picture says little, but costs little too, so more are taken. */
    while (trial.rounds < max_rounds && trial.costs[trial.best] < ENOUGH_EVIDENCE)
        try_recipes(packer, &trial);
    gi_png_plan plan = {{recipes[trial.best]}, gi_min(gi_max(level, 1), 3), GI_PNG_BAND_SIZE};
    if (repays_thorough_search(packer, &trial))
        plan.recipes[0].method = thorough;
    if (level < 2)
        return plan;
    const gi_method runs = {GI_SEARCH_RUNS, level};
    plan.recipes[1] = (gi_recipe){best_filter(packer, runs, trial.rounds), runs};
    if (level < 3)
        return plan;
    const gi_recipe last = plan.recipes[2] =
        (gi_recipe){best_filter(packer, thorough, trial.rounds), {GI_SEARCH_THOROUGH, level}};

    /* Where the long search clearly wins, libdeflate makes it over the whole picture. */
    const size_t cost = cost_of(packer, last, trial.rounds);
    const size_t other = gi_min(cost_of(packer, plan.recipes[0], trial.rounds),
                                cost_of(packer, plan.recipes[1], trial.rounds));
    return GI_HAVE_LIBDEFLATE && cost + cost / 32 < other
               ? (gi_png_plan){{last}, 1, GI_PNG_LARGE_BAND_SIZE}
               : plan;
}
