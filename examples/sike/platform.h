/* All that the example needs beyond standard C. Each function ends the program if it fails. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include <stddef.h>
#include <stdint.h>

/* SHAKE256 of `first` followed by `second`. */
void shake256(uint8_t *out, size_t length, const void *first, size_t first_length, const void *second,
              size_t second_length);

void random_bytes(void *out, size_t length);

#endif
