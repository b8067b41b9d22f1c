// Package tensorflow runs a frozen SavedModel with libtensorflow, on the calling thread.
//
// It is linked only with the build tag `tensorflow`. Without it, Load says how to get a build that has it.
package tensorflow
