/* The workloads of the libraries that take any modulus, on the preset mfp4096. */
#include <openssl/bn.h>

#include "chain.h"
#include "gmp_field.h"

static sec_fe operand;
static BIGNUM *value, *factor;
static BN_MONT_CTX *montgomery;
static BN_CTX *context;

void prepare(uint64_t seed) {
  check_gmp();
  for (int i = 0; i < LIMBS - 1; i++) operand.limb[i] = seed = seed * 6364136223846793005u + 1;
  operand.limb[LIMBS - 1] = modulus[LIMBS - 1] / 3;
  value = BN_lebin2bn((const uint8_t *)&operand, sizeof operand, NULL);
  factor = BN_dup(value);
  montgomery = BN_MONT_CTX_new();
  context = BN_CTX_new();
  BIGNUM *prime = BN_lebin2bn((const uint8_t *)modulus, sizeof modulus, NULL);
  int ready = factor && montgomery && context && prime && BN_MONT_CTX_set(montgomery, prime, context);
  assert(ready);
  BN_free(prime);
}

CHAIN(gmp_sec_mfp4096_mul, sec_fe, operand, sec_mul(x, x, y))
CHAIN(gmp_sec_mfp4096_sqr, sec_fe, operand, sec_sqr(x, x))
CHAIN(gmp_mfp4096_mul, var_fe, operand, var_mul(x, x, y))
CHAIN(gmp_mfp4096_sqr, var_fe, operand, var_sqr(x, x))

void openssl_mfp4096_mul(uint64_t count) {
  while (count--) BN_mod_mul_montgomery(value, value, factor, montgomery, context);
}

void openssl_mfp4096_sqr(uint64_t count) {
  while (count--) BN_mod_mul_montgomery(value, value, value, montgomery, context);
}
