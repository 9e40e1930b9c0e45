#include "view/screen.h"

#include "util/quote.h"
#include "view/keys.h"
#include "view/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Terminals that know this mode show what lies between the two at once. */
#define BEGIN_UPDATE "\033[?2026h"
#define END_UPDATE "\033[?2026l"

/* A filter's result has the contrast of its input, so that before and after can be compared. */
static struct contrast contrast_of(const struct viewer *viewer)
{
    const gpuimg_content *input = gpuimg_data_content(viewer->source.host);
    const gpuimg_content *result = gpuimg_data_content(viewer->frame.result);
    const bool is_filtered = viewer->frame.shows_input &&
                             result->effect <= GPUIMG_EFFECT_KEEPS_UNITS &&
                             result->image.layout.type == input->image.layout.type;
    return viewer->shows_before || is_filtered
               ? contrast_for(input, NULL)
               : contrast_for(result, request_last(viewer->request));
}

static char *help_text(void)
{
    struct builder builder;
    FILE *lines = builder_begin(&builder);
    for (int i = 0; keys_help[i] && i + STATUS_ROWS < terminal_info().rows; i++)
        fprintf(lines, "%s\r\n", keys_help[i]);
    return builder_end(&builder);
}

void screen_draw_picture(struct viewer *viewer)
{
    if (!viewer->picture.pixels)
        viewer->picture =
            picture_of(viewer_content(viewer), viewer_slice(viewer), contrast_of(viewer));
    char *text = viewer->shows_help ? help_text()
                                    : graphics_encode(&viewer->picture, viewer_viewport(viewer),
                                                      viewer->area, viewer->is_draft);
    terminal_write(viewer->needs_clearing ? BEGIN_UPDATE "\033[H\033[2J" : BEGIN_UPDATE "\033[H");
    graphics_erase();
    terminal_write(text);
    terminal_write(END_UPDATE);
    free(text);
    viewer->needs_clearing = false;
}

/* The first control to print, so that the chosen one lies within the line. */
static const struct control *first_visible(const struct controls *controls, size_t columns)
{
    const struct control *first = controls->chosen;
    size_t used = 0;
    for (size_t i = (size_t)(first - controls->items) + 1; i-- > 0;) {
        const struct control *control = &controls->items[i];
        if (!control->is_listed)
            continue;
        char *label = control_label(control);
        used += strlen(label) + 2;
        if (control == controls->chosen || control->segment != first->segment)
            used += strlen(control->segment->command->name) + 2;
        free(label);
        if (used > columns)
            break;
        first = control;
    }
    return first;
}

static void print_controls(FILE *line, const struct controls *controls, size_t columns)
{
    const struct segment *segment = NULL;
    size_t used = 0;
    for (const struct control *control = first_visible(controls, columns);
         control < controls->items + controls->count; control++) {
        if (!control->is_listed)
            continue;
        const bool is_first = control->segment != segment;
        segment = control->segment;
        char *label = control_label(control);
        used += strlen(label) + (is_first ? strlen(segment->command->name) + 2 : 0);
        if (used <= columns || control == controls->chosen) {
            if (is_first)
                fprintf(line, "\033[1m%s\033[0m: ", segment->command->name);
            fputs(control == controls->chosen ? "\033[7m" : "", line);
            print_plain(line, label);
            fputs("\033[0m  ", line);
        }
        used += 2;
        free(label);
    }
}

static void print_function_value(FILE *line, const struct viewer *viewer, struct point at)
{
    const gpuimg_image *values = &gpuimg_data_content(viewer->frame.values)->image;
    const double *ends = viewer->frame.pose.domain;
    const double step = (ends[1] - ends[0]) / (double)values->layout.width;
    const double x = ends[0] + (floor(at.x) + 0.5) * step;
    const double y =
        ends[3] - (floor(at.y) + 0.5) * (ends[3] - ends[2]) / (double)values->layout.height;
    const float *value =
        (const float *)((const char *)values->data + (size_t)at.y * values->stride) +
        2 * (size_t)at.x;
    const int digits = (int)fmax(ceil(log10(fmax(fabs(x), fabs(y)) / step)) + 1, 4);
    fprintf(line, "z = %.*g%+.*gi  f(z) = %.5g%+.5gi  ", digits, x, digits, y, value[0], value[1]);
}

static bool lies_in(struct point point, const gpuimg_data *data)
{
    const gpuimg_layout *layout = &gpuimg_data_content(data)->image.layout;
    return point.x >= 0 && point.y >= 0 && point.x < (double)layout->width &&
           point.y < (double)layout->height;
}

static void print_pointer(FILE *line, const struct viewer *viewer)
{
    const struct point at = viewer_picture_point(viewer, viewer->pointer);
    if (viewer->frame.pose.has_domain && lies_in(at, viewer->frame.values))
        print_function_value(line, viewer, at);
    if (viewer->scene ||
        !lies_in(at, viewer->shows_before ? viewer->source.host : viewer->frame.result))
        return;
    const gpuimg_image *image = &viewer_content(viewer)->image;
    const size_t row = viewer_slice(viewer) * image->layout.height + (size_t)at.y;
    fprintf(line, "%zu,%zu:", (size_t)at.x, (size_t)at.y);
    for (unsigned c = 0; c < image->layout.channels; c++)
        fprintf(line, image->layout.type == GPUIMG_F32 ? " %.6g" : " %.10g",
                sample_at(image, (size_t)at.x, row, c));
    fputs("  ", line);
}

static void print_place(FILE *line, const struct viewer *viewer)
{
    const struct source_place *place = &viewer->source.place;
    const struct plan *plan = viewer->source.plan;
    if (viewer->shows_before)
        fputs("before  ", line);
    if (viewer_content(viewer)->depth > 1)
        fprintf(line, "slice %zu of %zu  ", viewer_slice(viewer), viewer_content(viewer)->depth);
    else if (plan->gives_frames)
        fprintf(line, "frame %zu  ", viewer->frame.number);
    if (place->page > 0)
        fprintf(line, "page %zu  ", place->page);
    if (place->page < plan->read_params.orbital_count)
        fprintf(line, "orbital %zu  ", plan->read_params.orbitals[place->page]);
    else if (place->orbital || place->dataset)
        fprintf(line, "%s %zu  ", place->orbital ? "orbital" : "data set",
                place->orbital + place->dataset);
    if (viewer->frame.pose.has_camera)
        fprintf(line, "view %.0f,%.0f  ", viewer->pose.view[0], viewer->pose.view[1]);
    else if (!viewer->scene)
        fprintf(line, "%.0f%%  ", 100 * viewer_viewport(viewer).scale);
    if (viewer->has_pointer)
        print_pointer(line, viewer);
    if (plan->inputs[place->input].path)
        print_plain(line, plan->inputs[place->input].path);
}

void screen_draw_status(const struct viewer *viewer, const char *activity)
{
    const struct terminal_info info = terminal_info();
    struct builder builder;
    FILE *lines = builder_begin(&builder);
    fprintf(lines, "\033[%d;1H\033[0m\033[K", info.rows > 1 ? info.rows - 1 : 1);
    if (viewer->controls.chosen)
        print_controls(lines, &viewer->controls, (size_t)info.columns);
    fprintf(lines, "\033[%d;1H\033[K", info.rows);
    if (viewer->typed) {
        fprintf(lines, "value: %s_", viewer->typed);
    } else {
        fprintf(lines, "%-9s  ", activity ? activity : viewer->is_draft ? "draft" : "? keys");
        if (viewer->message)
            print_plain(lines, viewer->message);
        else if (viewer->frame.result)
            print_place(lines, viewer);
    }
    char *text = builder_end(&builder);
    terminal_write(text);
    free(text);
}
