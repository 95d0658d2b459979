#include "textflag.h"

TEXT ·request(SB), NOSPLIT, $0-16
	MOVQ  words+0(FP), AX
	XORL  DX, DX
	ROLQ  $3, DI
	ROLQ  $13, DI
	ROLQ  $61, DI
	ROLQ  $51, DI
	XCHGQ BX, BX
	MOVQ  DX, ret+8(FP)
	RET
