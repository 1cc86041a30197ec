SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c

TOOLS ?= $(HOME)/.cache/wombat-dev
export PATH := $(TOOLS)/bin:$(TOOLS)/node/bin:$(PATH)
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE := true

# ./... passes over testdata, which holds the test kit and the mock servers.
PACKAGES = ./... $(addprefix ./testdata/,empty mcpbench webbench mockserver testkit/...)
TAGS := agents,soak,packages,cloud,languages
FUZZTIME ?= 30s
BENCH ?= .
AWS_TABLE = go run ./permission/awsapi/generate $(TOOLS)/cloud/awscli/lib/python3.??/site-packages/awscli/botocore/data

.PHONY: build setup setup-cloud lint quick test test-agents test-packages test-cloud test-languages soak fuzz bench generate generate-aws dist

build:
	CGO_ENABLED=0 go build -o . ./cmd/wombat ./cmd/wombat-hook ./cmd/wombat-issuer

setup:
	@.ci/setup $(TOOLS)

setup-cloud:
	@.ci/setup $(TOOLS) cloud

lint: setup
	@test -z "$$(gofmt -l . | tee /dev/stderr)"
	go mod tidy -diff
	go vet -tags $(TAGS) $(PACKAGES)
	golangci-lint run --build-tags $(TAGS) $(PACKAGES)

# This installs nothing, and leaves out the end-to-end tests and whatever else is slow.
# Many tests wait for a timer or a child, so more packages run at once than there are cores.
quick:
	go test -short -p $$(($$(getconf _NPROCESSORS_ONLN) + 2)) $$(go list ./... | grep -v /cmd/e2e)

# The test cache cannot see the programs that tests build and run.
test: lint
	go test -race -count 1 -timeout 40m -v ./... | .ci/summary

test-agents: setup
	go test -tags agents -count 1 -timeout 60m -v -run RealCLI ./cmd/e2e

test-packages: setup
	go test -tags packages -count 1 -timeout 30m -run Package ./cmd/e2e

test-cloud: setup-cloud
	$(AWS_TABLE) | cmp - permission/awsapi/actions.txt
	PATH=$$(printf '%s:' $(TOOLS)/cloud/*/bin)$$PATH go test -tags cloud -count 1 -timeout 15m -v -run RealCloud ./cmd/e2e

test-languages:
	@.ci/setup $(TOOLS) languages
	PATH=$$(printf '%s:' $(TOOLS)/languages/*/bin $(TOOLS)/languages/dotnet-sdk/lib/dotnet)$$PATH \
	  go test -tags languages -count 1 -timeout 15m -v -run RealLanguages ./cmd/e2e | .ci/summary

dist:
	go run ./cmd/internal/dist $(if $(VERSION),-version $(VERSION)) $(if $(TARGETS),-targets $(TARGETS))

soak: setup
	go test -tags soak -count 1 -timeout 60m -v -run MillionCalls ./cmd/e2e

fuzz:
	@go test -list '^Fuzz' ./... | awk '/^Fuzz/ { names[n++] = $$1 } /^ok/ { while (n) print $$2, names[--n] }' | \
	while read -r package name; do \
	  echo "$$name in $$package"; \
	  go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) "$$package" </dev/null | tail -n 20 | grep -v '^fuzz: '; \
	done

# The released programs have no cgo, which would add the dynamic loader to each start.
bench: setup
	@CGO_ENABLED=0 go test -p 1 -run '^$$' -bench '$(BENCH)' -timeout 60m ./... | .ci/bench-table

generate: setup
	go test ./cmd/wombat ./cmd/wombat-issuer -run '^TestReference$$' -update
	go test ./credential/issuer/web -update

generate-aws: setup-cloud
	$(AWS_TABLE) > permission/awsapi/actions.txt
