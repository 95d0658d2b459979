/*
 * X25519 (RFC 7748) from a formula of your own. It prints the public key of the RFC's first secret.
 *
 *     limbsmith field "2^255 - 19" --name f --formula ladder_step.txt
 *     cc -O2 -I f main.c f/f.c -o x25519 && ./x25519
 *
 * With --target native, compile f/f_x86_64.S too.
 */
#include <stdio.h>

#include "f.h"

static void public_key(uint8_t out[F_BYTES], const uint8_t secret[F_BYTES]) {
    f_fe x1, x2, z2, x3, z3;
    uint32_t swapped = 0;

    f_from_u32(&x1, 9);
    f_one(&x2);
    f_zero(&z2);
    x3 = x1;
    f_one(&z3);
    for (int i = 254; i >= 0; i--) {
        /* The secret is clamped: bit 254 is set, and the lowest three are clear. */
        uint32_t bit = i == 254 ? 1 : i < 3 ? 0 : (uint32_t)(secret[i / 8] >> (i % 8)) & 1;
        f_cswap(&x2, &x3, swapped ^ bit);
        f_cswap(&z2, &z3, swapped ^ bit);
        swapped = bit;
        f_ladder_step(&x2, &z2, &x3, &z3, &x1, &x2, &z2, &x3, &z3);
    }
    f_inv(&z2, &z2);
    f_mul(&x2, &x2, &z2);
    f_to_bytes(out, &x2);
}

int main(void) {
    static const uint8_t secret[F_BYTES] = {
        0x77, 0x07, 0x6d, 0x0a, 0x73, 0x18, 0xa5, 0x7d, 0x3c, 0x16, 0xc1, 0x72, 0x51, 0xb2, 0x66, 0x45,
        0xdf, 0x4c, 0x2f, 0x87, 0xeb, 0xc0, 0x99, 0x2a, 0xb1, 0x77, 0xfb, 0xa5, 0x1d, 0xb9, 0x2c, 0x2a,
    };
    uint8_t key[F_BYTES];

    public_key(key, secret);
    for (size_t i = 0; i < F_BYTES; i++) {
        printf("%02x", key[i]);
    }
    printf("\n");
    return 0;
}
