/* The functions are written for the System V convention. On Windows, these two adapt them to Microsoft's. */
#if defined(_WIN32) || defined(__CYGWIN__) || defined(LIMBSMITH_MS_ABI)
#  define FIRST_ARGUMENTS() mov %rcx, %rdi; mov %rdx, %rsi; mov %r8, %rdx; mov %r9, %rcx
#  define ENTER() SAVE(%rdi); SAVE(%rsi); FIRST_ARGUMENTS(); mov 56(%rsp), %r8; mov 64(%rsp), %r9
#  define LEAVE() RESTORE(%rsi); RESTORE(%rdi)
#  define SEVENTH 72 /* the offset of the seventh argument, after ENTER */
#else
#  define ENTER()
#  define LEAVE()
#  define SEVENTH 8
#endif
