# PREFIX/bin is where make install puts byleave.
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)

# Where this build comes from: init --ci pins the workflow to it.
COMMIT  ?= $(shell git rev-parse HEAD 2>/dev/null)
SOURCE  ?= $(shell git remote get-url origin 2>/dev/null | sed -E 's|^(https?://)[^/]*@|\1|')
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null)

version := github.com/byleave/byleave/internal/version
ldflags := -s -w -X '$(version).release=$(VERSION)' -X '$(version).commit=$(COMMIT)' -X '$(version).source=$(SOURCE)'
tags    := urfave_cli_no_docs,netgo,osusergo

.PHONY: build install test test-forge lint compat demo bench accuracy differential replay dist

build:
	go build -tags $(tags) -ldflags "$(ldflags)" -o bin/byleave ./cmd/byleave

install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/byleave '$(DESTDIR)$(PREFIX)/bin/byleave'
	@case ":$$PATH:" in *':$(PREFIX)/bin:'*) ;; *) echo 'Add $(PREFIX)/bin to your PATH: agents look for byleave there.' ;; esac

test:
	go test -timeout 20m ./...

# The stories on a real Gitea, which must be on the PATH or in $GITEA_BIN.
test-forge:
	go test -timeout 20m -tags forge -count 1 ./internal/forgetest/...

lint:
	test -z "$$(gofmt -l . | tee /dev/stderr)"
	golangci-lint run ./...

# Fails if a released name, command, flag or JSON field is lost. At a release: make compat ARGS=-renew
compat:
	go run ./internal/compat $(ARGS)

demo: build
	sh internal/demo/demo.sh bin/byleave

# make accuracy REPO=path [ARGS='-lang python -v']
accuracy:
	go run ./internal/accuracy $(ARGS) '$(or $(REPO),.)'

# make differential REPO=path [ARGS='-lang python -edits 10000']
differential:
	go run ./internal/differential $(ARGS) '$(or $(REPO),.)'

# make replay REPO=path [ARGS='-only commits -commits 40 -v']
replay: build
	go run ./internal/replay $(ARGS) bin/byleave '$(or $(REPO),.)'

# make bench [REPOS='path path'] [CODEGRAPH=path] [LARGE=path] [ONLY=hook,board]
bench: build
	go run ./internal/bench -repos '$(REPOS)' -codegraph '$(CODEGRAPH)' -large '$(LARGE)' -only '$(ONLY)' bin/byleave

# Each platform needs its own C compiler, for the parsers. On Debian they are in
# gcc, gcc-aarch64-linux-gnu and gcc-mingw-w64-x86-64; darwin takes a Mac.
PLATFORMS ?= linux-amd64 linux-arm64 windows-amd64
cc.linux-amd64   ?= x86_64-linux-gnu-gcc
cc.linux-arm64   ?= aarch64-linux-gnu-gcc
cc.windows-amd64 ?= x86_64-w64-mingw32-gcc
cc.darwin-amd64  ?= clang -arch x86_64
cc.darwin-arm64  ?= clang -arch arm64

dist: build
	rm -rf dist
	$(MAKE) $(PLATFORMS:%=dist/%)
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) byleave-* >SHA256SUMS

dist/%: os = $(firstword $(subst -, ,$*))
dist/%: name = byleave-$(or $(VERSION),dev)-$*
dist/%: static = $(if $(filter darwin,$(os)),,-linkmode external -extldflags -static)
dist/%:
	mkdir -p dist/$(name)/completions
	CGO_ENABLED=1 GOOS=$(os) GOARCH=$(lastword $(subst -, ,$*)) CC='$(cc.$*)' \
		go build -trimpath -tags $(tags) -ldflags "$(ldflags) $(static)" -o dist/$(name)/ ./cmd/byleave
	for shell in bash zsh fish powershell; do bin/byleave completion $$shell >dist/$(name)/completions/byleave.$$shell || exit; done
	mv dist/$(name)/completions/byleave.powershell dist/$(name)/completions/byleave.ps1
	cp -R README.md docs dist/$(name)/
	cd dist && $(if $(filter windows,$(os)),zip -qr $(name).zip,tar -czf $(name).tar.gz) $(name) && rm -r $(name)
