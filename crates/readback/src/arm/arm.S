/*
 * No symbol leaves the library: the C file defines the functions that users call.
 * Each function has a section of its own, so that a linker can drop those that nothing calls.
 */
#if !defined(__arm__) || !defined(__ELF__) || defined(__ARMEB__)
#  error This file is for little-endian 32-bit ARM, in ELF.
#endif
#define DECLARE(name) .globl name; .hidden name; .type name, %function
#define BEGIN(name) .section .text.name, "ax", %progbits; .p2align 2; DECLARE(name); name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name
#define CONSTANTS() .section .rodata; .p2align 4; .Lconstants:
#if defined(__linux__) || defined(__FreeBSD__)
    .section .note.GNU-stack, "", %progbits
#endif
    .cfi_sections .debug_frame
    .syntax unified
