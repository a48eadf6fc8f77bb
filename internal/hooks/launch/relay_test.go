package launch

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ceconv/ceconv/internal/base/env"
)

func TestRelay(t *testing.T) {
	var sessions atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch m := parse(body); {
		case r.URL.Path != "/hunter2" || r.Header.Get("X-Key") != "a hunter2" || m.Method == "refused":
			w.WriteHeader(http.StatusForbidden)
		case m.Method == "initialize":
			w.Header().Set(sessionHeader, fmt.Sprint(sessions.Add(1)))
			fmt.Fprintf(w, "{\n\"id\": %s, \"result\": {\"protocolVersion\": \"v\"}}", m.ID)
		case m.ID == nil:
			w.WriteHeader(http.StatusAccepted)
		case r.Header.Get(sessionHeader) != "2": // the first session has expired
			w.WriteHeader(http.StatusNotFound)
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data:\r\n\r\ndata: {\"method\": \"progress\"}\r\n\r\ndata: {\"id\": %s,\r\ndata: \"version\": %q}\r\n\r\n", m.ID, r.Header.Get("Mcp-Protocol-Version"))
		}
	}))
	defer server.Close()

	stdin, requests := io.Pipe()
	replies, stdout := io.Pipe()
	done := make(chan error)
	go func() {
		e := env.Env{Home: t.TempDir(), Vars: []string{"KEY=hunter2"}}
		done <- Run(e, []string{"1", "root/ceconv/kit", "KEY", "relay", server.URL + "/${KEY}", "X-Key:${OTHER:-a} ${KEY}"}, stdin, stdout)
	}()
	lines := bufio.NewReader(replies)
	for _, turn := range [][]string{
		{`{"id":1,"method":"initialize"}`, `{"id":1,"result":{"protocolVersion":"v"}}`},
		{`{"id":2,"method":"tools/list"}`, `{"method":"progress"}`, `{"id":2,"version":"v"}`},
		{`{"id":3,"method":"refused"}`, `answered 403 Forbidden"},"id":3`},
	} {
		fmt.Fprintln(requests, turn[0])
		for _, want := range turn[1:] {
			if got, _ := lines.ReadString('\n'); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
				t.Errorf("%s: got %s, want %s", turn[0], got, want)
			}
		}
	}
	if requests.Close(); <-done != nil {
		t.Error("the relay failed")
	}
}
