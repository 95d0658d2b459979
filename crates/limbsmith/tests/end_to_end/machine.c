/*
 * Runs the field's functions on four registers.
 *
 * Each input line is "function r a b c d k n" and then n numbers in hexadecimal: bytes, or for "limbs" words.
 * Each output line is the returned flag, every register in canonical form, and the limbs of register r.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include FIELD_HEADER

enum { REGISTERS = 4, MOST_NUMBERS = 4 * FIELD_BYTES + 64 };

static FIELD(fe) registers[REGISTERS];
static unsigned long long numbers[MOST_NUMBERS];

#define LIMBS (sizeof registers[0].limb / sizeof registers[0].limb[0])
#define ON(function) if (strcmp(name, #function) == 0)

static uint32_t step(const char *name, FIELD(fe) *operands[5], uint32_t k, const uint8_t *bytes, size_t n) {
    FIELD(fe) *r = operands[0], *a = operands[1], *b = operands[2], *c = operands[3], *d = operands[4];
    ON(from_bytes) return FIELD(from_bytes)(r, bytes);
    ON(from_bytes_be) return FIELD(from_bytes_be)(r, bytes);
    ON(sqrt) return FIELD(sqrt)(r, a);
    ON(is_square) return FIELD(is_square)(a);
    ON(is_zero) return FIELD(is_zero)(a);
    ON(is_odd) return FIELD(is_odd)(a);
    ON(eq) return FIELD(eq)(a, b);
    ON(from_bytes_reduce) FIELD(from_bytes_reduce)(r, bytes, n);
    ON(from_bytes_reduce_be) FIELD(from_bytes_reduce_be)(r, bytes, n);
    ON(zero) FIELD(zero)(r);
    ON(one) FIELD(one)(r);
    ON(from_u32) FIELD(from_u32)(r, k);
    ON(add) FIELD(add)(r, a, b);
    ON(sub) FIELD(sub)(r, a, b);
    ON(mul) FIELD(mul)(r, a, b);
    ON(neg) FIELD(neg)(r, a);
    ON(sqr) FIELD(sqr)(r, a);
    ON(half) FIELD(half)(r, a);
    ON(inv) FIELD(inv)(r, a);
    ON(mul_u32) FIELD(mul_u32)(r, a, k);
    ON(sqr_n) FIELD(sqr_n)(r, a, k);
    ON(dot2) FIELD(dot2)(r, a, b, c, d);
    ON(pow) FIELD(pow)(r, a, bytes, n);
    ON(select) FIELD(select)(r, a, b, k);
    ON(cswap) FIELD(cswap)(r, a, k);
    ON(batch_inv) {
        FIELD(fe) inputs[REGISTERS];
        memcpy(inputs, registers, sizeof inputs);
        FIELD(batch_inv)(registers, inputs, k);
    }
    ON(limbs) {
        for (size_t i = 0; i < LIMBS; i++) {
            r->limb[i] = numbers[i];
        }
    }
    return 0;
}

static void print(const FIELD(fe) *element) {
    uint8_t little[FIELD_BYTES], big[FIELD_BYTES];
    FIELD(to_bytes)(little, element);
    FIELD(to_bytes_be)(big, element);
    printf(" ");
    for (size_t i = 0; i < FIELD_BYTES; i++) {
        printf(big[i] == little[FIELD_BYTES - 1 - i] ? "%02x" : "(byte orders disagree on %02x)", big[i]);
    }
}

int main(void) {
    char name[32];
    unsigned r, a, b, c, d;
    unsigned long k, n;
    for (size_t i = 0; i < REGISTERS; i++) {
        FIELD(zero)(&registers[i]);
    }
    while (scanf("%31s %u %u %u %u %u %lu %lu", name, &r, &a, &b, &c, &d, &k, &n) == 8) {
        FIELD(fe) *operands[5] = {&registers[r], &registers[a], &registers[b], &registers[c], &registers[d]};
        /* No longer than it must be, so that a sanitiser sees a read past its end. */
        uint8_t *bytes = malloc(n);
        for (size_t i = 0; i < n; i++) {
            if (i == MOST_NUMBERS || scanf("%llx", &numbers[i]) != 1) {
                return 1;
            }
            bytes[i] = (uint8_t)numbers[i];
        }
        printf("%lx", (unsigned long)step(name, operands, (uint32_t)k, bytes, n));
        free(bytes);
        for (size_t i = 0; i < REGISTERS; i++) {
            print(&registers[i]);
        }
        for (size_t i = 0; i < LIMBS; i++) {
            printf(" %llx", (unsigned long long)registers[r].limb[i]);
        }
        printf("\n");
    }
    return 0;
}
