package faults

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"testing"
	"time"
)

type document struct {
	Time     time.Time `json:"@timestamp"`
	Host     struct{ Name string }
	Forewarn struct {
		Alert struct{ ID, State, Corrects string }
	}
}

func (d document) fires() bool { return d.Forewarn.Alert.State == "firing" }

// tally is what one sink holds.
type tally struct {
	copies []int // by line number
	events int
	alerts []document
	offset int64 // how much of a file has been read
}

func newTally(lines int) *tally { return &tally{copies: make([]int, lines)} }

func (c *tally) addEvent(at time.Time) {
	c.copies[at.Nanosecond()/1000]++
	c.events++
}

func (c *tally) addJSON(t *testing.T, line []byte) {
	var d document
	if must(t, json.Unmarshal(line, &d)); d.Forewarn.Alert.ID == "" {
		c.addEvent(d.Time)
	} else {
		c.alerts = append(c.alerts, d)
	}
}

// follow reads the whole lines that a file has gained.
func (c *tally) follow(t *testing.T, file *os.File) {
	gained := bufio.NewReaderSize(io.NewSectionReader(file, c.offset, 1<<40), 64<<10)
	for {
		line, err := gained.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		c.offset += int64(len(line))
		c.addJSON(t, line)
	}
}

func (c *tally) expectEachOnce(t *testing.T, sink string) {
	var missing, repeated []int
	for number, copies := range c.copies {
		if copies == 0 {
			missing = append(missing, number)
		} else if copies > 1 {
			repeated = append(repeated, number)
		}
	}
	if len(missing) > 0 {
		t.Errorf("%s lacks %d lines, from %d to %d", sink, len(missing), missing[0], missing[len(missing)-1])
	}
	if len(repeated) > 0 {
		t.Errorf("%s repeats %d lines, from %d to %d", sink, len(repeated), repeated[0], repeated[len(repeated)-1])
	}

	fired, ended := map[string]document{}, map[string]document{}
	for _, d := range c.alerts {
		id, again := d.Forewarn.Alert.ID, false
		if d.fires() {
			_, again = fired[id]
			fired[id] = d
		} else {
			// A file that lags may correct an end. An index returns the two in either order.
			other, over := ended[id]
			corrected := other.Forewarn.Alert.Corrects == d.Forewarn.Alert.State
			again = over && !corrected && d.Forewarn.Alert.Corrects != other.Forewarn.Alert.State
			if !corrected {
				ended[id] = d
			}
		}
		if again {
			t.Errorf("in %s, an alert fires or ends twice: %+v", sink, d)
		}
	}
	for id, first := range fired {
		end := first.Time.Add(horizon)
		if last, over := ended[id]; over {
			end = last.Time
		}
		if i := slices.IndexFunc(c.alerts, func(d document) bool {
			return d.fires() && d.Host == first.Host && d.Time.After(first.Time) && d.Time.Before(end)
		}); i >= 0 {
			t.Errorf("in %s, one episode has two alerts: %+v and %+v", sink, first, c.alerts[i])
		}
	}
}
