/*
 * SIDH: key exchange by isogenies between supersingular curves over Fp2, where p = 2^e2 3^e3 - 1.
 * BROKEN: Castryck and Decru (2022) recover the secret key. A benchmark only; protect nothing with it.
 */
#ifndef SIDH_H
#define SIDH_H

#include "fp.h"
#include SIKE_PARAMETERS /* "p503.h" or "p751.h" */

/* Alice's secret isogeny has degree 2^e2, and Bob's has degree 3^e3. */
typedef enum { SIDH_ALICE, SIDH_BOB } sidh_party;

/* A secret is a little-endian integer. Only its low e2 or floor(log2 3^e3) bits count. */
#define SIDH_ALICE_SECRET_BYTES ((SIKE_E2 + 7) / 8)
#define SIDH_BOB_SECRET_BYTES ((SIKE_SECRET3_BITS + 7) / 8)
#define SIDH_PUBLIC_BYTES (6 * FP_BYTES)
#define SIDH_SHARED_BYTES (2 * FP_BYTES)

void sidh_public_key(uint8_t public_key[SIDH_PUBLIC_BYTES], sidh_party party, const uint8_t *secret);

/* The j-invariant of the curve that both parties reach. The other party's key is not validated. */
void sidh_shared_secret(uint8_t shared[SIDH_SHARED_BYTES], sidh_party party, const uint8_t *secret,
                        const uint8_t other_key[SIDH_PUBLIC_BYTES]);

#endif
