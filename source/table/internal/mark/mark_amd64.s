//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// SPLAT fills the vector Y, whose lower half is X, with the low byte of AX.
#define SPLAT(X, Y) \
	VMOVD        AX, X; \
	VPBROADCASTB X, Y

// HALF sets half H of each mask of the Block at DI, from 32 of the bytes at SI.
#define HALF(H) \
	VMOVDQU   (32*H)(SI), Y4;                \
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

// func findByAVX2(blocks []Block, data []byte, delimiter, quote byte)
TEXT ·findByAVX2(SB), NOSPLIT, $0-50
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
	VZEROUPPER
	RET

// LOWEST writes the position of the lowest bit of AX as element N at DI, and clears it.
#define LOWEST(N) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   DX, BX; \
	MOVL   BX, (4*N)(DI)

// func positionsByBMI(into []uint32, masks []uint64, base uint32)
TEXT ·positionsByBMI(SB), NOSPLIT, $0-52
	MOVQ  into_base+0(FP), DI
	MOVQ  masks_base+24(FP), SI
	MOVQ  masks_len+32(FP), CX
	MOVL  base+48(FP), DX
	TESTQ CX, CX
	JZ    done

mask:
	MOVQ    (SI), AX
	POPCNTQ AX, R8
	LEAQ    (DI)(R8*4), R8

some:
	LOWEST(0)
	LOWEST(1)
	LOWEST(2)
	LOWEST(3)
	LOWEST(4)
	LOWEST(5)
	ADDQ  $(4*const_positionsAtOnce), DI
	TESTQ AX, AX
	JNZ   some
	MOVQ  R8, DI
	ADDQ  $8, SI
	ADDL  $const_BlockBytes, DX
	DECQ  CX
	JNZ   mask

done:
	RET
