#include "structs.h"

static double number_of(const void *numbers, gpuimg_type type, size_t i)
{
    if (type == GPUIMG_U8)
        return ((const uint8_t *)numbers)[i] / 255.0; /* a colour */
    if (type == GPUIMG_U32)
        return ((const uint32_t *)numbers)[i] + 1.0; /* an index */
    return type == GPUIMG_F32 ? ((const float *)numbers)[i] : ((const double *)numbers)[i];
}

static mxArray *matrix_of(const void *numbers, gpuimg_type type, size_t rows, size_t columns)
{
    mxArray *matrix = mxCreateDoubleMatrix((mwSize)rows, (mwSize)columns, mxREAL);
    double *values = mxGetPr(matrix);
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            *values++ = number_of(numbers, type, row * columns + column);
    return matrix;
}

/* NOLINTBEGIN(misc-no-recursion): a record within a record holds only numbers. */

mxArray *value_of_field(const gpuimg_field *field)
{
    if (field->type == GPUIMG_FIELD_RECORD)
        return struct_of_record(field->record);
    if (field->type == GPUIMG_FIELD_LIST)
        return matrix_of(field->list, GPUIMG_F64, field->rows, field->columns);
    return field->type == GPUIMG_FIELD_TEXT ? mxCreateString(field->text)
                                            : mxCreateDoubleScalar(field->number);
}

mxArray *struct_of_record(const gpuimg_record *record)
{
    mxArray *fields = new_struct(1);
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_record_at(record, i)); i++)
        set_field(fields, 0, field->name, value_of_field(field));
    return fields;
}

/* NOLINTEND(misc-no-recursion) */

static mxArray *vector_of(const gpuimg_column *column, size_t rows)
{
    if (column->type == GPUIMG_COLUMN_NUMBER)
        return matrix_of(column->values, GPUIMG_F64, rows, 1);
    const bool is_text = column->type == GPUIMG_COLUMN_TEXT;
    mxArray *vector = is_text ? mxCreateCellMatrix((mwSize)rows, 1)
                              : mxCreateDoubleMatrix((mwSize)rows, 1, mxREAL);
    for (size_t row = 0; row < rows; row++) {
        const void *value = gpuimg_column_at(column, row);
        if (is_text)
            mxSetCell(vector, (mwIndex)row, mxCreateString(value));
        else
            mxGetPr(vector)[row] = (double)*(const int64_t *)value;
    }
    return vector;
}

mxArray *struct_of_table(const gpuimg_table *table)
{
    mxArray *fields = new_struct(1);
    for (size_t i = 0; i < table->column_count; i++)
        set_field(fields, 0, table->columns[i].name,
                  vector_of(&table->columns[i], table->row_count));
    return fields;
}

mxArray *struct_of_mesh(const gpuimg_host_mesh *mesh)
{
    mxArray *fields = new_struct(1);
    const size_t count = mesh->vertex_count;
    set_field(fields, 0, "vertices", matrix_of(mesh->positions, GPUIMG_F32, count, 3));
    set_field(fields, 0, "faces", matrix_of(mesh->triangles, GPUIMG_U32, mesh->triangle_count, 3));
    if (mesh->normals)
        set_field(fields, 0, "vertexnormals", matrix_of(mesh->normals, GPUIMG_F32, count, 3));
    if (mesh->colours)
        set_field(fields, 0, "facevertexcdata", matrix_of(mesh->colours, GPUIMG_U8, count, 3));
    return fields;
}
