/*
 * SIKE: key encapsulation from SIDH, with uncompressed keys.
 * BROKEN: Castryck and Decru (2022) recover the secret key. A benchmark only; protect nothing with it.
 */
#ifndef SIKE_H
#define SIKE_H

#include "sidh.h"

#define SIKE_SHARED_BYTES SIKE_MESSAGE_BYTES

/* Both structs hold only bytes, in the order of the standard encoding. */
typedef struct {
    uint8_t rejection_seed[SIKE_MESSAGE_BYTES];
    uint8_t secret[SIDH_BOB_SECRET_BYTES];
    uint8_t public_key[SIDH_PUBLIC_BYTES];
} sike_key_pair;

typedef struct {
    uint8_t ephemeral_key[SIDH_PUBLIC_BYTES];
    uint8_t masked_message[SIKE_MESSAGE_BYTES];
} sike_ciphertext;

void sike_generate(sike_key_pair *keys);

/* `message` is fresh random bytes. It determines both outputs. */
void sike_encapsulate(sike_ciphertext *ciphertext, uint8_t shared[SIKE_SHARED_BYTES],
                      const uint8_t public_key[SIDH_PUBLIC_BYTES], const uint8_t message[SIKE_MESSAGE_BYTES]);

/* Rejection is implicit: a bad ciphertext gives SHAKE256(rejection_seed, ciphertext), and no error. */
void sike_decapsulate(uint8_t shared[SIKE_SHARED_BYTES], const sike_key_pair *keys,
                      const sike_ciphertext *ciphertext);

/* The unchecked first half of decapsulation. With it, a known answer's encapsulation can be replayed. */
void sike_decrypt(uint8_t message[SIKE_MESSAGE_BYTES], const sike_key_pair *keys, const sike_ciphertext *ciphertext);

#endif
