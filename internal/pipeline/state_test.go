package pipeline

import (
	"reflect"
	"testing"
	"time"

	"forewarn/parser/stamp"
)

func TestASignOfLifeIsStoredWithoutTheRestOfItsNode(t *testing.T) {
	p, restored := withStarter(t), withStarter(t)
	var sizes []int
	for _, line := range []string{console(2800, sick, omen), console(2900, sick, "nscd: fine")} { // in two pages of signs
		alertsOf(t, p, parse(t, line), 1)
		changes := p.AppendChanges(nil)
		if err := restored.Restore(changes); err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, len(changes))
	}
	if quiet := len(p.AppendChanges(nil)); sizes[1] <= quiet+len(sick) || sizes[1] > 80 {
		t.Errorf("the commits have %v bytes, and an empty one %d", sizes, quiet)
	}
	now := stamp.Of(start().Add(2900 * time.Second))
	if got, want := restored.Detail(sick, now), p.Detail(sick, now); want.Alert == nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
