/*
 * SIKE: the owner of the key pair is SIDH's Bob, and the sender is Alice.
 * BROKEN: Castryck and Decru (2022) recover the secret key. A benchmark only; protect nothing with it.
 */
#include "sike.h"

#include "platform.h"

/* The sender's secret follows from the message, so that the receiver can repeat her work and compare. */
static void ephemeral_key_pair(uint8_t secret[SIDH_ALICE_SECRET_BYTES], uint8_t ephemeral_key[SIDH_PUBLIC_BYTES],
                               const uint8_t message[SIKE_MESSAGE_BYTES],
                               const uint8_t public_key[SIDH_PUBLIC_BYTES]) {
    shake256(secret, SIDH_ALICE_SECRET_BYTES, message, SIKE_MESSAGE_BYTES, public_key, SIDH_PUBLIC_BYTES);
    sidh_public_key(ephemeral_key, SIDH_ALICE, secret);
}

/* Masks or unmasks a message with a hash of the shared j-invariant. */
static void apply_mask(uint8_t out[SIKE_MESSAGE_BYTES], const uint8_t in[SIKE_MESSAGE_BYTES], sidh_party party,
                       const uint8_t *secret, const uint8_t other_key[SIDH_PUBLIC_BYTES]) {
    uint8_t j[SIDH_SHARED_BYTES], mask[SIKE_MESSAGE_BYTES];

    sidh_shared_secret(j, party, secret, other_key);
    shake256(mask, sizeof mask, j, sizeof j, NULL, 0);
    for (size_t i = 0; i < sizeof mask; i++) {
        out[i] = in[i] ^ mask[i];
    }
}

/* 0xff if the keys differ, and otherwise 0, without a branch. */
static uint8_t mismatch(const uint8_t a[SIDH_PUBLIC_BYTES], const uint8_t b[SIDH_PUBLIC_BYTES]) {
    uint32_t difference = 0;
    volatile uint8_t mask; /* so that the compiler cannot see that it has only two values */

    for (size_t i = 0; i < SIDH_PUBLIC_BYTES; i++) {
        difference |= (uint32_t)(a[i] ^ b[i]);
    }
    mask = (uint8_t)((0 - difference) >> 8);
    return mask;
}

void sike_generate(sike_key_pair *keys) {
    random_bytes(keys->rejection_seed, sizeof keys->rejection_seed);
    random_bytes(keys->secret, sizeof keys->secret);
    keys->secret[sizeof keys->secret - 1] &= 0xff >> (8 * sizeof keys->secret - SIKE_SECRET3_BITS);
    sidh_public_key(keys->public_key, SIDH_BOB, keys->secret);
}

void sike_encapsulate(sike_ciphertext *ciphertext, uint8_t shared[SIKE_SHARED_BYTES],
                      const uint8_t public_key[SIDH_PUBLIC_BYTES], const uint8_t message[SIKE_MESSAGE_BYTES]) {
    uint8_t secret[SIDH_ALICE_SECRET_BYTES];

    ephemeral_key_pair(secret, ciphertext->ephemeral_key, message, public_key);
    apply_mask(ciphertext->masked_message, message, SIDH_ALICE, secret, public_key);
    shake256(shared, SIKE_SHARED_BYTES, message, SIKE_MESSAGE_BYTES, ciphertext, sizeof *ciphertext);
}

void sike_decrypt(uint8_t message[SIKE_MESSAGE_BYTES], const sike_key_pair *keys, const sike_ciphertext *ciphertext) {
    apply_mask(message, ciphertext->masked_message, SIDH_BOB, keys->secret, ciphertext->ephemeral_key);
}

void sike_decapsulate(uint8_t shared[SIKE_SHARED_BYTES], const sike_key_pair *keys,
                      const sike_ciphertext *ciphertext) {
    uint8_t message[SIKE_MESSAGE_BYTES], secret[SIDH_ALICE_SECRET_BYTES], expected_key[SIDH_PUBLIC_BYTES];
    uint8_t reject;

    sike_decrypt(message, keys, ciphertext);
    ephemeral_key_pair(secret, expected_key, message, keys->public_key);
    reject = mismatch(expected_key, ciphertext->ephemeral_key);
    for (size_t i = 0; i < sizeof message; i++) {
        message[i] ^= reject & (message[i] ^ keys->rejection_seed[i]);
    }
    shake256(shared, SIKE_SHARED_BYTES, message, sizeof message, ciphertext, sizeof *ciphertext);
}
