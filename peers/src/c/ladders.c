/* One ladder on three fields: ours, and GMP's two. */
#include <stdio.h>

#include "chain.h"
#include "f.c"
#include "gmp_field.h"

static const uint64_t scalar[4] = {0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x882efa98ec4e6c89};

#define FIELD(name) f_##name
#include "ladder.h"
#define FIELD(name) sec_##name
#include "ladder.h"
#define FIELD(name) var_##name
#include "ladder.h"

const char *version(void) {
  return gmp_version;
}
