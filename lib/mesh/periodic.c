#include "mesh/periodic.h"

#include "parallel/partials.h"

extern const gi_source gi_cl_mesh_periodic;

/* As a fraction of the cell. Files round their coordinates. */
static const double face_tolerance = 1e-3;

gpuimg_status gi_has_closing_faces(gi_work *work, const gi_field *field, bool *has_them)
{
    gi_program *program = NULL;
    gpuimg_array *parts = NULL;
    GI_TRY(gi_field_program(work, field, &gi_cl_mesh_periodic, &program));
    const size_t groups = gi_groups_for(program, gpuimg_array_layout(field->samples)->height);
    GI_TRY(gi_list(work, GPUIMG_F32, 2 * groups, NULL, &parts));
    GI_TRY(GI_LAUNCH(work, program, "compare_faces", groups, GI_FIELD_ARGUMENTS(field),
                     GI_ARRAY(parts)));
    double differences[2];
    GI_TRY(gi_reduce_partials(work, parts, 2, GI_REDUCE_SUM, differences));
    *has_them = differences[0] < 0.01 * differences[1];
    return GPUIMG_OK;
}

gi_lattice gi_unit_cell(const gi_field *field, bool has_closing_faces)
{
    gi_lattice cell = field->lattice;
    for (int i = 0; i < 3; i++)
        cell.axes[i] = gi_scaled(cell.axes[i], field->grid.size[i] - has_closing_faces);
    return cell;
}

gpuimg_status gi_repeat_field(gi_work *work, bool has_closing_faces, const int counts[3],
                              gi_field *field)
{
    int32_t periods[4] = {0};
    size_t size[3];
    for (int i = 0; i < 3; i++) {
        periods[i] = field->grid.size[i] - has_closing_faces;
        size[i] = (size_t)periods[i] * counts[i] + 1;
    }
    gi_field whole;
    gi_program *program = NULL;
    GI_TRY(gi_field_like(work, field, size, "the repeated volume", &whole));
    GI_TRY(gi_field_program(work, field, &gi_cl_mesh_periodic, &program));
    GI_TRY(GI_LAUNCH(work, program, "repeat", gi_groups_for(program, gi_field_pieces(&whole, 1)),
                     GI_FIELD_ARGUMENTS(field), GI_STRUCT(periods), GI_ARRAY(whole.samples),
                     GI_STRUCT(whole.grid)));
    *field = whole;
    return GPUIMG_OK;
}

size_t gi_repeat_atoms(const gi_supercell *supercell, double scale, const gpuimg_atom *atoms,
                       size_t count, gpuimg_atom *images)
{
    gi_lattice cell = supercell->cell;
    gi_vector duals[3];
    gi_lattice_scale(&cell, 1 / scale);
    gi_lattice_duals(&cell, duals);
    size_t total = 0;
    for (const gpuimg_atom *atom = atoms; atom < atoms + count; atom++) {
        double fractions[3];
        size_t copies[3];
        for (int i = 0; i < 3; i++) {
            fractions[i] = gi_dot(duals[i], gi_minus(gi_vector_of(atom->position), cell.origin));
            fractions[i] -= floor(fractions[i] + face_tolerance);
            copies[i] = (size_t)supercell->counts[i] + (fractions[i] < face_tolerance);
        }
        const size_t number = copies[0] * copies[1] * copies[2];
        for (size_t n = 0; images && n < number; n++) {
            const size_t row = n / copies[0];
            const size_t layer = row / copies[1];
            const gi_vector shift = {(double)(n % copies[0]), (double)(row % copies[1]),
                                     (double)layer};
            const gi_vector p =
                gi_moved(cell.origin, 1,
                         gi_combined(cell.axes, gi_moved(shift, 1, gi_vector_of(fractions))));
            images[total + n] = (gpuimg_atom){atom->element, {p.x, p.y, p.z}};
        }
        total += number;
    }
    return total;
}
