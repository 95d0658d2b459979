/* platform.h in plain C, for a cross build that has no OpenSSL. SHAKE256 follows FIPS 202. */
#include <stdio.h>
#include <stdlib.h>

#include "platform.h"

enum { RATE = 136, ROUNDS = 24 };

typedef struct {
    uint64_t lane[25];
    size_t place;
} sponge;

static uint64_t rotated(uint64_t word, unsigned count) { return word << count % 64 | word >> (64 - count % 64) % 64; }

static void permute(uint64_t a[25]) {
    unsigned feedback = 1;

    for (int round = 0; round < ROUNDS; round++) {
        uint64_t parity[5], moved[25];

        for (int x = 0; x < 5; x++) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
        for (int i = 0; i < 25; i++) a[i] ^= parity[(i + 4) % 5] ^ rotated(parity[(i + 1) % 5], 1);
        /* One walk visits every lane but the first, and turns each by the next triangular number. */
        moved[0] = a[0];
        for (unsigned step = 1, x = 1, y = 0; step < 25; step++) {
            unsigned next_y = (2 * x + 3 * y) % 5;

            moved[y + 5 * next_y] = rotated(a[x + 5 * y], step * (step + 1) / 2);
            x = y;
            y = next_y;
        }
        for (int row = 0; row < 25; row += 5) {
            for (int x = 0; x < 5; x++) a[row + x] = moved[row + x] ^ (~moved[row + (x + 1) % 5] & moved[row + (x + 2) % 5]);
        }
        for (unsigned bit = 0; bit < 7; bit++) {
            a[0] ^= (uint64_t)(feedback & 1) << ((1u << bit) - 1);
            feedback = feedback << 1 ^ (feedback >> 7) * 0x171;
        }
    }
}

static void mix(sponge *state, size_t place, uint8_t byte) { state->lane[place / 8] ^= (uint64_t)byte << place % 8 * 8; }

static void absorb(sponge *state, const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        mix(state, state->place, bytes[i]);
        state->place = (state->place + 1) % RATE;
        if (state->place == 0) permute(state->lane);
    }
}

void shake256(uint8_t *out, size_t length, const void *first, size_t first_length, const void *second,
              size_t second_length) {
    sponge state = {{0}, 0};

    absorb(&state, first, first_length);
    absorb(&state, second, second_length);
    mix(&state, state.place, 0x1f);
    mix(&state, RATE - 1, 0x80);
    for (size_t i = 0; i < length; i++) {
        if (i % RATE == 0) permute(state.lane);
        out[i] = (uint8_t)(state.lane[i % RATE / 8] >> i % 8 * 8);
    }
}

void random_bytes(void *out, size_t length) {
    FILE *source = fopen("/dev/urandom", "rb");

    if (!source || fread(out, 1, length, source) != length) {
        fputs("/dev/urandom gave no random bytes\n", stderr);
        exit(2);
    }
    fclose(source);
}
