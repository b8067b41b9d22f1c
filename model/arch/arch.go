// Package arch holds the architectures. Each is written once, as a graph that is trained and then frozen.
// Fitting needs the build tag `tensorflow`; serving needs nothing from here.
package arch

import (
	"context"
	"math/rand/v2"
	"time"

	"forewarn/model"
)

// Architecture is one way to learn a model.
type Architecture struct {
	// Context and Widths go into the manifest.
	Context int
	Widths  []int
	// ReadsAll says that the network reads routine phrases too, and not only precursors.
	ReadsAll bool
	// SkipsCalm says that its raw risk is a probability, so windows that never have one can be spared the network.
	SkipsCalm bool
	// Fit returns the contents of saved_model.pb. The same job gives the same network.
	Fit func(Job) ([]byte, error)
}

// Job is what Fit learns from.
type Job struct {
	Context     context.Context
	Examples    []Example
	Sequences   []Sequence
	Precursors  int // the tokens from 1 to this one are precursors
	Failures    int // those that an example leads to
	Tokens      int // padding included
	Classes     int
	Horizon     time.Duration
	LeadClasses model.LeadClasses
	Random      *rand.Rand
	Progress    func(done float64) // from 0 to 1
	Parent      *Parent            // nil unless a network is fine-tuned
}

// Parent is the network that a job starts from. Its precursors and classes keep their numbers.
type Parent struct {
	Graph  []byte
	Tokens []int // what each of its tokens has become, or -1
}

// Example is a window on which serving would run the network, and what followed it.
type Example struct {
	Window []model.Slot  // newest first
	Weight float32       // how many like it this one stands for
	Next   model.Token   // the node's next phrase, or zero if none came soon
	Future []model.Token // the runs that began afterwards, up to the failure or the horizon

	// Failure numbers the failure that followed within the horizon, from 1. It is zero if none did.
	Failure int32
	Lead    float32 // seconds to that failure
	Class   int32   // its class
	CanWait bool    // a later example of that failure still leaves a useful lead
}

// Sequence is a node's runs from one pause to the next, in the order in which they began.
type Sequence struct {
	Tokens []model.Token
	Weight float32
	Failed bool // a failure followed
}
