package kernel

// Best returns the fastest set that this CPU runs.
func Best() *Set { return Reference() }
