#include "ops/formula.h"

#include "expr/parse.h"
#include "expr/token.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gpuimg_status gi_check_new_name(const gi_dialect *dialect, const char *option, const char *name,
                                gpuimg_error *error)
{
    const gi_token token = gi_token_at(name, 0);
    if (token.kind != GI_TOKEN_WORD || token.word != name || name[token.end] ||
        token.length >= GI_EXPR_NAME_SIZE || strchr(name, '.'))
        return GI_FAIL(
            error, GPUIMG_ERROR_USAGE,
            "%s cannot give the name '%s'; use a letter, then up to %d letters and digits", option,
            name, GI_EXPR_NAME_SIZE - 2);
    bool is_taken = false;
    for (const gi_variable *v = dialect->variables; v && v->name; v++)
        is_taken |= strcmp(v->name, name) == 0;
    for (const char *const *other = dialect->parameters; other && *other; other++)
        is_taken |= strcmp(*other, name) == 0;
    if (is_taken)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "%s cannot give the name '%s', which has a meaning already; choose another",
                       option, name);
    return GPUIMG_OK;
}

static gpuimg_status add_parameter(gi_formula *formula, const gi_text *text, bool is_swept)
{
    const gi_pattern pattern = {is_swept ? ":" : "", 0, is_swept ? "t=0:2pi" : "t=0.5",
                                formula->dialect.is_complex};
    const gi_token name = gi_token_at(text->characters, 0);
    const gi_token equals = gi_token_at(text->characters, name.end);
    if (name.kind != GI_TOKEN_WORD || equals.kind != GI_TOKEN_EQUALS) {
        gi_text_fault(text, name.kind == GI_TOKEN_WORD ? equals.at : name.at, "write it like %s",
                      pattern.example);
        return GPUIMG_ERROR_USAGE;
    }
    if (formula->parameter_count == GI_MAX_PARAMETERS)
        return GI_FAIL(text->error, GPUIMG_ERROR_USAGE, "there are more than %d parameters",
                       GI_MAX_PARAMETERS);

    char spelled[2 * GI_EXPR_NAME_SIZE];
    gi_scalar ends[2];
    size_t count = 0;
    snprintf(spelled, sizeof spelled, "%.*s", (int)name.length, name.word);
    GI_TRY(gi_check_new_name(&formula->dialect, text->role, spelled, text->error));
    GI_TRY(gi_parse_constants(text, equals.end, &pattern, ends, &count));

    struct gi_parameter *parameter = &formula->parameters[formula->parameter_count];
    *parameter = (struct gi_parameter){.first = ends[0], .last = ends[count - 1], is_swept};
    memcpy(parameter->name, spelled, name.length);
    formula->names[formula->parameter_count++] = parameter->name;
    return GPUIMG_OK;
}

void gi_formula_values(const gi_formula *formula, size_t frame, double maxval,
                       gi_scalar values[GI_MAX_PARAMETERS + 1])
{
    values[formula->parameter_count] = maxval;
    const long double steps = formula->steps;
    for (size_t i = 0; i < formula->parameter_count; i++) {
        const struct gi_parameter *p = &formula->parameters[i];
        values[i] = p->is_swept && frame > 0
                        ? (p->first * (steps - frame) + p->last * frame) / steps
                        : p->first;
    }
}

static bool uses_parameter(const gi_formula *formula, size_t index)
{
    for (const gi_expr *expr = formula->expressions; expr < formula->expressions + formula->count;
         expr++)
        for (const gi_node *node = expr->nodes; node < expr->nodes + expr->count; node++)
            if (node->kind == GI_NODE_PARAMETER && node->index == index)
                return true;
    return false;
}

static gpuimg_status add_expression(gi_formula *formula, const gi_text *text)
{
    gi_expr *expr = &formula->expressions[formula->count++];
    GI_TRY(gi_expr_parse(text, &formula->dialect, expr));
    const size_t frames = gi_expr_has_movable_limits(expr) ? formula->frames : 1;
    for (size_t frame = 0; frame < frames; frame++) {
        gi_scalar values[GI_MAX_PARAMETERS + 1];
        gi_formula_values(formula, frame, NAN, values);
        GI_TRY(gi_expr_check(expr, values, text));
    }
    return GPUIMG_OK;
}

static gpuimg_status parse_parameters(gi_formula *formula, const gi_setting *sweeping,
                                      gi_excerpt *excerpt, gpuimg_error *error)
{
    formula->dialect.parameters = formula->names;
    formula->frames = sweeping[GI_SWEEP].given ? (size_t)sweeping[GI_FRAMES].number : 1;
    if (sweeping[GI_FRAMES].given && !sweeping[GI_SWEEP].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`frames` needs a `sweep` to move through");
    if (sweeping[GI_LOOP].given && !sweeping[GI_SWEEP].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`loop` needs a `sweep` to close");
    formula->steps = formula->frames - !sweeping[GI_LOOP].given;
    FOR_EACH_GIVEN (set, &sweeping[GI_SET])
        GI_TRY(add_parameter(formula, &(gi_text){set->text, "`set`", excerpt, error}, false));
    FOR_EACH_GIVEN (sweep, &sweeping[GI_SWEEP])
        GI_TRY(add_parameter(formula, &(gi_text){sweep->text, "`sweep`", excerpt, error}, true));
    if (formula->has_maxval)
        formula->names[formula->parameter_count] = "maxval";
    return GPUIMG_OK;
}

gpuimg_status gi_formula_parse(gi_formula *formula, const gi_setting *expressions,
                               const gi_setting *sweeping, gi_excerpt *excerpt, gpuimg_error *error)
{
    GI_TRY(parse_parameters(formula, sweeping, excerpt, error));
    if (!expressions->given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "there is no expression");
    formula->expressions = calloc(gi_times_given(expressions), sizeof *formula->expressions);
    if (!formula->expressions)
        return GI_NO_MEMORY(error);
    FOR_EACH_GIVEN (expression, expressions) {
        char role[48] = "the expression";
        if (expressions->next)
            snprintf(role, sizeof role, "expression %zu", formula->count + 1);
        GI_TRY(add_expression(formula, &(gi_text){expression->text, role, excerpt, error}));
    }
    return formula->takes_idle_sweeps ? GPUIMG_OK : gi_formula_check_sweeps(formula, 0, error);
}

gpuimg_status gi_formula_check_sweeps(const gi_formula *formula, uint64_t used, gpuimg_error *error)
{
    for (size_t i = 0; i < formula->parameter_count; i++)
        if (formula->parameters[i].is_swept && !(used >> i & 1) && !uses_parameter(formula, i))
            return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                           "`sweep` moves '%s', which no expression uses", formula->names[i]);
    return GPUIMG_OK;
}

void gi_formula_free(gi_formula *formula)
{
    while (formula->count > 0)
        gi_expr_free(&formula->expressions[--formula->count]);
    free(formula->expressions);
    formula->expressions = NULL;
}

/* The swept values in order: a list of numbers, or of pairs in a complex dialect. */
static gpuimg_status note_sweep(const gi_formula *formula, const gi_scalar *values, gi_run *run)
{
    size_t first = 0;
    while (first < formula->parameter_count && !formula->parameters[first].is_swept)
        first++;
    if (first == formula->parameter_count)
        return GPUIMG_OK;
    const bool is_complex = formula->dialect.is_complex;
    double *list = NULL;
    GI_TRY(gi_record_list(run->figures, "sweep", formula->parameter_count - first,
                          is_complex ? 2 : 1, &list, run->work->error));
    for (size_t i = first; i < formula->parameter_count; i++) {
        *list++ = (double)creall(values[i]);
        if (is_complex)
            *list++ = (double)cimagl(values[i]);
    }
    return GPUIMG_OK;
}

static void report_progress(void *user, double fraction)
{
    const gi_frame *frame = user;
    gi_progress(frame->run, ((double)frame->number + fraction) / (double)frame->count);
}

gpuimg_status gi_formula_run(const gi_formula *formula, const gi_setting *expressions, gi_run *run,
                             gpuimg_status (*draw)(gi_frame *frame))
{
    const double maxval = formula->has_maxval ? gpuimg_full_scale(run->layout) : NAN;
    gi_scalar values[GI_MAX_PARAMETERS + 1];
    gi_frame frame = {run, formula->expressions, {values}, 0, formula->count * formula->frames};
    FOR_EACH_GIVEN (expression, expressions) {
        GI_TRY(gi_record_text(run->figures, "expression", expression->text, run->work->error));
        for (size_t i = 0; i < formula->frames; i++, frame.number++) {
            gi_formula_values(formula, i, maxval, values);
            GI_TRY(note_sweep(formula, values, run));
            GI_TRY(draw(&frame));
            report_progress(&frame, 1);
        }
        frame.expr++;
    }
    return GPUIMG_OK;
}

gi_evaluation gi_frame_evaluation(gi_frame *frame)
{
    return (gi_evaluation){frame->expr, frame->expr->root, &frame->values,
                           .progress = report_progress, .user = frame};
}
