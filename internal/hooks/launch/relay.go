package launch

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const sessionHeader = "Mcp-Session-Id"

// A session passes MCP between standard streams and a server's streamable HTTP.
type session struct {
	address string
	opening []byte // the client's initialize request

	mu     sync.Mutex
	header http.Header
	out    io.Writer
}

// Relay serves one MCP session with a remote server. Each header is NAME:VALUE.
func Relay(ctx context.Context, address string, headers []string, stdin io.Reader, stdout io.Writer) error {
	s := &session{address: address, out: stdout, header: http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		s.header.Set(name, value)
	}
	ctx, cancel := context.WithCancel(ctx)
	var calls sync.WaitGroup
	for in := bufio.NewReader(stdin); ; {
		line, err := in.ReadBytes('\n')
		switch m := parse(line); {
		case len(bytes.TrimSpace(line)) == 0:
		case m.Method == "initialize":
			s.opening = line
			s.post(ctx, line)
		case m.Method == "notifications/initialized":
			s.post(ctx, line)
			calls.Go(func() { _ = s.call(ctx, http.MethodGet, nil, s.write) }) // a server need not offer a stream of its own
		default:
			calls.Go(func() { s.post(ctx, line) })
		}
		if err != nil {
			break
		}
	}
	cancel()
	calls.Wait()
	if s.header.Get(sessionHeader) != "" {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = s.call(ctx, http.MethodDelete, nil, func([]byte) {}) // else it expires
	}
	return nil
}

var errExpired = errors.New("the server has ended the session")

// post sends one message, and sees that a request gets an answer.
func (s *session) post(ctx context.Context, line []byte) {
	answered := false
	pass := func(reply []byte) {
		answered = answered || parse(reply).Method == ""
		s.write(reply)
	}
	err := s.call(ctx, http.MethodPost, line, pass)
	if ignore := func([]byte) {}; errors.Is(err, errExpired) && s.call(ctx, http.MethodPost, s.opening, ignore) == nil {
		_ = s.call(ctx, http.MethodPost, []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`), ignore)
		err = s.call(ctx, http.MethodPost, line, pass)
	}
	if err == nil {
		err = errors.New("the server gave no answer")
	}
	if !answered {
		s.write(failure(line, err))
	}
}

// call makes one request, and hands on each message of the reply. Its error never
// has the address, which may be the secret.
func (s *session) call(ctx context.Context, method string, body []byte, pass func([]byte)) error {
	request, err := http.NewRequestWithContext(ctx, method, s.address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the server's address is not a valid URL")
	}
	s.mu.Lock()
	request.Header = s.header.Clone()
	s.mu.Unlock()
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != request.URL.Host || next.URL.Scheme != request.URL.Scheme || len(via) > 5 {
			return http.ErrUseLastResponse // the secret is for one server
		}
		return nil
	}}
	reply, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	} else if err != nil {
		return err
	}
	defer reply.Body.Close()
	switch id := reply.Header.Get(sessionHeader); {
	case reply.StatusCode == http.StatusNotFound && request.Header.Get(sessionHeader) != "" && method == http.MethodPost:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.header.Del(sessionHeader)
		return errExpired
	case reply.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%s answered %s. Check its secret; if it needs you to sign in, add it to the host's own config, because ceconv's relay cannot", request.URL.Host, reply.Status)
	case reply.StatusCode/100 != 2:
		return fmt.Errorf("%s answered %s", request.URL.Host, reply.Status)
	case id != "":
		s.set(sessionHeader, id)
	}
	return readMessages(reply, func(text []byte) {
		var line bytes.Buffer
		if json.Compact(&line, text) != nil {
			return // such as the empty event that opens a stream
		}
		if version := parse(text).Result.ProtocolVersion; version != "" {
			s.set("Mcp-Protocol-Version", version)
		}
		pass(append(line.Bytes(), '\n'))
	})
}

func readMessages(reply *http.Response, each func([]byte)) error {
	if !strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream") {
		text, err := io.ReadAll(reply.Body)
		each(text)
		return err
	}
	var data []byte
	for events := bufio.NewReader(reply.Body); ; {
		line, err := events.ReadBytes('\n')
		if text, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, text...)
		}
		if len(bytes.TrimSpace(line)) == 0 || err != nil {
			each(data)
			data = nil
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *session) set(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.header.Set(name, value)
}

func (s *session) write(line []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = s.out.Write(line) // a client that has gone closes the input too
}
