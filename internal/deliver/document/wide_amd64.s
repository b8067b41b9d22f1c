#include "go_asm.h"
#include "textflag.h"

// Only Z16 and above are used, so the SSE code that follows needs no VZEROUPPER.

// COPY moves the first count bytes at from, or 64 if there are more, through Z16 to DI.
// It leaves their number in DX, and a bit for each in K1.
#define COPY(from, count) \
	MOVQ       $64, DX         \
	CMPQ       count, DX       \
	CMOVQLT    count, DX       \
	MOVQ       $-1, AX         \
	BZHIQ      DX, AX, AX      \
	KMOVQ      AX, K1          \
	VMOVDQU8.Z (from), K1, Z16 \
	VMOVDQU8   Z16, K1, (DI)

// ADVANCE follows COPY, and sets the zero flag when nothing is left.
#define ADVANCE(from, count) \
	ADDQ DX, from \
	ADDQ DX, DI   \
	SUBQ DX, count

// func copyIfPlainWide(dst *byte, s string) bool
TEXT ·copyIfPlainWide(SB), NOSPLIT, $0-25
	MOVQ         dst+0(FP), DI
	MOVQ         s_base+8(FP), SI
	MOVQ         s_len+16(FP), CX
	MOVL         $' ', AX
	VPBROADCASTB AX, Z17
	MOVL         $0x22, AX // the quote
	VPBROADCASTB AX, Z18
	MOVL         $0x5c, AX // the backslash
	VPBROADCASTB AX, Z19

block:
	COPY(SI, CX)

	// With a sign, what is not ASCII is less than a space too.
	VPCMPGTB Z16, Z17, K1, K2
	VPCMPEQB Z16, Z18, K3
	VPCMPEQB Z16, Z19, K4
	KORQ     K3, K4, K3
	KORTESTQ K2, K3
	JNZ      done
	ADVANCE(SI, CX)
	JNZ      block

done:
	SETEQ ret+24(FP)
	RET

// func takeStepsWide(room, steps, text []byte, fragments [][]byte) (written, stepBytes, read int)
TEXT ·takeStepsWide(SB), NOSPLIT, $0-120
	MOVQ room_base+0(FP), DI
	MOVQ room_len+8(FP), R8
	MOVQ text_base+48(FP), SI
	MOVQ text_len+56(FP), R9
	MOVQ steps_base+24(FP), R10
	XORL R11, R11
	MOVL (R10), BX
	ANDL $(const_begins-1), BX

step:
	// The text's length goes to CX, and the fragment and its length to R12 and R13.
	CMPL    BX, $const_defines
	JCC     done
	MOVWLZX BX, CX
	SHRL    $const_fragmentShift, BX
	CMPQ    BX, fragments_len+80(FP)
	JCC     done
	MOVQ    fragments_base+72(FP), AX
	LEAQ    (BX)(BX*2), BX
	MOVQ    (AX)(BX*8), R12
	MOVQ    8(AX)(BX*8), R13
	SUBQ    CX, R9
	JCS     done
	LEAQ    (CX)(R13*1), AX
	SUBQ    AX, R8
	JCS     done

fragment:
	COPY(R12, R13)
	ADVANCE(R12, R13)
	JNZ fragment

text:
	COPY(SI, CX)
	ADVANCE(SI, CX)
	JNZ text

	ADDQ $const_stepSize, R11
	LEAQ const_stepSize(R11), AX
	CMPQ AX, steps_len+32(FP)
	JHI  done
	MOVL (R10)(R11*1), BX
	JMP  step

done:
	SUBQ room_base+0(FP), DI
	SUBQ text_base+48(FP), SI
	MOVQ DI, written+96(FP)
	MOVQ R11, stepBytes+104(FP)
	MOVQ SI, read+112(FP)
	RET
