/* Reads lines of a command and two strings of hexadecimal bytes, and answers each with a line. */
#include <stdio.h>
#include <string.h>

#include FIELD_HEADER

static uint8_t first[512], second[512], out[512];
static size_t first_len, second_len;

static size_t read_hex(uint8_t *bytes, const char *text) {
    size_t n = 0;
    while (sscanf(text + 2 * n, "%2hhx", &bytes[n]) == 1) {
        n++;
    }
    return n;
}

static void print(uint32_t ok, const uint8_t *bytes, size_t n) {
    for (size_t i = 0; i < n; i++) {
        printf("%02x", bytes[i]);
    }
    puts(ok ? "" : " refused");
}

/* RFC 7748, section 5.2. The result goes over the peer's key. */
static void iterate(void) {
    for (int i = 0; i < 1000; i++) {
        memcpy(out, first, first_len);
        FIELD(dh)(second, first, second, second_len);
        memcpy(first, second, first_len);
        memcpy(second, out, first_len);
    }
    print(1, first, first_len);
}

enum { STACK_BYTES = 1 << 16 };
static uint8_t remains[2][STACK_BYTES], *copy_to;

/* Saves what earlier calls have left below the caller's frame, and paints over it. */
__attribute__((noinline)) static void sweep(void) {
    uint8_t stack[STACK_BYTES];
    __asm__ volatile("" : : "r"(stack) : "memory");
    memcpy(copy_to, stack, sizeof stack);
    memset(stack, 0x5a, sizeof stack);
    __asm__ volatile("" : : "r"(stack) : "memory");
}

static void public_key(void) { FIELD(public_key)(out, first); }
static void dh(void) { FIELD(dh)(out, first, second, second_len); }

/* The control: the field's functions wipe nothing. */
static void invert(void) {
    static FIELD(fe) x;
    FIELD(from_bytes_reduce)(&x, first, first_len);
    FIELD(inv)(&x, &x);
}

__attribute__((noinline)) static void observe(void (*volatile work)(void)) {
    sweep();
    work();
    sweep();
    __asm__ volatile("" : : : "memory");
}

/* Whether what `work` leaves on the stack depends on the secret. */
static const char *leaves(void (*work)(void)) {
    static volatile int run;
    for (run = 0; run < 2; run = run + 1) {
        copy_to = remains[run];
        first[first_len / 2] ^= 0x10;
        observe(work);
    }
    return memcmp(remains[0], remains[1], STACK_BYTES) ? "dirty" : "clean";
}

#ifdef HAS_GROUP
/* Whether the three multiplications agree on scalars made of the two strings. */
static int group_is_consistent(void) {
    FIELD(scalar_fe) k, l, both;
    FIELD(point) p, sum, fixed, variable;
    FIELD(scalar_from_bytes_reduce)(&k, first, first_len);
    FIELD(scalar_from_bytes_reduce)(&l, second, second_len);
    FIELD(scalar_sqr)(&both, &l);
    FIELD(scalar_add)(&both, &both, &k);
    FIELD(point_mul_base)(&p, &l);
    FIELD(point_mul2_vartime)(&sum, &k, &l, &p);
    FIELD(point_mul_base)(&fixed, &both);
    FIELD(point_generator)(&variable);
    FIELD(point_mul)(&variable, &both, &variable);
    return FIELD(point_eq)(&sum, &fixed) && FIELD(point_eq)(&sum, &variable) && !FIELD(point_eq)(&sum, &p);
}
#endif

int main(void) {
    char command[16], a[1025], b[1025];
    while (scanf("%15s %1024s %1024s", command, a, b) == 3) {
        first_len = read_hex(first, a);
        second_len = read_hex(second, b);
        if (!strcmp(command, "public")) {
            print(FIELD(public_key)(out, first), out, F_PUBLIC_BYTES);
        } else if (!strcmp(command, "dh")) {
            print(FIELD(dh)(out, first, second, second_len), out, F_SHARED_BYTES);
        } else if (!strcmp(command, "iterate")) {
            iterate();
        } else if (!strcmp(command, "stack")) {
            printf("%s ", leaves(public_key));
            printf("%s ", leaves(dh));
            printf("%s\n", leaves(invert));
#ifdef HAS_GROUP
        } else if (!strcmp(command, "group")) {
            puts(group_is_consistent() ? "consistent" : "wrong");
#endif
        }
    }
    return 0;
}
