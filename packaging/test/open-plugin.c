// Opens a plugin as Fluent Bit does, and prints the name under which it registers.
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
	void *library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
	if (library == NULL) {
		fprintf(stderr, "cannot open the plugin: %s\n", dlerror());
		return 1;
	}
	struct {
		int type, proxy, flags;
		char *name, *description;
	} definition = {0};
	int (*register_plugin)(void *) = dlsym(library, "FLBPluginRegister");
	register_plugin(&definition);
	return puts(definition.name) < 0;
}
