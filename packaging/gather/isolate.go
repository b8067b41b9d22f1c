package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"strings"
)

// A process holds one library of each name, and Fluent Bit has loaded the system's libstdc++ and OpenSSL before it
// opens a plugin. They are too old for libtensorflow. Giving ours other names, as patchelf can, is half the cure: the
// loader would still take each symbol from the first library that has it, and run a mixture of both. So their symbol
// versions get other names too. A new name is as long as the old, and nothing in the file moves.
const libraryMark, versionMark = "fw_", "FW_"

func clashes(library string) bool {
	stem, _, _ := strings.Cut(library, ".so")
	return stem == "libstdc++" || stem == "libssl" || stem == "libcrypto"
}

func privateName(library string) string {
	if clashes(library) {
		return libraryMark + library[len(libraryMark):]
	}
	return library
}

// isolate edits the image of the named 64-bit library, so that it defines and asks for the private names alone.
func isolate(file *elf.File, image []byte, name string) {
	section := func(kind elf.SectionType) table {
		if s := file.SectionByType(kind); s != nil {
			return image[s.Offset:][:s.Size]
		}
		return nil
	}
	names := table(image[file.Sections[file.SectionByType(elf.SHT_DYNAMIC).Link].Offset:])
	renameVersion := func(at uint32, hash table) {
		copy(names[at:], versionMark)
		binary.LittleEndian.PutUint32(hash, elfHash(names.text(at)))
	}

	for need := section(elf.SHT_GNU_VERNEED); need != nil; need = need.follow(needNext) {
		if library := names.text(need.word(needFile)); clashes(library) {
			copy(names[need.word(needFile):], privateName(library))
			for version := need.follow(needVersions); version != nil; version = version.follow(versionNext) {
				renameVersion(version.word(versionName), version[versionHash:])
			}
		}
	}
	for entry := section(elf.SHT_DYNAMIC); len(entry) > 0; entry = entry[dynamicSize:] {
		if tag := elf.DynTag(entry.word(dynamicTag)); tag == elf.DT_NEEDED || tag == elf.DT_SONAME {
			at := entry.word(dynamicValue)
			copy(names[at:], privateName(names.text(at)))
		}
	}
	if !clashes(name) {
		return
	}
	// The first definition is the library's own name, and each of the others a version.
	for defined := section(elf.SHT_GNU_VERDEF).follow(definedNext); defined != nil; defined = defined.follow(definedNext) {
		renameVersion(defined.follow(definedNames).word(0), defined[definedHash:])
	}
	// The loader shares a "unique" symbol across the process whatever its version.
	const unique = elf.STB_LOOS
	for symbol := section(elf.SHT_DYNSYM); len(symbol) > 0; symbol = symbol[elf.Sym64Size:] {
		if info := &symbol[symbolInfo]; elf.ST_BIND(*info) == unique {
			*info = elf.ST_INFO(elf.STB_WEAK, elf.ST_TYPE(*info))
		}
	}
}

// Where the fields lie in ELF's records.
const (
	needFile, needVersions, needNext       = 4, 8, 12  // Elf64_Verneed
	versionHash, versionName, versionNext  = 0, 8, 12  // Elf64_Vernaux
	definedHash, definedNames, definedNext = 8, 12, 16 // Elf64_Verdef
	dynamicTag, dynamicValue, dynamicSize  = 0, 8, 16  // Elf64_Dyn
	symbolInfo                             = 4         // Elf64_Sym
)

// table is a file's image from one record on.
type table []byte

func (t table) word(at int) uint32 { return binary.LittleEndian.Uint32(t[at:]) }

func (t table) text(at uint32) string {
	text, _, _ := bytes.Cut(t[at:], []byte{0})
	return string(text)
}

// follow returns the record whose distance is in the given field, or nil at the end of a list.
func (t table) follow(field int) table {
	if t.word(field) == 0 {
		return nil
	}
	return t[t.word(field):]
}

// elfHash is the System V hash, which the loader compares before it compares a version's name.
func elfHash(name string) uint32 {
	var hash uint32
	for _, c := range []byte(name) {
		hash = hash<<4 + uint32(c)
		hash ^= hash >> 24 & 0xf0
	}
	return hash & 0x0fffffff
}
