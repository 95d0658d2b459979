/* A bare program for a small core, into which the field or curve `f` is inlined. It reads its secrets from standard
 * input. With LEAK it branches on one, to show that the comparison of traces can see that. */
#include "f.c"

static uint8_t secrets[256];
static volatile uint8_t sink;

static void system_call(uint32_t arm, uint32_t riscv, uintptr_t first, void *second, size_t third) {
#if defined(__riscv)
    register uintptr_t a0 __asm__("a0") = first, a1 __asm__("a1") = (uintptr_t)second, a2 __asm__("a2") = third;
    register uint32_t a7 __asm__("a7") = riscv;
    (void)arm;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
#else
    register uintptr_t r0 __asm__("r0") = first, r1 __asm__("r1") = (uintptr_t)second, r2 __asm__("r2") = third;
    register uint32_t r3 __asm__("r3") = arm;
    (void)riscv;
    __asm__ volatile("push {r7}\nmov r7, r3\nsvc 0\npop {r7}" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3) : "memory");
#endif
}

/* Compilers may call these in any program. */
void *memcpy(void *to, const void *from, size_t n) {
    while (n-- > 0) ((volatile uint8_t *)to)[n] = ((const uint8_t *)from)[n];
    return to;
}

void *memset(void *to, int byte, size_t n) {
    while (n-- > 0) ((volatile uint8_t *)to)[n] = (uint8_t)byte;
    return to;
}

#if defined(__arm__)
/* Cortex-M0 has no long multiply, and libgcc's branches on a carry. This one has no branch. */
uint64_t __aeabi_lmul(uint64_t a, uint64_t b) {
    const uint32_t halves[4] = {a & 0xffff, (uint32_t)a >> 16, b & 0xffff, (uint32_t)b >> 16};
    const uint32_t low = halves[0] * halves[2], first = halves[1] * halves[2] + (low >> 16);
    const uint32_t second = halves[0] * halves[3] + (first & 0xffff);
    const uint32_t crossed = (uint32_t)a * (uint32_t)(b >> 32) + (uint32_t)(a >> 32) * (uint32_t)b;
    const uint32_t high = halves[1] * halves[3] + (first >> 16) + (second >> 16) + crossed;
    return (uint64_t)high << 32 | second << 16 | (low & 0xffff);
}
#endif

/* Each flag comes from one inlined function, or from the caller's own arithmetic, and steers the next. */
__attribute__((flatten, noinline)) static void choose(f_fe *x, f_fe *y) {
    f_cswap(x, y, secrets[0] & 1);
    f_select(x, x, y, secrets[1] >> 7);
    f_cswap(x, y, secrets[2] == 0);
    f_select(y, x, y, f_is_zero(x));
    f_cswap(x, y, f_is_odd(y));
    f_select(x, y, x, f_eq(x, y));
    f_cswap(x, y, f_from_bytes(y, secrets + 3));
    f_neg(x, x);
    f_half(x, x);
    f_sub(y, x, y);
}

void _start(void) {
    f_fe x, y;
    uint8_t out[sizeof secrets];
    system_call(3, 63, 0, secrets, sizeof secrets);
#if defined(LEAK)
    if (secrets[0] & 1) sink = 1;
#endif
    f_from_bytes_reduce(&x, secrets + 4, F_BYTES);
    f_from_bytes_reduce(&y, secrets + 128, F_BYTES);
    choose(&x, &y);
    f_cswap(&x, &y, f_is_square(&x));
    f_inv(&x, &x);
    f_cswap(&x, &y, f_sqrt(&y, &x));
    f_pow(&x, &x, secrets, 2);
    f_mul(&x, &x, &y);
    f_to_bytes(out, &x);
    sink = out[0];
#if defined(F_SECRET_BYTES)
    sink = (uint8_t)f_public_key(out, secrets);
    sink = (uint8_t)f_dh(out, secrets + 128, out, F_PUBLIC_BYTES);
#endif
    system_call(1, 93, 0, 0, 0);
}
