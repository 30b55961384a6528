//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// SPLAT fills the vector Y, whose lower half is X, with the low byte of AX.
#define SPLAT(X, Y) \
	VMOVD        AX, X; \
	VPBROADCASTB X, Y

// HALF sets half H of each mask of the Block at DI, from 32 of the bytes at SI, which it also ORs into Y8.
#define HALF(H) \
	VMOVDQU   (32*H)(SI), Y4;                \
	VPOR      Y4, Y8, Y8;                    \
	VPCMPEQB  Y4, Y0, Y5;                    \
	VPCMPEQB  Y4, Y1, Y6;                    \
	VPCMPEQB  Y4, Y2, Y7;                    \
	VPCMPEQB  Y4, Y3, Y4;                    \
	VPOR      Y7, Y4, Y4;                    \
	VPMOVMSKB Y5, AX;                        \
	VPMOVMSKB Y6, BX;                        \
	VPMOVMSKB Y4, DX;                        \
	VPMOVMSKB Y7, R8;                        \
	MOVL      R8, (Block_Returns+4*H)(DI);   \
	MOVL      AX, (Block_Delimiters+4*H)(DI); \
	MOVL      BX, (Block_Quotes+4*H)(DI);    \
	MOVL      DX, (Block_LineEnds+4*H)(DI)

// func findByAVX2(blocks []Block, data []byte, delimiter, quote byte) (isASCII bool)
TEXT ·findByAVX2(SB), NOSPLIT, $0-57
	MOVQ    blocks_base+0(FP), DI
	MOVQ    blocks_len+8(FP), CX
	MOVQ    data_base+24(FP), SI
	MOVBLZX delimiter+48(FP), AX
	SPLAT(X0, Y0)
	MOVBLZX quote+49(FP), AX
	SPLAT(X1, Y1)
	MOVL    $0x0d, AX
	SPLAT(X2, Y2)
	MOVL    $0x0a, AX
	SPLAT(X3, Y3)
	VPXOR   Y8, Y8, Y8
	TESTQ   CX, CX
	JZ      done

block:
	HALF(0)
	HALF(1)
	ADDQ $const_BlockBytes, SI
	ADDQ $Block__size, DI
	DECQ CX
	JNZ  block

done:
	VPMOVMSKB Y8, AX
	TESTL     AX, AX
	SETEQ     isASCII+56(FP)
	VZEROUPPER
	RET

// LOWEST writes the position of the lowest bit of AX as element N at DI, and clears it.
#define LOWEST(N) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   DX, BX; \
	MOVL   BX, (4*N)(DI)

// EIGHT writes the positions in byte N of the mask at SI, counted from Y0, and moves DI and Y0 past them.
#define EIGHT(N) \
	MOVBLZX   N(SI), BX;       \
	VPMOVZXBD (R9)(BX*8), Y2;  \
	VPADDD    Y0, Y2, Y2;      \
	VPADDD    Y1, Y0, Y0;      \
	VMOVDQU   Y2, (DI);        \
	POPCNTL   BX, BX;          \
	LEAQ      (DI)(BX*4), DI

// func positionsByAVX2(into []uint32, masks []uint64, base uint32, bitPositions *[256][8]uint8, few bool) int
TEXT ·positionsByAVX2(SB), NOSPLIT, $0-80
	MOVQ         into_base+0(FP), DI
	MOVQ         masks_base+24(FP), SI
	MOVQ         masks_len+32(FP), CX
	MOVL         base+48(FP), DX
	MOVQ         bitPositions+56(FP), R9
	MOVBLZX      few+64(FP), R10
	LEAQ         (R10)(R10*2), R10
	MOVL         $8, AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1
	TESTQ        CX, CX
	JZ           done

mask:
	MOVQ    (SI), AX
	POPCNTQ AX, R8
	CMPQ    R8, R10
	JAE     many
	LOWEST(0)
	LOWEST(1)
	LEAQ    (DI)(R8*4), DI
	JMP     next

many:
	VMOVD        DX, X0
	VPBROADCASTD X0, Y0
	EIGHT(0)
	EIGHT(1)
	EIGHT(2)
	EIGHT(3)
	EIGHT(4)
	EIGHT(5)
	EIGHT(6)
	EIGHT(7)

next:
	ADDQ $8, SI
	ADDL $const_BlockBytes, DX
	DECQ CX
	JNZ  mask

done:
	VZEROUPPER
	SUBQ into_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+72(FP)
	RET
