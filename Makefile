# Components are installed under .deps: the DEBIAN ones from the system's apt sources, the others from conda-forge.
# LIBTENSORFLOW=PREFIX uses a libtensorflow 2.19 of your own, with PREFIX/include and PREFIX/lib.

DEPS  := $(CURDIR)/.deps
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))

PACKAGE_opensearch := opensearch=3.5.0
PACKAGE_lint       := golangci-lint=2.12.2

TENSORFLOW         := $(abspath $(or $(LIBTENSORFLOW),.deps/tensorflow))
INSTALL_TENSORFLOW := $(if $(LIBTENSORFLOW),,.deps/tensorflow/.installed)
HAVE_TENSORFLOW    := $(or $(LIBTENSORFLOW),$(CONDA),$(wildcard $(INSTALL_TENSORFLOW)))

# The packages, then the programs in them. Without apt, tests use the programs on the PATH, or are skipped.
DEBIAN_rsyslog    := "rsyslog rsyslog-gnutls" usr/sbin/rsyslogd
DEBIAN_prometheus := "prometheus prometheus-alertmanager" $(addprefix usr/bin/,prometheus promtool prometheus-alertmanager amtool)
DEBIAN_slurm      := "slurmctld slurmd slurm-client slurm-wlm-basic-plugins munge" \
	$(addprefix usr/sbin/,munged slurmctld-wlm slurmd-wlm slurmstepd-wlm) $(addprefix usr/bin/,sbatch scancel scontrol sinfo squeue)
DEBIAN_chromium   := "chromium chromium-common fonts-dejavu-core" usr/lib/chromium/chromium
DEBIAN            := rsyslog prometheus slurm $(if $(shell command -v chromium),,chromium)
INSTALL_DEBIAN    := $(if $(shell command -v apt-get),$(DEBIAN:%=.deps/debian/%/.unpacked))

# Go writes CGO flags into every file that it builds, so the compiler is told of libtensorflow directly.
unexport CGO_CFLAGS CGO_LDFLAGS
export CPATH        := $(TENSORFLOW)/include
export LIBRARY_PATH := $(TENSORFLOW)/lib
WITH_TENSORFLOW     := -tags tensorflow -ldflags '-r $(TENSORFLOW)/lib'

# Profile-guided optimisation compiles every dependency anew, so the tests do without it.
PGO   ?= packaging/cpu.pgo
BUILD  = go build -pgo=$(PGO)

# The plugin needs position-independent code. With the same for everything else, the tests compile each package once,
# and once more for the race detector, which cannot have it. Without their paths, checkouts share what is compiled.
# The linter must not share it, because it opens the files that cgo's output names.
test: export GOFLAGS := $(shell go env GOFLAGS) -buildmode=pie -trimpath
RACING := -race -buildmode=exe

EDGE := bin/forewarn bin/out_forewarn.so
FULL := bin/forewarn-tf bin/out_forewarn_tf.so
RACE := bin/forewarn-race bin/out_forewarn_race.a

.PHONY: build demo demo-live test faults fuzz bench lint starter profile clean $(EDGE) $(FULL) $(RACE)

build: $(EDGE) $(if $(HAVE_TENSORFLOW),$(FULL))
ifeq ($(HAVE_TENSORFLOW),)
	@echo "Built $(EDGE). For $(FULL), which need libtensorflow,"
	@echo "put micromamba, mamba or conda on the PATH, or run: make build LIBTENSORFLOW=PREFIX"
endif

bin/forewarn:
	$(BUILD) -o $@ ./cmd/forewarn

bin/out_forewarn.so:
	$(BUILD) -buildmode=c-shared -o $@ ./plugin

bin/forewarn-tf: $(INSTALL_TENSORFLOW)
	$(BUILD) $(WITH_TENSORFLOW) -o $@ ./cmd/forewarn

bin/out_forewarn_tf.so: $(INSTALL_TENSORFLOW)
	$(BUILD) $(WITH_TENSORFLOW) -buildmode=c-shared -o $@ ./plugin

bin/forewarn-race:
	go build $(RACING) -o $@ ./cmd/forewarn

# The race detector cannot run in a shared library, so the tests link this into their host.
# Only the linker is told that it is an archive, so the compiled packages are those of the tests.
bin/out_forewarn_race.a:
	go build $(RACING) -ldflags=-buildmode=c-archive -o $@ ./plugin

demo: bin/forewarn
	@rm -rf bin/demo
	bin/forewarn simulate --seed 42 --days 5 --failures 4 --declines 2 --out bin/demo
	bin/forewarn replay bin/demo/logs --only alerts --format table
	@echo "To see it live, on the status page, run: make demo-live"

demo-live: bin/forewarn
	go build -o bin/live-demo ./examples/live-demo
	@exec bin/live-demo bin/forewarn

# These run under the race detector. So do the binaries that ./test/faults drives.
RACED = $(shell go list ./internal/service ./internal/deliver ./agent/... ./internal/respond/... ./internal/deliver/spool ./internal/ingest/forward ./internal/ingest/bounded)

# "make lint" vets. Many tests wait for a server, so one more package runs than there are cores.
TEST = go test -vet=off -p $(shell expr $$(nproc) + 1) -timeout 20m

# The tests' times with no zone are in UTC, wherever they run.
test: export TZ := UTC
test: export PGO := off
test: $(INSTALL_TENSORFLOW) .deps/opensearch/.installed $(INSTALL_DEBIAN)
	$(TEST) $(WITH_TENSORFLOW) $(filter-out $(RACED),$(shell go list $(WITH_TENSORFLOW) ./...))
	$(TEST) $(WITH_TENSORFLOW) $(RACING) $(RACED)

# A million lines through 50 faults, three times. It needs FLUENT_BIT; SEED chooses other faults.
faults: .deps/opensearch/.installed
	go test -count 1 -timeout 2h -v ./test/faults -full -seed $(or $(SEED),1)

# Every fuzz target in turn, or those that FUZZ matches. FUZZMEMORY caps each process, in MiB.
fuzz:
	.ci/fuzz $(or $(FUZZTIME),10m) $(or $(FUZZMEMORY),2048) '$(or $(FUZZ),.)'

# Run it on an idle machine. Rows that need FLUENT_BIT or the shared data are skipped without them.
# libtensorflow is faster on these graphs without oneDNN.
bench: $(INSTALL_TENSORFLOW)
	go test -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 4h ./test/bench
	TF_ENABLE_ONEDNN_OPTS=0 go test $(WITH_TENSORFLOW) -p 1 -run '^$$' -bench '$(or $(BENCH),.)' ./model/arch ./agent/...

# The linter's second run reads the files that the tag hides. It collects garbage less often, for speed.
# Its cached findings hold the paths of the checkout that they were made in, so each checkout has its own cache.
LINT = GOGC=300 GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache .deps/lint/bin/golangci-lint run --allow-serial-runners
lint: $(INSTALL_TENSORFLOW) .deps/lint/.installed
	go vet ./...
	go vet -tags tensorflow ./...
	$(LINT) --build-tags tensorflow ./...
	$(LINT) $(sort $(dir $(shell grep -rl --include='*.go' '^//go:build !tensorflow' ./*/)))

# The embedded starter model. Its threshold is given, because simulated chains are too clean to choose one for real logs.
starter: bin/forewarn-tf
	rm -rf bin/starter-logs
	bin/forewarn-tf simulate --days 14 --failures 100 --format xc --seed 1 --out bin/starter-logs/xc
	bin/forewarn-tf simulate --days 14 --failures 100 --format ex --seed 2 --out bin/starter-logs/ex
	bin/forewarn-tf train bin/starter-logs/*/logs --starter --threshold 0.5 --out model/starter
	bin/forewarn-tf simulate --days 120 --nodes 1536 --failures 2 --declines 2.5 --rate 0.001 --format ex --seed 3 --out bin/starter-logs/slow
	bin/forewarn-tf starter-declines model/starter bin/starter-logs/slow/logs
	rm -rf bin/starter-logs

# The profile that guides the compiler. Renew it after a change to the way of a line.
profile:
	mkdir -p bin
	go test -trimpath -run '^$$' -bench ChunkToFile -benchtime 5x -o bin/service.test -cpuprofile packaging/cpu.pgo ./internal/service

clean:
	rm -rf bin dist

# The mark is written last, so an interrupted install is done again.
.deps/%/.installed:
	@test -n "$(CONDA)" || { echo "Cannot install $(PACKAGE_$*): put micromamba, mamba or conda on the PATH." >&2; exit 1; }
	rm -rf "$(DEPS)/$*"
	"$(CONDA)" create --yes --quiet --prefix "$(DEPS)/$*" --override-channels --channel conda-forge "$(PACKAGE_$*)"
	touch $@

# Debian's Alertmanager reads its templates from a fixed path, which becomes a relative one of the same length.
.deps/debian/%/.unpacked:
	rm -rf "$(DEPS)/debian/$*"
	.ci/unpack-debian "$(DEPS)/debian/$*" $(DEBIAN_$*)
	if [ $* = prometheus ]; then LC_ALL=C sed -i 's|/usr/share/prometheus/alertmanager|usr//share/prometheus/alertmanager|g' \
		"$(DEPS)/debian/$*/usr/bin/prometheus-alertmanager"; fi
	touch $@

include packaging/packaging.mk
include examples/schedulers/schedulers.mk
