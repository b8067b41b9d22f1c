// The Fluent Bit output plugin "forewarn", built with -buildmode=c-shared. It holds the functions that Fluent Bit
// calls; package instance does their work.
package main

// #cgo LDFLAGS: -ldl
// #include "process.h"
import "C"

import (
	"io"
	"log"
	"os"
	"unsafe"

	flb "github.com/fluent/fluent-bit-go/output"

	"forewarn/plugin/instance"
)

// process is the one global: Fluent Bit passes nothing from one side of a hot reload to the other.
var process = instance.NewProcess(instance.NewLogger(os.Stderr), arguments())

// arguments are Fluent Bit's, where the C library gives them to a shared library.
func arguments() []string { return os.Args[min(1, len(os.Args)):] }

//export FLBPluginRegister
func FLBPluginRegister(definition unsafe.Pointer) int {
	log.SetOutput(io.Discard) // net/http quotes there what a server sends unasked, which may echo a secret
	C.forewarn_watch_process()
	return flb.FLBPluginRegister(definition, "forewarn", "Predicts node failures from Cray logs")
}

//export FLBPluginUnregister
func FLBPluginUnregister(definition unsafe.Pointer) { flb.FLBPluginUnregister(definition) }

//export FLBPluginInit
func FLBPluginInit(plugin unsafe.Pointer) int {
	C.forewarn_restore_signals()
	instance := process.Start(settings{plugin})
	if instance == nil {
		return flb.FLB_ERROR
	}
	flb.FLBPluginSetContext(plugin, instance)
	return flb.FLB_OK
}

//export FLBPluginFlushCtx
func FLBPluginFlushCtx(context, data unsafe.Pointer, length C.size_t, tag *C.char) int {
	C.forewarn_restore_signals()
	instance, _ := flb.FLBPluginGetContext(context).(*instance.Instance)
	if instance.Flush(C.GoString(tag), unsafe.Slice((*byte)(data), length)) != nil {
		return flb.FLB_RETRY
	}
	return flb.FLB_OK
}

//export FLBPluginOutputPreExit
func FLBPluginOutputPreExit(reloading C.int) { process.WillStop(reloading != 0) }

//export FLBPluginExitCtx
func FLBPluginExitCtx(context unsafe.Pointer) int {
	C.forewarn_restore_signals()
	// When one output fails to start, Fluent Bit stops even those that it never started.
	if instance, started := flb.FLBPluginGetContext(context).(*instance.Instance); started {
		process.Stop(instance)
	}
	return flb.FLB_OK
}

type settings struct{ plugin unsafe.Pointer }

func (s settings) Key(name string) string { return flb.FLBPluginConfigKey(s.plugin, name) }

func (s settings) DropWorkers() bool { return bool(C.forewarn_drop_workers(s.plugin)) }

func main() {}
