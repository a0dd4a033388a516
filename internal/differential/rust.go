package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// rustAnalyzer is a client of that language server, which has one file open.
type rustAnalyzer struct {
	*process
	uri string
	id  int
}

// startRustAnalyzer opens a file that lies in a package but in no crate, for which
// the server reports syntax errors and spends no time on types.
func startRustAnalyzer(scratch string) (oracle, error) {
	const manifest = "[package]\nname = 'a'\nversion = '0.0.0'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n"
	for name, content := range map[string]string{"Cargo.toml": manifest, "lib.rs": "", "edited.rs": ""} {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	p, err := launch(exec.Command("rust-analyzer"))
	if err != nil {
		return nil, err
	}
	folder := "file://" + filepath.ToSlash(scratch)
	r := &rustAnalyzer{process: p, uri: quote(folder + "/edited.rs")}
	err = errors.Join(
		r.call("initialize", nil, `{"rootUri":%s, "capabilities":{"textDocument":{"diagnostic":{}}},
			"initializationOptions":{"checkOnSave":false, "cargo":{"sysroot":null, "buildScripts":{"enable":false}}}}`, quote(folder)),
		r.send(`"method":"initialized", "params":{}`),
		r.send(`"method":"textDocument/didOpen", "params":{"textDocument":{"uri":%s, "languageId":"rust", "version":0, "text":""}}`, r.uri),
		r.awaitLoading(),
	)
	if err != nil {
		r.stop()
		return nil, err
	}
	return r, nil
}

// While it loads the package, the server gives empty answers.
const (
	loadingTries = 240
	loadingPause = 250 * time.Millisecond
)

var errLoading = errors.New("it does not finish loading; is cargo on the PATH?")

// awaitLoading returns once the server finds errors.
func (r *rustAnalyzer) awaitLoading() error {
	for range loadingTries {
		if root, err := r.parse(file{text: "fn ("}); root == nil {
			return err
		}
		time.Sleep(loadingPause)
	}
	return errLoading
}

func (r *rustAnalyzer) parse(f file) (*node, error) {
	for range loadingTries {
		if root, err := r.read(f); !errors.Is(err, errLoading) {
			return root, err
		}
		time.Sleep(loadingPause)
	}
	return nil, errLoading
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always can be
	return string(quoted)
}

func (r *rustAnalyzer) send(format string, args ...any) error {
	body := `{"jsonrpc":"2.0", ` + fmt.Sprintf(format, args...) + "}"
	_, err := fmt.Fprintf(r.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

// call asks again for as long as the server says that its state has moved on.
func (r *rustAnalyzer) call(method string, result any, format string, args ...any) error {
	const contentModified, serverCancelled = -32801, -32802
	for {
		r.id++
		if err := r.send(`"id":%d, "method":%q, "params":%s`, r.id, method, fmt.Sprintf(format, args...)); err != nil {
			return err
		}
		answer, err := r.receive()
		switch {
		case err != nil:
			return err
		case answer.Error.Code == contentModified, answer.Error.Code == serverCancelled:
		case answer.Error.Code != 0:
			return fmt.Errorf("%s: %s", method, answer.Error.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(answer.Result, result)
		}
	}
}

type response struct {
	Method string
	Result json.RawMessage
	Error  struct {
		Code    int
		Message string
	}
}

// receive returns the next message that is an answer.
func (r *rustAnalyzer) receive() (response, error) {
	for {
		header, err := textproto.NewReader(r.out).ReadMIMEHeader()
		if err != nil {
			return response{}, err
		}
		size, err := strconv.Atoi(header.Get("Content-Length"))
		if err != nil {
			return response{}, err
		}
		body := make([]byte, size)
		if _, err := io.ReadFull(r.out, body); err != nil {
			return response{}, err
		}
		var message response
		if err := json.Unmarshal(body, &message); err != nil || message.Method == "" {
			return message, err
		}
	}
}

func (r *rustAnalyzer) read(f file) (*node, error) {
	type diagnostic struct{ Code string }
	var report struct{ Items []diagnostic }
	err := errors.Join(
		r.send(`"method":"textDocument/didChange", "params":{"textDocument":{"uri":%s, "version":%d},
			"contentChanges":[{"text":%s}]}`, r.uri, r.id, quote(f.text)),
		r.call("textDocument/diagnostic", &report, `{"textDocument":{"uri":%s}}`, r.uri),
	)
	if err != nil || slices.Contains(report.Items, diagnostic{Code: "syntax-error"}) {
		return nil, err
	}
	var encoded string
	if err := r.call("rust-analyzer/viewSyntaxTree", &encoded, `{"textDocument":{"uri":%s}}`, r.uri); err != nil {
		return nil, err
	}
	if encoded == "" {
		return nil, errLoading
	}
	var root rustNode
	if err := json.Unmarshal([]byte(encoded), &root); err != nil {
		return nil, err
	}
	return newRustTree(f.text, &root).convert(&root, rustPlace{named: true}), nil
}
