# PREFIX/bin is where make install puts byleave.
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)

# Where this build comes from: init --ci pins the workflow to it.
COMMIT  ?= $(shell git rev-parse HEAD 2>/dev/null)
SOURCE  ?= $(shell git remote get-url origin 2>/dev/null | sed -E 's|^(https?://)[^/]*@|\1|')
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null)

version := github.com/byleave/byleave/internal/version
ldflags := -s -w -X '$(version).release=$(VERSION)' -X '$(version).commit=$(COMMIT)' -X '$(version).source=$(SOURCE)'
build   := go build -tags urfave_cli_no_docs -ldflags "$(ldflags)"

.PHONY: build install test lint demo bench accuracy dist

build:
	$(build) -o bin/byleave ./cmd/byleave

install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/byleave '$(DESTDIR)$(PREFIX)/bin/byleave'
	@case ":$$PATH:" in *':$(PREFIX)/bin:'*) ;; *) echo 'Add $(PREFIX)/bin to your PATH: agents look for byleave there.' ;; esac

test:
	go test ./...

lint:
	test -z "$$(gofmt -l . | tee /dev/stderr)"
	golangci-lint run ./...

demo: build
	sh internal/demo/demo.sh bin/byleave

# make accuracy REPO=path [ARGS='-lang python -v']
accuracy:
	go run ./internal/accuracy $(ARGS) '$(or $(REPO),.)'
