package hashed

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func TestAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table Table[int]
	want := map[uint64]*int{}
	crowdedKey := func() uint64 { return random.Uint64N(20)<<32 + random.Uint64N(16) - 8 } // around the table's end, and zero
	for step := range 50_000 {
		switch key := crowdedKey(); {
		case step%1000 == 999:
			table.DeleteFunc(func(value *int) bool { return *value%2 == 0 })
			maps.DeleteFunc(want, func(_ uint64, value *int) bool { return *value%2 == 0 })
		case random.IntN(2) == 0:
			want[key] = new(step)
			table.Put(key, want[key])
		default:
			delete(want, key)
			table.Delete(key)
		}
		if key := crowdedKey(); table.Get(key) != want[key] || table.Len() != len(want) {
			t.Fatalf("after step %d, key %#x gives %v among %d keys, want %v among %d", step, key, table.Get(key), table.Len(), want[key], len(want))
		}
	}
}
