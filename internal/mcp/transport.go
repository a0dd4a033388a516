package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxLine   = 1 << 20          // bytes in one message
	drainTime = 10 * time.Second // for the calls that are open when the input ends
)

// A transport carries a message a line. The SDK's own ends the session at the first
// line that it cannot read. This one answers it with an error, and goes on.
type transport struct {
	in      *bufio.Reader
	pending []byte // of the line that the SDK is reading

	writing sync.Mutex
	out     io.Writer
}

func newTransport(in io.Reader, out io.Writer) *transport {
	return &transport{in: bufio.NewReaderSize(in, maxLine+len("\n")), out: out}
}

func (t *transport) Connect(ctx context.Context) (sdk.Connection, error) {
	inner, err := (&sdk.IOTransport{Reader: t, Writer: t}).Connect(ctx)
	return &connection{Connection: inner, transport: t, answered: make(chan struct{}, 1)}, err
}

// Read gives the SDK only the lines that are JSON. Its one error is io.EOF.
func (t *transport) Read(p []byte) (int, error) {
	for len(t.pending) == 0 {
		line, err := t.nextLine()
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			t.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d MiB", maxLine>>20))
		case json.Valid(line):
			t.pending = append(bytes.Clone(line), '\n')
		case len(line) > 0:
			t.refuse(jsonrpc.CodeParseError, "the line is not JSON")
		case err != nil:
			return 0, io.EOF
		}
	}
	n := copy(p, t.pending)
	t.pending = t.pending[n:]
	return n, nil
}

// nextLine skips a line that is too long, and then returns bufio.ErrBufferFull.
func (t *transport) nextLine() ([]byte, error) {
	line, err := t.in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), err
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = t.in.ReadSlice('\n')
	}
	return nil, bufio.ErrBufferFull
}

func (t *transport) Write(p []byte) (int, error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	return t.out.Write(p)
}

// Close leaves the streams to their owner.
func (*transport) Close() error { return nil }

// refuse answers a message whose id is not known.
func (t *transport) refuse(code int64, message string) {
	detail, _ := json.Marshal(jsonrpc.Error{Code: code, Message: message}) // a number and a string
	fmt.Fprintf(t, `{"jsonrpc":"2.0","id":null,"error":%s}`+"\n", detail)
}

// A connection passes over the JSON that is not JSON-RPC, and answers what it has
// been asked before it ends.
type connection struct {
	sdk.Connection
	transport *transport
	open      atomic.Int64  // calls without an answer
	answered  chan struct{} // has a value after each answer
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := c.Connection.Read(ctx)
		if request, ok := message.(*jsonrpc.Request); ok && err == nil && request.IsCall() {
			c.open.Add(1)
		}
		if errors.Is(err, io.EOF) {
			c.drain(ctx)
		}
		if err == nil || errors.Is(err, io.EOF) || ctx.Err() != nil {
			return message, err
		}
		c.transport.refuse(jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message")
	}
}

func (c *connection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if _, ok := message.(*jsonrpc.Response); ok {
		c.open.Add(-1)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

// drain waits for the open calls, which the SDK cancels at the end of its input.
func (c *connection) drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	for c.open.Load() > 0 && ctx.Err() == nil {
		select {
		case <-c.answered:
		case <-ctx.Done():
		}
	}
}
