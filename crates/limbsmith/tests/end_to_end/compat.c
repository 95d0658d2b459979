/* What users of Fiat-Crypto and modarith write, with three fields in one unit. */
#include <string.h>

#include "curve25519.c"
#include "p256.c"
#include "x448.c"

#if !defined(X448) || !defined(MONTGOMERY) || !defined(MULBYINT) || Nlimbs != 8 || Radix != 56 || Nbytes != 56
#error "modarith's macros are wrong"
#endif

/* The first round of the iterated test of RFC 7748: X25519(9, 9). */
static int x25519_is_right(void) {
    static const uint8_t expected[8] = {0x42, 0x2c, 0x8e, 0x7a, 0x62, 0x27, 0xd7, 0xbc};
    uint8_t bytes[32] = {9};
    fiat_25519_tight_field_element u, x[2] = {{1}, {9}}, z[2] = {{0}, {1}}, aa, bb, da, cb, t;
    fiat_25519_loose_field_element a, b, c, d, e;
    fiat_25519_from_bytes(u, bytes);
    for (int i = 254; i >= 0; i--) {
        const int bit = i == 254 || i == 3;
        fiat_25519_add(a, x[bit], z[bit]);
        fiat_25519_sub(b, x[bit], z[bit]);
        fiat_25519_add(c, x[!bit], z[!bit]);
        fiat_25519_sub(d, x[!bit], z[!bit]);
        fiat_25519_carry_square(aa, a);
        fiat_25519_carry_square(bb, b);
        fiat_25519_carry_mul(da, d, a);
        fiat_25519_carry_mul(cb, c, b);
        fiat_25519_add(a, da, cb);
        fiat_25519_sub(b, da, cb);
        fiat_25519_carry_square(x[!bit], a);
        fiat_25519_carry_square(t, b);
        fiat_25519_carry_mul(z[!bit], t, u);
        fiat_25519_carry_mul(x[bit], aa, bb);
        fiat_25519_sub(e, aa, bb);
        fiat_25519_carry_scmul_121666(t, e);
        fiat_25519_add(a, bb, t);
        fiat_25519_carry_mul(z[bit], e, a);
    }
    fiat_25519_relax(t, z[0]);
    for (int i = 253; i >= 0; i--) {
        fiat_25519_carry_square(t, t);
        if (i != 2 && i != 4) fiat_25519_carry_mul(t, t, z[0]);
    }
    fiat_25519_carry_mul(t, t, x[0]);
    fiat_25519_to_bytes(bytes, t);
    return memcmp(bytes, expected, sizeof expected) == 0;
}

/* Limbs are members of the user's own struct, which the compiler may take to be apart from any other. */
struct state {
    uint64_t delta, f[5], g[5], v[4], r[4];
};

static int divsteps_invert(void) {
    static const uint64_t one[4] = {1, 0xffffffff00000000, 0xffffffffffffffff, 0xfffffffe};
    struct state s = {1, {0}, {0x123456789, 5, 0, 77}, {0}, {0}};
    fiat_p256_montgomery_domain_field_element x, t;
    fiat_p256_to_montgomery(x, s.g);
    fiat_p256_msat(s.f);
    fiat_p256_set_one(s.r);
    for (int i = 0; i < (49 * 256 + 57) / 17; i++) {
        fiat_p256_divstep(&s.delta, s.f, s.g, s.v, s.r, s.delta, s.f, s.g, s.v, s.r);
    }
    fiat_p256_opp(t, s.v);
    fiat_p256_selectznz(s.v, (fiat_p256_uint1)(s.f[4] >> 63), s.v, t);
    fiat_p256_divstep_precomp(t);
    fiat_p256_mul(s.v, s.v, t);
    fiat_p256_mul(s.v, s.v, x);
    return s.v[0] == one[0] && s.v[1] == one[1] && s.v[2] == one[2] && s.v[3] == one[3];
}

/* With R = 2^504, 1 is stored as 2^280 + 2^56. One progenitor serves a root and an inverse. */
static int modarith_is_right(void) {
    static const spint one[Nlimbs] = {0, 1, 0, 0, 0, 1, 0, 0};
    spint x[Nlimbs], h[Nlimbs], root[Nlimbs];
    char bytes[Nbytes];
    modint(3, x);
    modmli(x, 3, x);
    modpro(x, h);
    modsqrt(x, h, root);
    modexp(root, bytes);
    const int has_root = modqr(h, x) && modqr(NULL, x) && bytes[Nbytes - 1] == 3;
    modinv(x, h, h);
    modmul(x, h, x);
    (void)modfsb(x);
    return has_root && memcmp(x, one, sizeof one) == 0;
}

int main(void) { return (x25519_is_right() ? 0 : 1) + (divsteps_invert() ? 0 : 2) + (modarith_is_right() ? 0 : 4); }
