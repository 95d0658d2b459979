/* A whole program: one product and one square, between calls that mark them in QEMU's log. */
#include "f.h"

static f_fe x, y;

__attribute__((noipa)) void mark(void) {}

void _start(void) {
    mark();
    f_mul(&x, &x, &y);
    mark();
    f_sqr(&x, &x);
    mark();
    __builtin_trap();
}
