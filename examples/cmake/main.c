/* Two parties agree on a value over P-256. Real secrets come from the system's random generator. */
#include <stdio.h>
#include <string.h>

#include "p256.h"

int main(void) {
    const uint8_t alice[P256_SECRET_BYTES] = {1, 2, 3}, bob[P256_SECRET_BYTES] = {4, 5, 6};
    uint8_t alice_public[P256_PUBLIC_BYTES], bob_public[P256_PUBLIC_BYTES];
    uint8_t hers[P256_SHARED_BYTES], his[P256_SHARED_BYTES];
    if (!p256_public_key(alice_public, alice) || !p256_public_key(bob_public, bob) ||
        !p256_dh(hers, alice, bob_public, sizeof bob_public) || !p256_dh(his, bob, alice_public, sizeof alice_public) ||
        memcmp(hers, his, sizeof hers) != 0) {
        return 1;
    }
    puts("Alice and Bob share a value");
    return 0;
}
