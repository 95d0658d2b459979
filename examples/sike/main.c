/*
 * Tests and times SIDH and SIKE. It exits with 1 if a result is wrong, and with 2 on bad input.
 * BROKEN: Castryck and Decru (2022) recover the secret key. A benchmark only; protect nothing with it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "hex.h"
#include "platform.h"
#include "sike.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SAME(a, b) (memcmp(&(a), &(b), sizeof(a)) == 0)
#define TIMED_RUNS 21

/* All that one key exchange and one encapsulation produce. */
typedef struct {
    uint8_t alice_secret[SIDH_ALICE_SECRET_BYTES], bob_secret[SIDH_BOB_SECRET_BYTES];
    uint8_t alice_key[SIDH_PUBLIC_BYTES], bob_key[SIDH_PUBLIC_BYTES];
    uint8_t alice_shared[SIDH_SHARED_BYTES], bob_shared[SIDH_SHARED_BYTES];
    sike_key_pair keys;
    sike_ciphertext ciphertext;
    uint8_t sent[SIKE_SHARED_BYTES], received[SIKE_SHARED_BYTES];
} transcript;

static void alice_key(transcript *t) {
    random_bytes(t->alice_secret, sizeof t->alice_secret);
    sidh_public_key(t->alice_key, SIDH_ALICE, t->alice_secret);
}

static void bob_key(transcript *t) {
    random_bytes(t->bob_secret, sizeof t->bob_secret);
    sidh_public_key(t->bob_key, SIDH_BOB, t->bob_secret);
}

static void alice_shared(transcript *t) {
    sidh_shared_secret(t->alice_shared, SIDH_ALICE, t->alice_secret, t->bob_key);
}

static void bob_shared(transcript *t) {
    sidh_shared_secret(t->bob_shared, SIDH_BOB, t->bob_secret, t->alice_key);
}

static void generate(transcript *t) {
    sike_generate(&t->keys);
}

static void encapsulate(transcript *t) {
    uint8_t message[SIKE_MESSAGE_BYTES];

    random_bytes(message, sizeof message);
    sike_encapsulate(&t->ciphertext, t->sent, t->keys.public_key, message);
}

static void decapsulate(transcript *t) {
    sike_decapsulate(t->received, &t->keys, &t->ciphertext);
}

/* Each needs only the results of those before it. */
static const struct {
    const char *name;
    void (*run)(transcript *);
} operations[] = {
    {"SIDH Alice's public key", alice_key},
    {"SIDH Bob's public key", bob_key},
    {"SIDH Alice's shared secret", alice_shared},
    {"SIDH Bob's shared secret", bob_shared},
    {"SIKE key generation", generate},
    {"SIKE encapsulation", encapsulate},
    {"SIKE decapsulation", decapsulate},
};

static void expect(bool holds, const char *claim) {
    if (!holds) {
        fprintf(stderr, SIKE_NAME ": failed: %s\n", claim);
        exit(1);
    }
}

static bool is_rejected(const sike_key_pair *keys, const sike_ciphertext *ciphertext) {
    uint8_t shared[SIKE_SHARED_BYTES], rejection[SIKE_SHARED_BYTES];

    sike_decapsulate(shared, keys, ciphertext);
    shake256(rejection, sizeof rejection, keys->rejection_seed, sizeof keys->rejection_seed, ciphertext,
             sizeof *ciphertext);
    return SAME(shared, rejection);
}

static int round_trips(void) {
    uint8_t first_shared[SIDH_SHARED_BYTES];
    sike_ciphertext damaged;
    transcript t;

    for (size_t i = 0; i < COUNT(operations); i++) {
        operations[i].run(&t);
    }
    expect(SAME(t.alice_shared, t.bob_shared), "Alice and Bob agree");
    expect(SAME(t.sent, t.received), "decapsulation gives the secret that was sent");

    /* A wrong formula can collapse every curve to zero, on which both would agree too. */
    memcpy(first_shared, t.alice_shared, sizeof first_shared);
    t.alice_secret[0] ^= 1;
    alice_shared(&t);
    expect(!SAME(t.alice_shared, first_shared), "another secret gives another curve");

    damaged = t.ciphertext;
    damaged.masked_message[0] ^= 1;
    expect(is_rejected(&t.keys, &damaged), "a changed message is rejected");
    damaged = t.ciphertext;
    damaged.ephemeral_key[0] ^= 1;
    expect(is_rejected(&t.keys, &damaged), "a changed ephemeral key is rejected");
    memset(&damaged, 0, sizeof damaged);
    expect(is_rejected(&t.keys, &damaged), "a ciphertext of zeros is rejected");
    memset(&damaged, 0xff, sizeof damaged);
    expect(is_rejected(&t.keys, &damaged), "coordinates above p are rejected");

    puts(SIKE_NAME ": key exchange, encapsulation and implicit rejection work");
    return 0;
}

static int compare_times(const void *a, const void *b) {
    clock_t x = *(const clock_t *)a, y = *(const clock_t *)b;
    return (x > y) - (x < y);
}

static int timings(void) {
    clock_t times[COUNT(operations)][TIMED_RUNS];
    transcript t;

    for (size_t run = 0; run < TIMED_RUNS; run++) {
        for (size_t i = 0; i < COUNT(operations); i++) {
            clock_t start = clock();
            operations[i].run(&t);
            times[i][run] = clock() - start;
        }
        expect(SAME(t.alice_shared, t.bob_shared) && SAME(t.sent, t.received), "the timed runs agree");
    }
    printf(SIKE_NAME ": processor time, median of %d runs\n", TIMED_RUNS);
    for (size_t i = 0; i < COUNT(operations); i++) {
        qsort(times[i], TIMED_RUNS, sizeof(clock_t), compare_times);
        printf("%-28s%8.2f ms\n", operations[i].name, 1e3 * (double)times[i][TIMED_RUNS / 2] / CLOCKS_PER_SEC);
    }
    return 0;
}

typedef struct {
    uint8_t public_key[SIDH_PUBLIC_BYTES];
    sike_key_pair keys;
    sike_ciphertext ciphertext;
    uint8_t shared[SIKE_SHARED_BYTES];
} answer;

/* The step that fails to reproduce the answer, or NULL. */
static const char *wrong_step(const answer *known) {
    uint8_t public_key[SIDH_PUBLIC_BYTES], message[SIKE_MESSAGE_BYTES], shared[SIKE_SHARED_BYTES];
    sike_ciphertext ciphertext;

    sidh_public_key(public_key, SIDH_BOB, known->keys.secret);
    if (!SAME(public_key, known->public_key) || !SAME(public_key, known->keys.public_key)) return "key generation";

    sike_decapsulate(shared, &known->keys, &known->ciphertext);
    if (!SAME(shared, known->shared)) return "decapsulation";

    sike_decrypt(message, &known->keys, &known->ciphertext);
    sike_encapsulate(&ciphertext, shared, public_key, message);
    if (!SAME(ciphertext, known->ciphertext) || !SAME(shared, known->shared)) return "encapsulation";
    return NULL;
}

static bool read_hex(void *out, size_t length, const char *word) {
    return word && hex_decode(out, length, word);
}

static bool read_answer(answer *known, char *line) {
    static const char blanks[] = " \t\r\n";

    return read_hex(known->public_key, sizeof known->public_key, strtok(line, blanks)) &&
           read_hex(&known->keys, sizeof known->keys, strtok(NULL, blanks)) &&
           read_hex(&known->ciphertext, sizeof known->ciphertext, strtok(NULL, blanks)) &&
           read_hex(known->shared, sizeof known->shared, strtok(NULL, blanks)) && !strtok(NULL, blanks);
}

static int known_answers(void) {
    char line[4 * sizeof(answer)];
    unsigned count = 0;
    answer known;

    while (fgets(line, sizeof line, stdin)) {
        const char *step;

        count++;
        if (!read_answer(&known, line)) {
            fprintf(stderr, SIKE_NAME ": line %u: expected pk, sk, ct and ss in hex, of %zu, %zu, %zu and %zu bytes\n",
                    count, sizeof known.public_key, sizeof known.keys, sizeof known.ciphertext, sizeof known.shared);
            return 2;
        }
        step = wrong_step(&known);
        if (step) {
            fprintf(stderr, SIKE_NAME ": line %u: %s gives another answer\n", count, step);
            return 1;
        }
    }
    if (count == 0 || ferror(stdin)) {
        fputs(SIKE_NAME ": could not read answers from standard input\n", stderr);
        return 2;
    }
    printf(SIKE_NAME ": %u known answers hold\n", count);
    return 0;
}

int main(int argc, char **argv) {
    if (argc == 1) return round_trips();
    if (argc == 2 && strcmp(argv[1], "--time") == 0) return timings();
    if (argc == 2 && strcmp(argv[1], "--answers") == 0) return known_answers();
    fputs("SIDH and SIKE over " SIKE_NAME ": a broken scheme, kept only as a benchmark.\n\n"
          "  (no option)  run a key exchange and an encapsulation, and reject damaged ciphertexts\n"
          "  --time       time each operation\n"
          "  --answers    check lines of `pk sk ct ss`, in hex, from standard input\n",
          stderr);
    return 2;
}
