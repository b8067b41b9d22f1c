package ecs

import (
	"encoding/binary"
	"math"
	"strconv"
)

// ones has a 1 in each byte, for work on eight bytes at once.
const ones = 0x0101010101010101

func units(n uint32) byte { return '0' + byte(n%10) }

// appendInt is quickest for the single digits of most locations.
func appendInt(dst []byte, n int) []byte {
	if uint(n) < 10 {
		return append(dst, '0'+byte(n))
	}
	return appendLong(dst, n)
}

//go:noinline
func appendLong(dst []byte, n int) []byte { return strconv.AppendInt(dst, int64(n), 10) }

// appendHex prints eight hexadecimal digits, all at once.
func appendHex(dst []byte, n uint32) []byte {
	x := uint64(n)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & (0x0f * ones) // a digit in each byte
	letters := (x + 6*ones) >> 4 & ones
	return binary.BigEndian.AppendUint64(dst, x+'0'*ones+letters*('a'-'9'-1))
}

// appendProbability prints a number from 0 to 1 with four decimals. There is always a point,
// so that an index without our template still maps the field as a float.
func appendProbability(dst []byte, share float32) []byte {
	n := tenThousandths(share)
	if n == 0 {
		return append(dst, "0.0"...)
	}
	return append(dst, units(n/1e4), '.', units(n/1000), units(n/100), units(n/10), units(n))
}

func tenThousandths(share float32) uint32 { return uint32(share*1e4 + 0.5) }

// appendSeconds prints a duration with one decimal.
func appendSeconds(dst []byte, seconds float32) []byte {
	tenths := uint32(math.Round(float64(seconds) * 10))
	return append(appendInt(dst, int(tenths/10)), '.', units(tenths))
}
