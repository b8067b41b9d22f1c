package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func request() {
	function("request", "func(address *byte)")
	address := Mem{Base: Load(Param("address"), GP64())}
	PREFETCHT0(address)
	PREFETCHT0(address.Offset(blockSize))
	RET()
}
