#include "textflag.h"

// Only Z16 and above are used, so the SSE code that follows needs no VZEROUPPER.

#define FILL(value, vector) \
	MOVL         value, AX \
	VPBROADCASTB AX, vector

// LOAD reads the first CX bytes at SI, or 64 if there are more, into Z16. It leaves their count in DX and a bit for each in R8.
#define LOAD \
	MOVQ       $64, DX      \
	CMPQ       CX, DX       \
	CMOVQLT    CX, DX       \
	MOVQ       $-1, R8      \
	BZHIQ      DX, R8, R8   \
	KMOVQ      R8, K1       \
	VMOVDQU8.Z (SI), K1, Z16

#define BELOW $1
#define AT_LEAST $5

// func printable(s string) int
TEXT ·printable(SB), NOSPLIT, $0-24
	MOVQ s_base+0(FP), SI
	MOVQ s_len+8(FP), CX
	FILL($0x20, Z17)
	FILL($0x5f, Z18)

block:
	LOAD
	VPSUBB   Z17, Z16, Z16
	VPCMPUB  AT_LEAST, Z18, Z16, K1, K2
	KORTESTQ K2, K2
	JNZ      done
	ADDQ     DX, SI
	SUBQ     DX, CX
	JNZ      block

done:
	SUBQ s_base+0(FP), SI
	MOVQ SI, ret+16(FP)
	RET

// func skeleton(dst *byte, s string) (written, read int)
//
// Each class of byte is a mask. Adding a bit to a run of ones carries to the run's end, which finds all words at once.
TEXT ·skeleton(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ s_base+8(FP), SI
	MOVQ s_len+16(FP), CX
	FILL($0x30, Z17) // '0'
	FILL($10, Z18)
	FILL($0x20, Z19) // lower case
	FILL($0x61, Z20) // 'a'
	FILL($26, Z21)
	FILL($6, Z22)

block:
	LOAD
	VPSUBB  Z17, Z16, Z23
	VPCMPUB BELOW, Z18, Z23, K2
	VPORQ   Z19, Z16, Z23
	VPSUBB  Z20, Z23, Z23
	VPCMPUB BELOW, Z21, Z23, K3
	VPCMPUB BELOW, Z22, Z23, K4
	KMOVQ   K2, R9              // digits
	KMOVQ   K3, R10
	ORQ     R9, R10             // digits and letters
	KMOVQ   K4, R11             // hexadecimal letters

	// A word that may go on is left to the next block.
	CMPQ  CX, DX
	JEQ   whole
	ANDNQ R8, R10, AX
	JZ    done
	BSRQ  AX, DX
	INCQ  DX
	BZHIQ DX, R8, R8

whole:
	// BX: from each word's first digit to its end.
	LEAQ (R10)(R9*1), BX
	XORQ R10, BX
	ORQ  R9, BX
	ANDQ R10, BX

	// Add the hexadecimal letters that begin a word and lead to a digit.
	ADDQ  R10, R10
	ANDNQ R11, R10, R12     // the first of each such run
	LEAQ  (R11)(R12*1), R13
	ANDNQ R13, R11, R13     // the byte after it
	PEXTQ R13, R9, AX
	PDEPQ R12, AX, R12
	ANDQ  R9, R13
	SUBQ  R12, R13
	ORQ   R13, BX

	// Each number becomes zeros, and all but its first byte go.
	KMOVQ         BX, K2
	VMOVDQU8      Z17, K2, Z16
	LEAQ          (BX)(BX*1), AX
	ANDQ          AX, BX
	ANDNQ         R8, BX, R8
	KMOVQ         R8, K1
	VPCOMPRESSB.Z Z16, K1, Z23
	VMOVDQU8      Z23, (DI)
	POPCNTQ       R8, R8
	ADDQ          R8, DI
	ADDQ          DX, SI
	SUBQ          DX, CX
	JNZ           block

done:
	SUBQ dst+0(FP), DI
	SUBQ s_base+8(FP), SI
	MOVQ DI, written+24(FP)
	MOVQ SI, read+32(FP)
	RET
