/*
 * SIDH on Montgomery curves y^2 = x^3 + Ax^2 + x. The arithmetic is generated from formulas/.
 * BROKEN: Castryck and Decru (2022) recover the secret key. A benchmark only; protect nothing with it.
 */
#include "sidh.h"

#include <limits.h>

#include "hex.h"

/* The x-coordinate x/z. */
typedef struct {
    fp_fe2 x, z;
} point;

/* (plus : minus) = (A + 2 : A - 2). */
typedef struct {
    fp_fe2 plus, minus;
} curve;

/* The points that each isogeny must carry along. The nodes live on the stack. */
typedef struct point_list {
    point head;
    struct point_list *rest;
} point_list;

static void times4(point *p, const curve *e) {
    fp_point_double(&p->x, &p->z, &p->x, &p->z, &e->plus, &e->minus);
    fp_point_double(&p->x, &p->z, &p->x, &p->z, &e->plus, &e->minus);
}

static void times3(point *p, const curve *e) {
    fp_point_triple(&p->x, &p->z, &p->x, &p->z, &e->plus, &e->minus);
}

static void isogeny4(curve *image, const point *kernel, point_list *carried) {
    fp_fe2 sum, difference, scale;

    fp_isogeny4_curve(&image->plus, &image->minus, &sum, &difference, &scale, &kernel->x, &kernel->z);
    for (; carried; carried = carried->rest) {
        point *p = &carried->head;
        fp_isogeny4_point(&p->x, &p->z, &p->x, &p->z, &sum, &difference, &scale);
    }
}

static void isogeny3(curve *image, const point *kernel, point_list *carried) {
    fp_fe2 sum, difference;

    fp_isogeny3_curve(&image->plus, &image->minus, &sum, &difference, &kernel->x, &kernel->z);
    for (; carried; carried = carried->rest) {
        point *p = &carried->head;
        fp_isogeny3_point(&p->x, &p->z, &p->x, &p->z, &sum, &difference);
    }
}

/* A party's secret isogeny is a chain of `steps` isogenies of one small degree, 4 or 3. */
typedef struct {
    unsigned steps, secret_bits;
    void (*multiply)(point *, const curve *);
    void (*isogeny)(curve *, const point *, point_list *);
    /* To multiply a point by the degree, and to map one: a product counts 3, and a square 2. */
    unsigned multiply_cost, map_cost;
    const char *own_basis, *other_basis;
} role;

#define MAX_STEPS SIKE_E3
#if SIKE_E2 % 2 != 0 || SIKE_E2 / 2 > MAX_STEPS
#error "Alice's chain must consist of at most e3 isogenies of degree 4"
#endif

static const role roles[] = {
    [SIDH_ALICE] = {SIKE_E2 / 2, SIKE_E2, times4, isogeny4, 32, 22, SIKE_BASIS2, SIKE_BASIS3},
    [SIDH_BOB] = {SIKE_E3, SIKE_SECRET3_BITS, times3, isogeny3, 31, 16, SIKE_BASIS3, SIKE_BASIS2},
};

/*
 * To take n steps, set the generator aside, multiply a copy by degree^m, and take the n - m steps
 * that the copy generates. They carry the generator along, and its image gives the other m.
 * This finds the cheapest m for each n.
 */
static void plan_splits(unsigned split[MAX_STEPS + 1], const role *party) {
    unsigned long cost[MAX_STEPS + 1] = {0};

    for (unsigned n = 2; n <= party->steps; n++) {
        cost[n] = ULONG_MAX;
        for (unsigned m = 1; m < n; m++) {
            unsigned long total = cost[n - m] + cost[m] + m * party->multiply_cost + (n - m) * party->map_cost;
            if (total < cost[n]) {
                cost[n] = total;
                split[n] = m;
            }
        }
    }
}

/* Moves `e` and `carried` through the isogeny whose kernel `generator` has order degree^steps. */
static void walk(curve *e, point_list *carried, const point *generator, unsigned steps, const role *party,
                 const unsigned *split) {
    point_list aside = {*generator, carried};

    for (; steps > 1; steps = split[steps]) {
        point multiple = aside.head;
        for (unsigned i = 0; i < split[steps]; i++) {
            party->multiply(&multiple, e);
        }
        walk(e, &aside, &multiple, steps - split[steps], party, split);
    }
    party->isogeny(e, &aside.head, carried);
}

static void divide(fp_fe2 *r, const fp_fe2 *a, const fp_fe2 *b) {
    fp_fe2 inverse;

    fp_fe2_inv(&inverse, b);
    fp_fe2_mul(r, a, &inverse);
}

static void swap_if(point *p, point *q, uint32_t flag) {
    fp_fe2_cswap(&p->x, &q->x, flag);
    fp_fe2_cswap(&p->z, &q->z, flag);
}

/* P + [secret]Q from the basis (P, Q, P - Q), lowest bit first. */
static point ladder(const curve *e, const point basis[3], const uint8_t *secret, unsigned bits) {
    /* After i bits, power = [2^i]Q, sum = P + [secret mod 2^i]Q, and gap = power - sum. */
    point sum = basis[0], power = basis[1], gap = basis[2];
    uint32_t swapped = 0;
    fp_fe2 a24;

    fp_fe2_sub(&a24, &e->plus, &e->minus);
    divide(&a24, &e->plus, &a24);
    for (unsigned i = 0; i < bits; i++) {
        /* A one adds the power to the sum, and a zero adds it to the gap. */
        uint32_t zero = ~(uint32_t)(secret[i / 8] >> (i % 8)) & 1;
        swap_if(&sum, &gap, swapped ^ zero);
        swapped = zero;
        fp_ladder_step(&power.x, &power.z, &sum.x, &sum.z, &power.x, &power.z, &sum.x, &sum.z, &gap.x, &gap.z,
                       &a24);
    }
    swap_if(&sum, &gap, swapped);
    return sum;
}

/* Takes the isogeny with kernel P + [secret]Q from the curve of the basis, and returns its image. */
static curve secret_isogeny(point_list *carried, const role *party, const uint8_t *secret, const point basis[3]) {
    unsigned split[MAX_STEPS + 1];
    point generator;
    curve e;

    fp_curve_through(&e.plus, &e.minus, &basis[0].x, &basis[1].x, &basis[2].x);
    generator = ladder(&e, basis, secret, party->secret_bits);
    plan_splits(split, party);
    walk(&e, carried, &generator, party->steps, party, split);
    return e;
}

static void decode_basis(point basis[3], const uint8_t in[SIDH_PUBLIC_BYTES]) {
    for (size_t i = 0; i < 3; i++) {
        fp_from_bytes_reduce(&basis[i].x.c0, in + 2 * i * FP_BYTES, FP_BYTES);
        fp_from_bytes_reduce(&basis[i].x.c1, in + (2 * i + 1) * FP_BYTES, FP_BYTES);
        fp_one(&basis[i].z.c0);
        fp_zero(&basis[i].z.c1);
    }
}

static void starting_basis(point basis[3], const char *hex) {
    uint8_t bytes[SIDH_PUBLIC_BYTES];

    hex_decode(bytes, sizeof bytes, hex);
    decode_basis(basis, bytes);
}

static void encode_quotient(uint8_t out[2 * FP_BYTES], const fp_fe2 *a, const fp_fe2 *b) {
    fp_fe2 quotient;

    divide(&quotient, a, b);
    fp_to_bytes(out, &quotient.c0);
    fp_to_bytes(out + FP_BYTES, &quotient.c1);
}

void sidh_public_key(uint8_t public_key[SIDH_PUBLIC_BYTES], sidh_party party, const uint8_t *secret) {
    point own[3], other[3];
    point_list images[3];

    starting_basis(own, roles[party].own_basis);
    starting_basis(other, roles[party].other_basis);
    for (size_t i = 0; i < 3; i++) {
        images[i] = (point_list){other[i], i < 2 ? &images[i + 1] : NULL};
    }
    secret_isogeny(images, &roles[party], secret, own);
    for (size_t i = 0; i < 3; i++) {
        encode_quotient(public_key + 2 * i * FP_BYTES, &images[i].head.x, &images[i].head.z);
    }
}

void sidh_shared_secret(uint8_t shared[SIDH_SHARED_BYTES], sidh_party party, const uint8_t *secret,
                        const uint8_t other_key[SIDH_PUBLIC_BYTES]) {
    fp_fe2 numerator, denominator;
    point basis[3];
    curve e;

    decode_basis(basis, other_key);
    e = secret_isogeny(NULL, &roles[party], secret, basis);
    fp_j_invariant(&numerator, &denominator, &e.plus, &e.minus);
    encode_quotient(shared, &numerator, &denominator);
}
