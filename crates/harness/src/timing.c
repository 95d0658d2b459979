/* Reads lines of "operation count", and answers each with the nanoseconds that so many calls took. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <string.h>
#include <time.h>

#include FIELD_SOURCE

static FIELD(fe) first, second;

/* Each call waits for the last, and the compiler learns nothing of the other operand. */
#define CHAIN(name, step)                                                                                              \
    static __attribute__((noinline)) void chain##name(unsigned long count) {                                           \
        FIELD(fe) x = first;                                                                                           \
        while (count--) {                                                                                              \
            const FIELD(fe) *y = &second;                                                                              \
            __asm__ volatile("" : "+r"(y));                                                                            \
            step;                                                                                                      \
        }                                                                                                              \
        first = x;                                                                                                     \
    }

CHAIN(Add, FIELD(add)(&x, &x, y))
CHAIN(Sub, FIELD(sub)(&x, &x, y))
CHAIN(Mul, FIELD(mul)(&x, &x, y))
CHAIN(Sqr, FIELD(sqr)(&x, &x))
CHAIN(Dot2, FIELD(dot2)(&x, &x, y, y, &x))
CHAIN(Inv, FIELD(inv)(&x, &x))
CHAIN(Sqrt, FIELD(sqrt)(&x, &x))
CHAIN(IsSquare, FIELD(select)(&x, &x, y, FIELD(is_square)(&x)))

static const struct {
    const char *name;
    void (*run)(unsigned long count);
} chains[] = {
    {"add", chainAdd},   {"sub", chainSub}, {"mul", chainMul},   {"sqr", chainSqr},
    {"dot2", chainDot2}, {"inv", chainInv}, {"sqrt", chainSqrt}, {"is_square", chainIsSquare},
};

static double nanoseconds(void (*run)(unsigned long count), unsigned long count) {
    struct timespec start, end;
    FIELD(sqr)(&first, &second);
    clock_gettime(CLOCK_MONOTONIC, &start);
    run(count);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

int main(void) {
    uint8_t bytes[FIELD_BYTES + 8];
    char name[16];
    unsigned long count;
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(i * 157 + 83);
    }
    FIELD(from_bytes_reduce)(&second, bytes, sizeof bytes);
    while (scanf("%15s %lu", name, &count) == 2) {
        size_t i = 0;
        while (strcmp(chains[i].name, name) != 0) {
            if (++i == sizeof chains / sizeof chains[0]) {
                return 1;
            }
        }
        printf("%.0f\n", nanoseconds(chains[i].run, count));
        fflush(stdout);
    }
    return 0;
}
