//go:build tensorflow

package tensorflow

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>

// absl::SetMinLogLevel, as conda-forge's libtensorflow 2.19.1 links it. With any other build this does nothing.
static void setMinLogLevel(int level) {
	void (*set)(int) = dlsym(RTLD_DEFAULT, "_ZN4absl12lts_2025051214SetMinLogLevelENS0_18LogSeverityAtLeastE");
	if (set) set(level);
}
*/
import "C"

// Quiet hides libtensorflow's notices and warnings. It goes to Abseil, which does the logging and ignores
// TF_CPP_MIN_LOG_LEVEL.
func Quiet() {
	const errorLevel = 2
	C.setMinLogLevel(errorLevel)
}
