// Whether the processor has the instructions. Until it is set, the portable code runs.
GLOBL enabled<>(SB), NOPTR, $1

TEXT ·$CPUID(SB), NOSPLIT, $0-16
	MOVL  leaf+0(FP), AX
	XORL  CX, CX
	CPUID
	MOVL  AX, eax+8(FP)
	MOVL  BX, ebx+12(FP)
	RET

TEXT ·$ENABLE(SB), NOSPLIT, $0-1
	MOVB on+0(FP), AX
	MOVB AX, enabled<>(SB)
	RET
