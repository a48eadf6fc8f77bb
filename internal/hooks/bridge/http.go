package bridge

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
)

// post sends the input to an http handler, whose reply counts as a script's output.
func (t *task) post(ctx context.Context) (hook.Output, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.URL, strings.NewReader(t.Input))
	if err != nil {
		return hook.Output{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	for name, value := range t.Headers {
		request.Header.Set(name, value)
	}
	// No redirect is followed: the user agreed to one address.
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return hook.Output{}, err
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return hook.Output{}, fmt.Errorf("%s answered %s", request.URL.Host, reply.Status)
	}
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxOutput))
	return hook.Output{Stdout: body}, err
}
