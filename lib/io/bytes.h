/* Loads and stores integers in either byte order, and classifies ASCII characters. */
#ifndef GI_IO_BYTES_H
#define GI_IO_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GI_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* These take up to four bytes. */
static inline uint32_t gi_load_big(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static inline uint32_t gi_load_little(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

static inline void gi_store_big(uint8_t *bytes, size_t size, uint32_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * (size - 1 - i));
}

static inline void gi_store_little(uint8_t *bytes, size_t size, uint32_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

/* The classes of <ctype.h>, which depend on the program's locale. */
static inline bool gi_is_space(int c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool gi_is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static inline int gi_to_lower(int c)
{
    return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

/* Not strcasecmp, to which "TIF" is not "tif" in a Turkish locale. */
static inline bool gi_is_spelling_of(const char *text, const char *lower_case)
{
    for (; *lower_case; text++, lower_case++)
        if (gi_to_lower(*text) != *lower_case)
            return false;
    return *text == '\0';
}

#endif
