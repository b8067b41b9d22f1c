#include "textflag.h"

// func copyIfPlainWide(dst *byte, s string) bool
//
// Only Z16 and above are used, so the SSE code that follows needs no VZEROUPPER.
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
	// DX counts the bytes of this block, and K1 has a bit for each.
	MOVQ       $64, DX
	CMPQ       CX, DX
	CMOVQLT    CX, DX
	MOVQ       $-1, AX
	BZHIQ      DX, AX, AX
	KMOVQ      AX, K1
	VMOVDQU8.Z (SI), K1, Z16
	VMOVDQU8   Z16, K1, (DI)

	// With a sign, what is not ASCII is less than a space too.
	VPCMPGTB Z16, Z17, K1, K2
	VPCMPEQB Z16, Z18, K3
	VPCMPEQB Z16, Z19, K4
	KORQ     K3, K4, K3
	KORTESTQ K2, K3
	JNZ      done
	ADDQ     DX, SI
	ADDQ     DX, DI
	SUBQ     DX, CX
	JNZ      block

done:
	SETEQ ret+24(FP)
	RET
