/* The start of a driver. The registers, a function for each call, and the table of those follow. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include FIELD_HEADER

#if defined(__has_include) && defined(LIMBSMITH_VALGRIND)
#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#define SECRET(start, size) (void)VALGRIND_MAKE_MEM_UNDEFINED(start, size)
#define PUBLIC(start, size) (void)VALGRIND_MAKE_MEM_DEFINED(start, size)
#endif
#endif
#ifndef SECRET
#define SECRET(start, size) (void)0
#define PUBLIC(start, size) (void)0
#endif

static volatile int phase;
static volatile uint8_t table[256];

void limbsmith_begin(void);
void limbsmith_end(void);
__attribute__((noinline)) void limbsmith_begin(void) { phase = 1; }
__attribute__((noinline)) void limbsmith_end(void) { phase = 0; }

static int next(void) {
    int character = getchar();
    return character == ' ' || character == '\n' || character == EOF ? 0 : character;
}

static size_t number(void) {
    size_t value = 0;
    for (int digit = next(); digit; digit = next()) {
        value = 10 * value + (size_t)(digit - '0');
    }
    return value;
}

/* No longer than it must be, so that a sanitiser sees an access past its end. */
static void *allocate(size_t size) {
    void *block = malloc(size ? size : 1);
    if (!block) {
        abort();
    }
    return block;
}

static int nibble(int digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

static void *bytes(void) {
    static uint8_t buffer[1 << 16];
    size_t size = 0;
    for (int digit = next(); digit; digit = next()) {
        if (digit != '-' && size < sizeof buffer) {
            buffer[size++] = (uint8_t)(16 * nibble(digit) + nibble(next()));
        }
    }
    return memcpy(allocate(size), buffer, size);
}

/* Each word with its low byte first, on any processor. */
#define PRINT(words, count)                                                                                            \
    for (size_t i = 0; i < (count) * sizeof *(words); i++) {                                                           \
        printf(i ? "%02x" : " %02x", (unsigned)((words)[i / sizeof *(words)] >> i % sizeof *(words) * 8 & 255));       \
    }

/* Leaks on purpose: a method that misses it is blind. */
static void control(int by_index) {
    uint8_t secret = (uint8_t)number();
    SECRET(&secret, 1);
    limbsmith_begin();
    if (by_index) {
        phase = table[secret];
    } else if (secret & 1) {
        table[0] = table[1];
        limbsmith_begin();
    }
    limbsmith_end();
    PUBLIC(&secret, 1);
}

static void control_branch(void) { control(0); }
static void control_index(void) { control(1); }

typedef struct {
    const char *name;
    void (*run)(void);
} command;

static int serve(const command *commands, size_t count) {
    for (;;) {
        char name[256] = {0};
        size_t i = 0;
        while (i < sizeof name - 1 && (name[i] = (char)next()) != 0) {
            i++;
        }
        if (i == 0) {
            return 0;
        }
        for (i = 0; strcmp(commands[i].name, name) != 0;) {
            if (++i == count) {
                fprintf(stderr, "there is no function %s\n", name);
                return 1;
            }
        }
        commands[i].run();
        putchar('\n');
    }
}
