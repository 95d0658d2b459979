/*
 * What differs between ELF, Mach-O and Windows: symbols, sections and unwind information.
 * No symbol leaves the library: the C file defines the functions that users call.
 * Each function has a section of its own, so that a linker can drop those that nothing calls.
 */
#if !defined(__x86_64__) || defined(__ILP32__)
#  error This file is for x86-64 with 64-bit pointers.
#elif defined(__ELF__)
#  define LOCAL(name) .section .text.name, "ax", @progbits; .p2align 6; .type name, @function; name: .cfi_startproc
#  define BEGIN(name) .globl name; .hidden name; LOCAL(name); endbr64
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
#  define LOCAL(name) .text; .p2align 6; name: .cfi_startproc
#  define BEGIN(name) .globl _##name; .private_extern _##name; LOCAL(_##name)
#  define END(name) .cfi_endproc
#  define CONSTANTS() .const; .p2align 6
    .subsections_via_symbols
#else
#  if defined(__MINGW32__) || defined(__CYGWIN__)
#    define HIDE(name) .section .drectve; .ascii " -exclude-symbols:", #name
#  else
#    define HIDE(name)
#  endif
#  define START(name, class) .p2align 6; .def name; .scl class; .type 32; .endef; .seh_proc name; name:
#  define LOCAL(name) .section .text$name, "xr"; START(name, 3)
#  define BEGIN(name) HIDE(name); .section .text$name, "xr"; .linkonce one_only; .globl name; START(name, 2)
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
