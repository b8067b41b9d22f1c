# The example for Kubernetes, against a real API server. Once that is installed, "make test" runs this test too.
.PHONY: test-kubernetes
test-kubernetes: .deps/kubernetes/.installed
	go test -count 1 -run Kubernetes ./examples/schedulers

.deps/kubernetes/.installed:
	@test -n "$(CONDA)" || { echo "Cannot install Kubernetes: put micromamba, mamba or conda on the PATH." >&2; exit 1; }
	rm -rf "$(DEPS)/kubernetes"
	"$(CONDA)" create --yes --quiet --prefix "$(DEPS)/kubernetes" --override-channels --channel conda-forge kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
	touch $@
