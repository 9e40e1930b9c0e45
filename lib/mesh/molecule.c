#include "mesh/molecule.h"

#include "base/size.h"
#include "mesh/elements.h"

#include <stdlib.h>
#include <string.h>

/* In ångströms. */
static const double largest_ball = 0.38;
static const double stick_radius = 0.085;
static const double bond_slack = 0.4;

/* As a fraction of the supercell's longest edge. */
static const double cell_line_radius = 0.003;

enum {
    MAX_BONDS = 12, /* that one atom begins, so that a wrong unit cannot bond all to all */
    CELL_COLOUR = 0x484848,
};

/* Goes through the model twice: first without lists, to count. */
typedef struct builder {
    const gi_molecule *molecule;
    gpuimg_atom *atoms; /* the real ones, in the order of x */
    size_t count;
    int sides; /* of a circle */
    gi_mesh_counts size;
    gi_mesh_lists lists;
} builder;

/* One circle of a body of revolution, and the sine of the angle by which its normals rise. */
typedef struct ring {
    double along, radius, rise;
} ring;

static void add_vertex(builder *b, gi_vector position, gi_vector normal, uint32_t colour)
{
    const size_t at = b->size.vertices++;
    if (!b->lists.positions)
        return;
    const gi_float4 p = gi_float4_of(gi_scaled(position, b->molecule->scale), 0);
    const gi_float4 n = gi_float4_of(normal, 0);
    const uint8_t bytes[] = {colour >> 16, colour >> 8 & 255, colour & 255};
    memcpy(b->lists.positions[at], &p, 3 * sizeof(float));
    memcpy(b->lists.normals[at], &n, 3 * sizeof(float));
    memcpy(b->lists.colours[at], bytes, sizeof bytes);
}

/* Joins the last ring to the one before. */
static void add_band(builder *b)
{
    const uint32_t sides = (uint32_t)b->sides;
    const uint32_t low = (uint32_t)b->size.vertices - 2 * sides;
    for (uint32_t k = 0; k < sides; k++, b->size.triangles += 2) {
        const uint32_t here = low + k;
        const uint32_t next = low + (k + 1) % sides;
        const uint32_t pair[] = {here, next, next + sides, here, next + sides, here + sides};
        if (b->lists.triangles)
            memcpy(b->lists.triangles + b->size.triangles, pair, sizeof pair);
    }
}

static void add_ring(builder *b, gi_vector base, gi_vector axis, ring r, uint32_t colour)
{
    const gi_vector across = gi_across(axis);
    const gi_vector frame[] = {across, gi_cross(axis, across), axis};
    const double level = sqrt(1 - r.rise * r.rise);
    for (int k = 0; k < b->sides; k++) {
        const double c = cos(2 * M_PI * k / b->sides);
        const double s = sin(2 * M_PI * k / b->sides);
        const gi_vector offset =
            gi_combined(frame, (gi_vector){r.radius * c, r.radius * s, r.along});
        add_vertex(b, gi_moved(base, 1, offset),
                   gi_combined(frame, (gi_vector){level * c, level * s, r.rise}), colour);
    }
}

/* In the atoms' unit of length. */
static double ball_radius(const gi_molecule *molecule, const gpuimg_atom *atom)
{
    return fmin(0.11 + 0.22 * gi_covalent_radius(atom->element), largest_ball) *
           molecule->atom_scale * molecule->angstrom;
}

static void add_ball(builder *b, const gpuimg_atom *atom)
{
    const double radius = ball_radius(b->molecule, atom);
    for (int k = 0; k <= b->sides / 2; k++) {
        const double angle = 2 * M_PI * k / b->sides;
        add_ring(b, gi_vector_of(atom->position), (gi_vector){0, 0, 1},
                 (ring){-radius * cos(angle), radius * sin(angle), -cos(angle)},
                 gi_element_colour(atom->element));
        if (k > 0)
            add_band(b);
    }
}

static void add_tube(builder *b, gi_vector start, gi_vector span, double radius, uint32_t colour)
{
    add_ring(b, start, gi_unit(span), (ring){0, radius}, colour);
    add_ring(b, start, gi_unit(span), (ring){gi_length(span), radius}, colour);
    add_band(b);
}

/* Each half of a stick has the colour of its atom. */
static void add_half_stick(builder *b, const gpuimg_atom *atom, gi_vector span)
{
    const double radius = stick_radius * b->molecule->atom_scale * b->molecule->angstrom;
    add_tube(b, gi_vector_of(atom->position), gi_scaled(span, 0.5), radius,
             gi_element_colour(atom->element));
}

static void add_atoms(builder *b)
{
    const double angstrom = b->molecule->angstrom;
    double largest = 0;
    for (size_t i = 0; i < b->count; i++)
        largest = fmax(largest, gi_covalent_radius(b->atoms[i].element));

    for (const gpuimg_atom *atom = b->atoms; atom < b->atoms + b->count; atom++) {
        add_ball(b, atom);
        const double bond_radius = gi_covalent_radius(atom->element) + bond_slack;
        const double last_x = atom->position[0] + (bond_radius + largest) * angstrom;
        int bonds = 0;
        for (const gpuimg_atom *other = atom + 1;
             other < b->atoms + b->count && other->position[0] < last_x && bonds < MAX_BONDS;
             other++) {
            const gi_vector span =
                gi_minus(gi_vector_of(other->position), gi_vector_of(atom->position));
            const double length = gi_length(span) / angstrom;
            if (length > bond_slack && length < bond_radius + gi_covalent_radius(other->element)) {
                add_half_stick(b, atom, span);
                add_half_stick(b, other, gi_scaled(span, -1));
                bonds++;
            }
        }
    }
}

static void add_cell_edges(builder *b)
{
    const int *counts = b->molecule->outlined.counts;
    gi_lattice cell = b->molecule->outlined.cell;
    gi_lattice_scale(&cell, 1 / b->molecule->scale);
    double longest = 0;
    for (int i = 0; i < 3; i++)
        longest = fmax(longest, counts[i] * gi_length(cell.axes[i]));
    for (int i = 0; i < 3 && counts[i] > 0; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        for (int u = 0; u <= counts[j]; u++)
            for (int v = 0; v <= counts[k]; v++)
                add_tube(b, gi_moved(gi_moved(cell.origin, u, cell.axes[j]), v, cell.axes[k]),
                         gi_scaled(cell.axes[i], counts[i]), cell_line_radius * longest,
                         CELL_COLOUR);
    }
}

/* The model follows what the mesh holds already. */
static void add_model(builder *b, const gpuimg_mesh *mesh)
{
    b->size = gi_mesh_size(mesh);
    add_atoms(b);
    add_cell_edges(b);
}

static bool is_real(const gpuimg_atom *atom)
{
    return atom->element > 0 && isfinite((float)gi_length(gi_vector_of(atom->position)));
}

static int compare_x(const void *a, const void *b)
{
    const double first = ((const gpuimg_atom *)a)->position[0];
    const double second = ((const gpuimg_atom *)b)->position[0];
    return (first > second) - (first < second);
}

static gpuimg_status build(gi_work *work, builder *b, gpuimg_mesh *mesh)
{
    for (size_t i = 0; i < b->molecule->count; i++)
        if (is_real(&b->molecule->atoms[i]))
            b->atoms[b->count++] = b->molecule->atoms[i];
    qsort(b->atoms, b->count, sizeof *b->atoms, compare_x);

    /* The more atoms there are, the fewer pixels each gets. */
    b->sides = 2 * (int)fmax(fmin(64 / cbrt(fmax((double)b->count, 1)), 32), 4);
    add_model(b, mesh);
    GI_TRY(gi_mesh_lists_make(b->size, &b->lists, work->error));
    GI_TRY(gi_mesh_lists_read(work, mesh, &b->lists));
    add_model(b, mesh);
    return gi_mesh_lists_upload(work, &b->lists, mesh);
}

bool gi_has_atoms(const gi_molecule *molecule)
{
    for (size_t i = 0; i < molecule->count; i++)
        if (is_real(&molecule->atoms[i]))
            return true;
    return false;
}

gpuimg_status gi_molecule_add_model(gi_work *work, const gi_molecule *molecule, gpuimg_mesh *mesh)
{
    if (!gi_has_atoms(molecule) && molecule->outlined.counts[0] == 0)
        return GPUIMG_OK;
    builder b = {molecule, calloc(molecule->count + 1, sizeof *b.atoms)};
    const gpuimg_status status = b.atoms ? build(work, &b, mesh) : GI_NO_MEMORY(work->error);
    gi_mesh_lists_free(&b.lists);
    free(b.atoms);
    return status;
}

static bool is_in_a_ball(const gi_molecule *molecule, const float position[3])
{
    const gi_vector p =
        gi_scaled((gi_vector){position[0], position[1], position[2]}, 1 / molecule->scale);
    for (const gpuimg_atom *atom = molecule->atoms; atom < molecule->atoms + molecule->count;
         atom++)
        if (is_real(atom) &&
            gi_length(gi_minus(p, gi_vector_of(atom->position))) < ball_radius(molecule, atom))
            return true;
    return false;
}

gpuimg_status gi_molecule_hides(gi_work *work, const gi_molecule *molecule, const gpuimg_mesh *mesh,
                                bool *hides)
{
    /* The first vertex nearly always decides, so they are fetched a few at a time. */
    float positions[256][3];
    const size_t count = gi_mesh_size(mesh).vertices;
    *hides = count > 0 && molecule->count > 0;
    for (size_t first = 0; *hides && first < count; first += GI_COUNT(positions)) {
        const size_t fetched = gi_min(count - first, GI_COUNT(positions));
        GI_TRY(gi_read(work, mesh->positions, 3 * first, 3 * fetched, positions));
        for (size_t i = 0; *hides && i < fetched; i++)
            *hides = is_in_a_ball(molecule, positions[i]);
    }
    return GPUIMG_OK;
}

/*
 * Jacobi's method: turns two axes within their plane until the atoms' offsets along them are not
 * correlated, and they spread more along the first. A round molecule keeps the file's axes.
 */
static void align(const gi_molecule *molecule, gi_vector centre, gi_vector *first,
                  gi_vector *second)
{
    double excess = 0;
    double both = 0;
    double all = 0;
    for (const gpuimg_atom *atom = molecule->atoms; atom < molecule->atoms + molecule->count;
         atom++) {
        const gi_vector offset =
            is_real(atom) ? gi_minus(gi_vector_of(atom->position), centre) : (gi_vector){0};
        const double a = gi_dot(offset, *first);
        const double b = gi_dot(offset, *second);
        excess += a * a - b * b;
        both += 2 * a * b;
        all += gi_dot(offset, offset);
    }
    const double angle = hypot(both, excess) > 1e-3 * all ? atan2(both, excess) / 2 : 0;
    const gi_vector turned = gi_moved(gi_scaled(*first, cos(angle)), sin(angle), *second);
    *second = gi_moved(gi_scaled(*second, cos(angle)), -sin(angle), *first);
    *first = turned;
}

bool gi_principal_axes(const gi_molecule *molecule, gi_vector axes[3])
{
    gi_vector sum = {0};
    double count = 0;
    for (size_t i = 0; i < molecule->count; i++) {
        if (is_real(&molecule->atoms[i])) {
            sum = gi_moved(sum, 1, gi_vector_of(molecule->atoms[i].position));
            count++;
        }
    }
    if (count < 2 || molecule->is_periodic)
        return false;
    const gi_vector centre = gi_scaled(sum, 1 / count);
    for (int i = 0; i < 3; i++)
        axes[i] = (gi_vector){i == 0, i == 1, i == 2};
    for (int sweep = 0; sweep < 6; sweep++) {
        align(molecule, centre, &axes[1], &axes[0]);
        align(molecule, centre, &axes[1], &axes[2]);
        align(molecule, centre, &axes[0], &axes[2]);
    }
    return true;
}
