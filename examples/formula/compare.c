/*
 * Times the ladder step as one formula, and as separate calls of the same field.
 *
 *     limbsmith field "2^255 - 19" --name f --formula ladder_step.txt
 *     cc -O2 -I f compare.c -o compare && ./compare
 *
 * With --target native, compile f/f_x86_64.S too.
 */
#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <time.h>

/* Included, so that the compiler may inline the separate calls too. */
#include "f.c"

enum { STEPS = 500, ROUNDS = 2000 };

typedef struct { f_fe x1, x2, z2, x3, z3; } ladder;

static void fused(ladder *s) {
    f_ladder_step(&s->x2, &s->z2, &s->x3, &s->z3, &s->x1, &s->x2, &s->z2, &s->x3, &s->z3);
}

static void separate(ladder *s) {
    f_fe a, b, da, cb, e, t;

    f_add(&a, &s->x2, &s->z2);
    f_sub(&b, &s->x2, &s->z2);
    f_sub(&t, &s->x3, &s->z3);
    f_mul(&da, &t, &a);
    f_add(&t, &s->x3, &s->z3);
    f_mul(&cb, &t, &b);
    f_sqr(&a, &a);
    f_sqr(&b, &b);
    f_sub(&e, &a, &b);
    f_sub(&t, &da, &cb);
    f_sqr(&t, &t);
    f_mul(&s->z3, &s->x1, &t);
    f_add(&t, &da, &cb);
    f_sqr(&s->x3, &t);
    f_mul(&s->x2, &a, &b);
    f_mul_u32(&t, &e, 121665);
    f_add(&t, &a, &t);
    f_mul(&s->z2, &e, &t);
}

static double nanoseconds(void) {
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

int main(void) {
    void (*volatile steps[2])(ladder *) = {fused, separate};
    double best[2] = {1e30, 1e30};
    ladder state[2];

    f_from_u32(&state[0].x1, 9);
    f_from_u32(&state[0].x2, 2);
    f_from_u32(&state[0].z2, 3);
    f_from_u32(&state[0].x3, 5);
    f_from_u32(&state[0].z3, 7);
    state[1] = state[0];
    /* The two take turns, and the fastest round of each counts. */
    for (int round = 0; round < 2 * ROUNDS; round++) {
        int way = round % 2;
        double start = nanoseconds(), time;
        for (int i = 0; i < STEPS; i++) {
            steps[way](&state[way]);
        }
        time = (nanoseconds() - start) / STEPS;
        best[way] = time < best[way] ? time : best[way];
    }
    printf("fused %.1f ns, separate calls %.1f ns\n", best[0], best[1]);
    return f_eq(&state[0].x2, &state[1].x2) && f_eq(&state[0].z3, &state[1].z3) ? 0 : 1;
}
