// Cures for what Fluent Bit does to the process that a Go runtime shares with it.
#include <stdbool.h>
#include <stddef.h>

// Notes Go's signal handling, stops a fork into the background, and gives Fluent Bit's thread its own timer slack back.
// It acts once, at the first registration.
void forewarn_watch_process(void);

// Undoes what Fluent Bit's handler of SIGHUP and SIGCONT does to Go's signal handling.
void forewarn_restore_signals(void);

// Sets "workers 0" on the output that is starting. It fails in a Fluent Bit that does not export its setter.
bool forewarn_drop_workers(void *plugin);
