/* Prints how many words of the shared value are in a register after dh has returned.
 * A signal puts every register on a stack, as the dynamic linker does on a first call. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include FIELD_HEADER

static uint8_t secret[F_SECRET_BYTES] = {8, 1, 2, 3, 4, 5, 6, 7, 8, 9}, peer[F_PUBLIC_BYTES];
static uint8_t shared[F_SHARED_BYTES], handler_stack[1 << 16];

static void ignore(int number) { (void)number; }

int main(void) {
    const stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    const struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_ONSTACK};
    if (sigaltstack(&stack, NULL) || sigaction(SIGUSR1, &action, NULL) || raise(SIGUSR1)) return 1;
    if (!f_public_key(peer, secret) || !f_dh(shared, secret, peer, sizeof peer) || raise(SIGUSR1)) return 1;
    int found = 0;
    for (size_t i = 0; i + 4 <= sizeof shared; i += 4) {
        found += memmem(handler_stack, sizeof handler_stack, shared + i, 4) != NULL;
    }
    printf("%d\n", found);
}
