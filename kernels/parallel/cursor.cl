/* A cursor with which a work-item walks its group's range of a table, without dividing. */
typedef struct {
    long item, end;
    long row;
    int column, columns;
} cursor;

INLINE cursor first_place(long rows, int columns)
{
    const span block = group_range(rows * columns, GROUP);
    const long item = block.begin + get_local_id(0);
    return (cursor){item, block.end, item / columns, item % columns, columns};
}

INLINE cursor next_place(cursor c)
{
    const int column = c.column + GROUP % c.columns;
    const bool wraps = column >= c.columns;
    return (cursor){c.item + GROUP, c.end, c.row + GROUP / c.columns + wraps,
                    wraps ? column - c.columns : column, c.columns};
}

#define EACH_ENTRY(c, rows, columns) \
    for (cursor c = first_place(rows, columns); c.item < c.end; c = next_place(c))
