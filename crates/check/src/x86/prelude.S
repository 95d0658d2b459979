/* What differs between ELF, Mach-O and Windows: symbols, sections and unwind information. */
#if !defined(__x86_64__) || defined(__ILP32__)
#  error This file is for x86-64 with 64-bit pointers.
#elif defined(__ELF__)
#  define BEGIN(name) .text; .p2align 6; .globl name; .type name, @function; name: .cfi_startproc; endbr64
#  define END(name) .cfi_endproc; .size name, . - name
#  define CONSTANTS() .section .rodata; .p2align 6
    /* The stack is not executable, and the code suits branch tracking and shadow stacks (CET). */
    .section .note.GNU-stack, "", @progbits
    .section .note.gnu.property, "a", @note
    .p2align 3
    .long 4, 16, 5
    .asciz "GNU"
    .long 0xc0000002, 4, 3, 0
#elif defined(__APPLE__)
#  define BEGIN(name) .text; .p2align 6; .globl _##name; _##name: .cfi_startproc
#  define END(name) .cfi_endproc
#  define CONSTANTS() .const; .p2align 6
#else
#  define BEGIN(name) .text; .p2align 6; .globl name; .def name; .scl 2; .type 32; .endef; .seh_proc name; name:
#  define END(name) .seh_endproc
#  define CONSTANTS() .section .rdata, "dr"; .p2align 6
#endif
#if defined(__ELF__) || defined(__APPLE__)
#  define SAVE(reg) push reg; .cfi_adjust_cfa_offset 8; .cfi_rel_offset reg, 0
#  define RESERVE(bytes) sub $(bytes), %rsp; .cfi_adjust_cfa_offset bytes
#  define END_PROLOGUE()
#  define RELEASE(bytes) add $(bytes), %rsp; .cfi_adjust_cfa_offset -bytes
#  define RESTORE(reg) pop reg; .cfi_adjust_cfa_offset -8; .cfi_restore reg
#else
#  define SAVE(reg) push reg; .seh_pushreg reg
#  define RESERVE(bytes) sub $(bytes), %rsp; .seh_stackalloc bytes
#  define END_PROLOGUE() .seh_endprologue
#  define RELEASE(bytes) add $(bytes), %rsp
#  define RESTORE(reg) pop reg
#endif
