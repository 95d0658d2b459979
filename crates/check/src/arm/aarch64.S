/* What differs between ELF and Mach-O. `hint 34` is `bti c`, which older processors pass over. */
#if !defined(__aarch64__) || defined(__ILP32__) || defined(__AARCH64EB__)
#  error This file is for little-endian AArch64 with 64-bit pointers.
#elif defined(__ELF__)
#  define BEGIN(name) .text; .p2align 4; .globl name; .type name, %function; name: .cfi_startproc; hint 34
#  define END(name) .cfi_endproc; .size name, . - name
#  define CONSTANTS() .section .rodata; .p2align 4; .Lconstants:
#  define FIND_CONSTANTS(reg) adrp reg, .Lconstants; add reg, reg, :lo12:.Lconstants
    /* The stack is not executable, and the code suits branch targets (BTI) and signed return addresses (PAC). */
    .section .note.GNU-stack, "", %progbits
    .section .note.gnu.property, "a", %note
    .p2align 3
    .long 4, 16, 5
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0
#elif defined(__APPLE__)
#  define BEGIN(name) .text %% .p2align 4 %% .globl _##name %% _##name: %% .cfi_startproc %% hint 34
#  define END(name) .cfi_endproc
#  define CONSTANTS() .const %% .p2align 4 %% lconstants:
#  define FIND_CONSTANTS(reg) adrp reg, lconstants@PAGE %% add reg, reg, lconstants@PAGEOFF
#else
#  error This file is for ELF and Mach-O.
#endif
