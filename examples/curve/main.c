/*
 * Key agreement, scalars and the group, on a curve that limbsmith has no name for.
 *
 *   limbsmith curve curve1174.toml --name ec
 *   cc -O2 -I ec main.c ec/ec.c -o demo
 *   ./demo
 */
#include <stdio.h>
#include <string.h>

#include "ec.h"

/* A real program takes these bytes from the system's random generator. Twice a scalar's length leaves no bias. */
static void pick_scalar(ec_scalar_fe *k, uint8_t seed) {
    uint8_t bytes[2 * EC_SCALAR_BYTES];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(seed + 151 * i);
    }
    ec_scalar_from_bytes_reduce(k, bytes, sizeof bytes);
}

static int agree(const ec_scalar_fe *alice, const ec_scalar_fe *bob) {
    uint8_t secret[2][EC_SECRET_BYTES], public_key[2][EC_PUBLIC_BYTES], shared[2][EC_SHARED_BYTES];
    ec_scalar_to_bytes(secret[0], alice);
    ec_scalar_to_bytes(secret[1], bob);
    return ec_public_key(public_key[0], secret[0]) && ec_public_key(public_key[1], secret[1]) &&
           ec_dh(shared[0], secret[0], public_key[1], EC_PUBLIC_BYTES) &&
           ec_dh(shared[1], secret[1], public_key[0], EC_PUBLIC_BYTES) &&
           memcmp(shared[0], shared[1], EC_SHARED_BYTES) == 0;
}

/* Schnorr's identification: someone who claims to know the logarithm of `key` answers a challenge. */
static int identify(const ec_point *key, const ec_scalar_fe *claimed) {
    ec_scalar_fe nonce, challenge, answer;
    ec_point commitment, expected;

    pick_scalar(&nonce, 3);
    ec_point_mul_base(&commitment, &nonce);
    pick_scalar(&challenge, 4);
    ec_scalar_mul(&answer, &challenge, claimed);
    ec_scalar_sub(&answer, &nonce, &answer);

    /* The verifier holds only public values, so it may take variable time. */
    ec_point_mul2_vartime(&expected, &answer, &challenge, key);
    return (int)ec_point_eq(&expected, &commitment);
}

int main(void) {
    ec_scalar_fe alice, bob;
    ec_point alices_key;

    pick_scalar(&alice, 1);
    pick_scalar(&bob, 2);
    ec_point_mul_base(&alices_key, &alice);
    printf("Alice and Bob %s\n", agree(&alice, &bob) ? "share a value" : "disagree");
    printf("Alice is %s as Alice\n", identify(&alices_key, &alice) ? "accepted" : "refused");
    printf("Bob is %s as Alice\n", identify(&alices_key, &bob) ? "accepted" : "refused");
    return 0;
}
