package main

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// An oracle is a language's own parser.
type oracle interface {
	// parse returns a file's tree, or nil if it has a syntax error.
	parse(f file) (*node, error)
	stop()
}

// A process is an oracle in another language. For each line of input, which is a
// file's text in hexadecimal, a space and its path, it prints a [node] as one
// line of JSON, or null.
type process struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// startProcess starts cmd, unless there was an error in preparing it.
func startProcess(cmd *exec.Cmd, err error) (oracle, error) {
	if err != nil {
		return nil, err
	}
	return launch(cmd)
}

func launch(cmd *exec.Cmd) (*process, error) {
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{cmd: cmd, in: in, out: bufio.NewReader(out)}, cmd.Start()
}

func (p *process) parse(f file) (root *node, err error) {
	if _, err := fmt.Fprintln(p.in, hex.EncodeToString([]byte(f.text)), f.path); err != nil {
		return nil, err
	}
	line, err := p.out.ReadBytes('\n')
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	err = json.Unmarshal(line, &root)
	return root, err
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // it holds nothing that could be lost
	_ = p.cmd.Wait()
}
