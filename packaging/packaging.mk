# Installing and releasing, as docs/install.md describes.

VERSION := 0.1.0
PREFIX  ?= /usr/local
DIST    := dist

PACKAGE_libtensorflow := libtensorflow=2.19.1=cpu*
PACKAGE_sysroot       := sysroot_linux-64=2.17
NFPM_VERSION          := v2.45.2

SYSROOT := $(DEPS)/sysroot/x86_64-conda-linux-gnu/sysroot
NFPM    := .deps/nfpm-$(NFPM_VERSION)/nfpm

# Not every shell expands the ~ in PREFIX=~/x, and the unit needs an absolute path.
absolute = $(shell realpath --canonicalize-missing --no-symlinks "$(subst ~/,$(HOME)/,$1)")
ROOT     = $(if $(DESTDIR),$(call absolute,$(DESTDIR)))$(call absolute,$(PREFIX)/)

# Released files name no folder of the checkout. The first path finds libtensorflow from bin/, the second from lib/forewarn/.
RELEASE_RPATH = $(if $(LIBTENSORFLOW),$(TENSORFLOW)/lib,$$ORIGIN/../lib/forewarn/tensorflow:$$ORIGIN/tensorflow)
RELEASE_LINK  = -s -w -X main.version=$(VERSION)$(shell git log -1 --format=+%h 2>/dev/null)
RELEASE_EDGE  = $(BUILD) -trimpath -ldflags '$(RELEASE_LINK)'
RELEASE_FULL  = $(BUILD) -trimpath -ldflags '$(RELEASE_LINK) -r $(RELEASE_RPATH)' -tags tensorflow

# $(call stage,TREE,PREFIX) lays out the edge files as they will lie under a prefix.
define stage
	rm -rf $1
	$(RELEASE_EDGE) -buildmode=pie -o $1/bin/forewarn ./cmd/forewarn
	$(RELEASE_EDGE) -buildmode=c-shared -o $1/lib/forewarn/out_forewarn.so ./plugin
	rm $1/lib/forewarn/out_forewarn.h
	packaging/stage $1 "$2"
endef

# $(call stage_trainer,TREE) adds the rest. libtensorflow is large, so it is linked here and copied once, by install or tar.
define stage_trainer
	$(RELEASE_FULL) -buildmode=pie -o $1/bin/forewarn-tf ./cmd/forewarn
	$(RELEASE_FULL) -buildmode=c-shared -o $1/lib/forewarn/out_forewarn_tf.so ./plugin
	rm $1/lib/forewarn/out_forewarn_tf.h
	$(if $(LIBTENSORFLOW),,mkdir $1/lib/forewarn/tensorflow && ln -s $(TENSORFLOW)/lib/*.so.* $1/lib/forewarn/tensorflow)
	$(if $(LIBTENSORFLOW),,ln -s $(TENSORFLOW)/licenses $1/share/doc/forewarn/licenses/tensorflow)
endef

# $(call archive,NAME) packs bin/stage/NAME.
archive = tar -C bin/stage --dereference --sort=name --owner=0 --group=0 --mode=u=rwX,go=rX -czf $(DIST)/$1-$(VERSION)-linux-amd64.tar.gz $1

.PHONY: install uninstall dist packages test-dist

install: $(if $(HAVE_TENSORFLOW),$(INSTALL_TENSORFLOW))
	$(call stage,bin/stage/install,$(call absolute,$(PREFIX)/))
	$(if $(HAVE_TENSORFLOW),$(call stage_trainer,bin/stage/install))
	$(uninstall)
	cd bin/stage/install && find -L . -type f -printf '%P\n' | while read -r file; do \
		case $$file in bin/*|lib/forewarn/*) mode=755;; *) mode=644;; esac; \
		install -D -m $$mode "$$file" "$(ROOT)/$$file" || exit; done
	@echo "Installed in $(ROOT)$(if $(HAVE_TENSORFLOW),, but for the trainer: that needs micromamba or conda on the PATH or LIBTENSORFLOW=PREFIX)."

# By name, since the prefix is shared: under /var, lib/forewarn would also be the state folder.
define uninstall
	rm -f "$(ROOT)"/bin/forewarn "$(ROOT)"/bin/forewarn-tf "$(ROOT)"/lib/forewarn/out_forewarn.so "$(ROOT)"/lib/forewarn/out_forewarn_tf.so
	rm -f "$(ROOT)"/lib/systemd/system/forewarn.service "$(ROOT)"/share/bash-completion/completions/forewarn
	rm -f "$(ROOT)"/share/zsh/site-functions/_forewarn "$(ROOT)"/share/fish/vendor_completions.d/forewarn.fish
	rm -rf "$(ROOT)"/lib/forewarn/tensorflow "$(ROOT)"/share/doc/forewarn
	test ! -d "$(ROOT)"/lib/forewarn || rmdir --ignore-fail-on-non-empty "$(ROOT)"/lib/forewarn
endef

uninstall:
	$(uninstall)

dist packages: export CC := gcc --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/lib64

packages: .deps/sysroot/.installed $(NFPM)
	rm -f $(DIST)/forewarn*.deb $(DIST)/forewarn*.rpm $(DIST)/forewarn*.tar.gz $(DIST)/SHA256SUMS
	mkdir -p $(DIST)
	$(call stage,bin/stage/usr,/usr)
	VERSION=$(VERSION) $(NFPM) package --config packaging/nfpm.yaml --packager deb --target $(DIST)
	VERSION=$(VERSION) $(NFPM) package --config packaging/nfpm.yaml --packager rpm --target $(DIST)

dist: packages $(INSTALL_TENSORFLOW)
	$(if $(LIBTENSORFLOW),$(error The trainer bundle carries conda-forge's libtensorflow: leave out LIBTENSORFLOW))
	$(call copy_stage,bin/stage/forewarn,/usr/local)
	$(call archive,forewarn)
	$(call copy_stage,bin/stage/forewarn-trainer,/opt/forewarn-trainer)
	$(call stage_trainer,bin/stage/forewarn-trainer)
	cd bin/stage/forewarn-trainer && find -L bin lib share -type f | sort | xargs sha256sum >SHA256SUMS
	$(call archive,forewarn-trainer)
	cd $(DIST) && sha256sum forewarn* >SHA256SUMS

# $(call copy_stage,TREE,PREFIX) lays out the packages' own binaries for another prefix.
copy_stage = rm -rf $1 && mkdir $1 && cp -R bin/stage/usr/bin bin/stage/usr/lib $1 && packaging/stage $1 $2

test-dist: dist .deps/debian/rpm/.unpacked
	$(MAKE) packages VERSION=$(VERSION).1 DIST=bin/stage/upgrade
	packaging/test/sandbox packaging/test/packages $(DIST) bin/stage/upgrade $(SYSROOT) .deps/debian/rpm
	packaging/test/install

DEBIAN_rpm := rpm usr/bin/rpm

$(NFPM):
	GOBIN=$(abspath $(@D)) CGO_ENABLED=0 go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)

# Of conda's prefix only what libtensorflow needs is kept.
.deps/tensorflow/.installed:
	rm -rf .deps/tensorflow .deps/libtensorflow
	$(MAKE) .deps/libtensorflow/.installed
	go run ./packaging/gather .deps/libtensorflow .deps/tensorflow
	strip .deps/tensorflow/lib/libtensorflow*.so.2
	rm -rf .deps/libtensorflow
	touch $@
