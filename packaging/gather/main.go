// Command gather copies libtensorflow out of a conda prefix, with its headers, the libraries that it needs and their
// licences. The result holds no path of this machine, works wherever it is moved, and loads into a process that
// already has an older libstdc++ or OpenSSL.
//
//	gather PREFIX FOLDER
package main

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const tensorFlow = "libtensorflow.so.2"

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: gather PREFIX FOLDER")
		os.Exit(2)
	}
	if err := gather(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintf(os.Stderr, "cannot gather libtensorflow from %q: %v\n", os.Args[1], err)
		os.Exit(1)
	}
}

func gather(prefix, folder string) error {
	owners, err := readOwners(prefix)
	if err != nil {
		return err
	}
	root := owners["lib/"+tensorFlow]
	if root == nil {
		return errors.New("no package there holds " + tensorFlow)
	}
	lib := filepath.Join(folder, "lib")
	if err := os.MkdirAll(lib, 0o755); err != nil {
		return err
	}
	used := map[*condaPackage]bool{}
	for wanted := []string{tensorFlow}; len(wanted) > 0; wanted = wanted[1:] {
		name := wanted[0]
		owner := owners["lib/"+name]
		if owner == nil { // part of glibc, or copied already
			continue
		}
		delete(owners, "lib/"+name)
		used[owner] = true
		needed, err := copyLibrary(filepath.Join(owner.Folder, "lib", name), filepath.Join(lib, privateName(name)))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		wanted = append(wanted, needed...)
	}
	for owner := range used {
		if err := owner.copyLicences(filepath.Join(folder, "licenses")); err != nil {
			return err
		}
	}
	return errors.Join(
		os.Symlink(tensorFlow, filepath.Join(lib, "libtensorflow.so")),
		os.CopyFS(filepath.Join(folder, "include"), os.DirFS(filepath.Join(root.Folder, "include"))),
	)
}

// copyLibrary returns the libraries that this one needs, by their usual names.
func copyLibrary(from, to string) ([]string, error) {
	image, err := os.ReadFile(from)
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return nil, err
	}
	needed, err := file.ImportedLibraries()
	if err != nil {
		return nil, err
	}
	isolate(file, image, filepath.Base(from))
	return needed, os.WriteFile(to, image, 0o755)
}
