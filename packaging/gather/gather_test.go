package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A libssl that tells its age by a function and by a unique symbol, as libstdc++ has.
const library = `
int age(void) { return AGE; }
int recent(void) { return AGE; }
int shared = AGE;
__asm__(".type shared, @gnu_unique_object");`

const user = `
int age(void), recent(void);
extern int shared;
int ages(void) { return age() * 100 + shared * 10 + recent(); }`

const host = `
#include <dlfcn.h>
#include <stdio.h>
int age(void);
extern int shared;
int main(int count, char **arguments) {
	void *plugin = dlopen(arguments[1], RTLD_NOW);
	if (!plugin) return !puts(dlerror());
	printf("host %d%d, plugin %d", age(), shared, ((int (*)(void))dlsym(plugin, "ages"))());
}`

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, stdin, command string) string {
	t.Helper()
	words := strings.Fields(command)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func install(t *testing.T, name string, files ...string) {
	t.Helper()
	record, err := json.Marshal(condaPackage{Name: name, Folder: "cache", Files: files})
	if err != nil {
		t.Fatal(err)
	}
	write(t, "prefix/conda-meta/"+name+".json", string(record))
}

func TestHostAndPluginEachKeepTheirOwnLibrary(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "system/versions", "OPENSSL_1 { global: age; shared; local: *; };")
	write(t, "cache/lib/versions", "OPENSSL_1 { global: age; shared; local: *; }; OPENSSL_2 { recent; } OPENSSL_1;")
	write(t, "cache/include/api.h", "")
	write(t, "cache/info/licenses/COPYING", "terms")
	const shared = "gcc -shared -fPIC -xc - -xnone "
	run(t, library, shared+"-DAGE=1 -o system/libssl.so.3 -Wl,-soname,libssl.so.3,--version-script,system/versions")
	run(t, library, shared+"-DAGE=2 -o cache/lib/libssl.so.3 -Wl,-soname,libssl.so.3,--version-script,cache/lib/versions")
	run(t, user, shared+"cache/lib/libssl.so.3 -o cache/lib/libtensorflow.so.2 -Wl,-rpath,$ORIGIN")
	run(t, host, "gcc -fPIC -xc - -xnone system/libssl.so.3 -o host -ldl -Wl,-rpath,system")
	install(t, "libtensorflow", "lib/libtensorflow.so.2")
	install(t, "openssl", "lib/libssl.so.3")
	install(t, "ncurses", "lib/libtinfo.so.6")
	if got := run(t, "", "./host cache/lib/libtensorflow.so.2"); !strings.Contains(got, "OPENSSL_2' not found") {
		t.Fatalf("the libraries do not clash to begin with: %s", got)
	}

	if err := gather("prefix", "out"); err != nil {
		t.Fatal(err)
	}
	if got, want := run(t, "", "./host out/lib/libtensorflow.so.2"), "host 11, plugin 222"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	got, _ := filepath.Glob("out/l*/*")
	want := []string{"out/lib/fw_ssl.so.3", "out/lib/libtensorflow.so", "out/lib/libtensorflow.so.2", "out/licenses/libtensorflow", "out/licenses/openssl"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if text, err := os.ReadFile("out/licenses/openssl/COPYING"); string(text) != "terms" {
		t.Errorf("the licence is %q: %v", text, err)
	}
}

func TestAPrefixWithoutTensorFlowIsRefused(t *testing.T) {
	if err := gather(t.TempDir(), t.TempDir()); err == nil || !strings.Contains(err.Error(), tensorFlow) {
		t.Errorf("got %v", err)
	}
}
