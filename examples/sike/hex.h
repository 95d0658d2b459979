/* Hex, for the parameters and the known answers. It does not take constant time. */
#ifndef HEX_H
#define HEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline int hex_digit(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    if (c >= 'a' && c <= 'f') return c - 'a' + 10;
    if (c >= 'A' && c <= 'F') return c - 'A' + 10;
    return -1;
}

/* Whether `text` is exactly `length` bytes in hex. */
static inline bool hex_decode(uint8_t *out, size_t length, const char *text) {
    for (size_t i = 0; i < length; i++, text += 2) {
        int high = hex_digit(text[0]);
        int low = high < 0 ? -1 : hex_digit(text[1]);
        if (low < 0) return false;
        out[i] = (uint8_t)(16 * high + low);
    }
    return *text == '\0';
}

#endif
