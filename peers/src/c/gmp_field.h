/* A field on GMP, twice: sec_ on the constant-time mpn_sec functions, and var_ on the variable-time mpn ones.
 * Define LIMBS and MODULUS first. Elements are fully reduced. */
#include <assert.h>
#include <gmp.h>
#include <stdint.h>

typedef struct {
  mp_limb_t limb[LIMBS];
} sec_fe, var_fe;

enum { SCRATCH_LIMBS = 8 * LIMBS };

static const mp_limb_t modulus[LIMBS] = MODULUS;

static inline void check_gmp(void) {
  assert(GMP_NUMB_BITS == 64);
  assert(mpn_sec_mul_itch(LIMBS, LIMBS) <= SCRATCH_LIMBS && mpn_sec_mul_itch(LIMBS, 1) <= SCRATCH_LIMBS);
  assert(mpn_sec_sqr_itch(LIMBS) <= SCRATCH_LIMBS && mpn_sec_div_r_itch(2 * LIMBS, LIMBS) <= SCRATCH_LIMBS);
}

static inline void sec_reduce(sec_fe *r, mp_limb_t *wide, mp_size_t length) {
  mp_limb_t scratch[SCRATCH_LIMBS];
  mpn_sec_div_r(wide, length, modulus, LIMBS, scratch);
  for (int i = 0; i < LIMBS; i++) r->limb[i] = wide[i];
}

static inline void sec_mul(sec_fe *r, const sec_fe *a, const sec_fe *b) {
  mp_limb_t wide[2 * LIMBS], scratch[SCRATCH_LIMBS];
  mpn_sec_mul(wide, a->limb, LIMBS, b->limb, LIMBS, scratch);
  sec_reduce(r, wide, 2 * LIMBS);
}

static inline void sec_sqr(sec_fe *r, const sec_fe *a) {
  mp_limb_t wide[2 * LIMBS], scratch[SCRATCH_LIMBS];
  mpn_sec_sqr(wide, a->limb, LIMBS, scratch);
  sec_reduce(r, wide, 2 * LIMBS);
}

static inline void sec_mul_u32(sec_fe *r, const sec_fe *a, uint32_t k) {
  mp_limb_t wide[LIMBS + 1], scratch[SCRATCH_LIMBS], factor = k;
  mpn_sec_mul(wide, a->limb, LIMBS, &factor, 1, scratch);
  sec_reduce(r, wide, LIMBS + 1);
}

static inline void sec_add(sec_fe *r, const sec_fe *a, const sec_fe *b) {
  mp_limb_t carry = mpn_add_n(r->limb, a->limb, b->limb, LIMBS);
  mp_limb_t borrow = mpn_sub_n(r->limb, r->limb, modulus, LIMBS);
  mpn_cnd_add_n(borrow - carry, r->limb, r->limb, modulus, LIMBS);
}

static inline void sec_sub(sec_fe *r, const sec_fe *a, const sec_fe *b) {
  mp_limb_t borrow = mpn_sub_n(r->limb, a->limb, b->limb, LIMBS);
  mpn_cnd_add_n(borrow, r->limb, r->limb, modulus, LIMBS);
}

static inline void sec_cswap(sec_fe *a, sec_fe *b, uint32_t flag) {
  mpn_cnd_swap(flag, a->limb, b->limb, LIMBS);
}

static inline void sec_from_u32(sec_fe *r, uint32_t k) {
  *r = (sec_fe){{k}};
}

static inline void sec_to_bytes(uint8_t *out, const sec_fe *a) {
  for (int i = 0; i < 8 * LIMBS; i++) out[i] = (uint8_t)(a->limb[i / 8] >> i % 8 * 8);
}

#define var_from_u32 sec_from_u32
#define var_to_bytes sec_to_bytes

static inline void var_reduce(var_fe *r, const mp_limb_t *wide, mp_size_t length) {
  mp_limb_t quotient[LIMBS + 1];
  mpn_tdiv_qr(quotient, r->limb, 0, wide, length, modulus, LIMBS);
}

static inline void var_mul(var_fe *r, const var_fe *a, const var_fe *b) {
  mp_limb_t wide[2 * LIMBS];
  mpn_mul_n(wide, a->limb, b->limb, LIMBS);
  var_reduce(r, wide, 2 * LIMBS);
}

static inline void var_sqr(var_fe *r, const var_fe *a) {
  mp_limb_t wide[2 * LIMBS];
  mpn_sqr(wide, a->limb, LIMBS);
  var_reduce(r, wide, 2 * LIMBS);
}

static inline void var_mul_u32(var_fe *r, const var_fe *a, uint32_t k) {
  mp_limb_t wide[LIMBS + 1];
  wide[LIMBS] = mpn_mul_1(wide, a->limb, LIMBS, k);
  var_reduce(r, wide, LIMBS + 1);
}

static inline void var_add(var_fe *r, const var_fe *a, const var_fe *b) {
  if (mpn_add_n(r->limb, a->limb, b->limb, LIMBS) || mpn_cmp(r->limb, modulus, LIMBS) >= 0) {
    mpn_sub_n(r->limb, r->limb, modulus, LIMBS);
  }
}

static inline void var_sub(var_fe *r, const var_fe *a, const var_fe *b) {
  if (mpn_sub_n(r->limb, a->limb, b->limb, LIMBS)) mpn_add_n(r->limb, r->limb, modulus, LIMBS);
}

static inline void var_cswap(var_fe *a, var_fe *b, uint32_t flag) {
  if (flag) {
    var_fe kept = *a;
    *a = *b;
    *b = kept;
  }
}
