#include "io/volume/atoms.h"

#include "base/memory.h"
#include "io/bytes.h"
#include "io/codec.h"

#include <math.h>

enum {
    LAST_ELEMENT = 999,
};

static int letter_at(const char *text)
{
    const int c = gi_to_lower(*text);
    return c >= 'a' && c <= 'z' ? c : ' ';
}

int gi_element_of(const char *word)
{
    /* Two characters for each. */
    static const char symbols[] =
        "H He"
        "LiBeB C N O F Ne"
        "NaMgAlSiP S ClAr"
        "K CaScTiV CrMnFeCoNiCuZnGaGeAsSeBrKr"
        "RbSrY ZrNbMoTcRuRhPdAgCdInSnSbTeI Xe"
        "CsBaLaCePrNdPmSmEuGdTbDyHoErTmYbLuHfTaW ReOsIrPtAuHgTlPbBiPoAtRn"
        "FrRaAcThPaU NpPuAmCmBkCfEsFmMdNoLrRfDbSgBhHsMtDsRgCnNhFlMcLvTsOg";
    const int first = letter_at(word);
    const int second = first == ' ' ? ' ' : letter_at(word + 1);
    if (second != ' ' && letter_at(word + 2) != ' ')
        return 0;
    for (const char *symbol = symbols; *symbol; symbol += 2)
        if (letter_at(symbol) == first && letter_at(symbol + 1) == second)
            return (int)(symbol - symbols) / 2 + 1;
    return 0;
}

gpuimg_status gi_add_atom(gpuimg_volume *volume, size_t *capacity, double element,
                          const double position[3], size_t line, gpuimg_error *error)
{
    const double *at = position;
    if (!(element <= LAST_ELEMENT) || !isfinite((float)(fabs(at[0]) + fabs(at[1]) + fabs(at[2]))))
        return GI_BAD_FILE(error, "line %zu: atom %zu has no real element or place; correct it",
                           line, volume->atom_count + 1);
    gpuimg_atom *atoms =
        gi_grow((void *)volume->atoms, capacity, volume->atom_count + 1, sizeof *atoms);
    if (!atoms)
        return GI_NO_MEMORY(error);
    atoms[volume->atom_count++] = (gpuimg_atom){(int)fmax(element, 0), {at[0], at[1], at[2]}};
    volume->atoms = atoms;
    return GPUIMG_OK;
}
