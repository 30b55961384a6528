//go:build !purego

#include "textflag.h"

// SPLAT fills the vector Y, whose lower half is X, with the low byte of AX.
#define SPLAT(X, Y) \
	VMOVD        AX, X; \
	VPBROADCASTB X, Y

// HITS sets the 32 bits of R from the 32 bytes at OFFSET(SI).
#define HITS(OFFSET, R) \
	VMOVDQU   OFFSET(SI), Y4; \
	VPCMPEQB  Y4, Y0, Y5;     \
	VPCMPEQB  Y4, Y1, Y6;     \
	VPCMPEQB  Y4, Y2, Y7;     \
	VPCMPEQB  Y4, Y3, Y4;     \
	VPOR      Y5, Y6, Y5;     \
	VPOR      Y7, Y4, Y4;     \
	VPOR      Y5, Y4, Y4;     \
	VPMOVMSKB Y4, R

// func findByAVX2(masks []uint64, data []byte, a, b byte)
TEXT ·findByAVX2(SB), NOSPLIT, $0-50
	MOVQ    masks_base+0(FP), DI
	MOVQ    masks_len+8(FP), CX
	MOVQ    data_base+24(FP), SI
	MOVBLZX a+48(FP), AX
	SPLAT(X0, Y0)
	MOVBLZX b+49(FP), AX
	SPLAT(X1, Y1)
	MOVL    $0x0d, AX
	SPLAT(X2, Y2)
	MOVL    $0x0a, AX
	SPLAT(X3, Y3)
	TESTQ   CX, CX
	JZ      done

block:
	HITS(0, AX)
	HITS(32, BX)
	MOVL AX, (DI)
	MOVL BX, 4(DI)
	ADDQ $64, SI
	ADDQ $8, DI
	DECQ CX
	JNZ  block

done:
	VZEROUPPER
	RET
