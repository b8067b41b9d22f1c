#define _GNU_SOURCE
#include "process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct sigaction go_fault_handler;
static atomic_bool engine_started;
static unsigned long host_timer_slack;

// Only daemon mode forks from the main thread before the engine starts. The child would have none of Go's threads,
// and would hang with its standard error closed, so this is the last moment at which anyone can be told.
static void refuse_daemon(void) {
	if (!engine_started && syscall(SYS_gettid) == getpid()) {
		fputs("[error] [forewarn] cannot start: a Go plugin hangs when Fluent Bit forks into the background: "
		      "set Daemon off, leave out -d, and let systemd run it\n", stderr);
		_exit(1);
	}
}

// While any goroutine runs, Go's monitor thread naps for 20 microseconds at a time, which costs a twentieth of the plugin's CPU.
// A thread inherits the slack of its timers, so Go's get a wide one: this runs just before the runtime starts them.
__attribute__((constructor(101))) static void widen_timer_slack(void) {
	const unsigned long two_milliseconds = 2000000;
	host_timer_slack = prctl(PR_GET_TIMERSLACK);
	prctl(PR_SET_TIMERSLACK, two_milliseconds);
}

static void watch_process(void) {
	prctl(PR_SET_TIMERSLACK, host_timer_slack);
	sigaction(SIGSEGV, NULL, &go_fault_handler);
	pthread_atfork(refuse_daemon, NULL, NULL);
}

void forewarn_watch_process(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, watch_process);
}

void forewarn_restore_signals(void) {
	engine_started = true;
	// Without its handler Go cannot recover from a nil pointer. It passes faults in C on to Fluent Bit's.
	sigaction(SIGSEGV, &go_fault_handler, NULL);

	// A handler that lands on one of Go's threads must not run on a goroutine's small stack.
	static const int handled[] = {SIGHUP, SIGCONT, SIGINT, SIGQUIT, SIGTERM};
	for (size_t i = 0; i < sizeof handled / sizeof *handled; i++) {
		struct sigaction action;
		if (sigaction(handled[i], NULL, &action) == 0 && !(action.sa_flags & SA_ONSTACK)) {
			action.sa_flags |= SA_ONSTACK;
			sigaction(handled[i], &action, NULL);
		}
	}
}

bool forewarn_drop_workers(void *plugin) {
	struct {
		void *name, *api, *instance; // as the binding declares them
	} *output = plugin;
	int (*set_property)(void *, const char *, const char *) = dlsym(RTLD_DEFAULT, "flb_output_set_property");
	return set_property != NULL && set_property(output->instance, "workers", "0") == 0;
}
