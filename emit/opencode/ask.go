package opencode

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/checkup"
)

// A service is opencode serve, on loopback and behind a password of this run's.
type service struct {
	address, password string
	client            *http.Client
}

func interview(ctx context.Context, v emit.Visit) (*account, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := service{password: rand.Text(), client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}} // and with no proxy
	cmd := v.Command(ctx, "serve", "--hostname", "127.0.0.1", "--port", freePort(), "--mdns=false")
	cmd.Env = append(cmd.Env, "OPENCODE_SERVER_USERNAME=ceconv", "OPENCODE_SERVER_PASSWORD="+s.password,
		// It is to install, fetch, index and store nothing.
		"npm_config_offline=true", "npm_config_dry_run=true", "OPENCODE_DB=:memory:", "OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER=1",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_FFF=1")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(out); s.address == "" && lines.Scan(); {
		if _, port, ok := strings.Cut(lines.Text(), "listening on http://127.0.0.1:"); ok {
			s.address = "http://127.0.0.1:" + strings.TrimSpace(port)
		}
	}
	a := &account{}
	if s.address != "" {
		go io.Copy(io.Discard, out) //nolint:errcheck // a plugin may print much
		err = s.fill(ctx, a)
	}
	stop()
	_ = cmd.Wait() // it was killed
	switch printed := stderr.String(); {
	case s.address != "":
		return a, err
	case strings.Contains(printed, "Config file at") || strings.Contains(printed, "Configuration is invalid"):
		return nil, checkup.Refusal(printed)
	default:
		return nil, checkup.Silent(printed, errors.New("it ended before it answered"))
	}
}

// freePort is needed because OpenCode takes port 0 to mean its usual one, where
// the user's own programs look for it.
func freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "0"
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func (s service) fill(ctx context.Context, a *account) error {
	// Only an event tells of a file that fails to load, so listen before anything loads.
	events, err := s.open(ctx, "/global/event")
	if err != nil {
		return err
	}
	defer events.Close()
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, 16<<20)
	lines.Scan() // that it is connected
	heard := make(chan []string, 1)
	go func() { heard <- errorsIn(lines) }()
	for route, into := range map[string]any{"/global/health": a, "/config": a, "/agent": &a.agents, "/skill": &a.skills} {
		if err := s.get(ctx, route, into); err != nil {
			return err
		}
	}
	const straggle = 200 * time.Millisecond // the events come by another connection
	time.AfterFunc(straggle, func() { events.Close() })
	a.errors = <-heard
	return nil
}

func errorsIn(lines *bufio.Scanner) (messages []string) {
	for lines.Scan() {
		var event struct {
			Payload struct {
				Properties struct {
					Error struct{ Data struct{ Message string } }
				}
			}
		}
		_ = json.Unmarshal(bytes.TrimPrefix(lines.Bytes(), []byte("data: ")), &event) // other events have other shapes
		if message := event.Payload.Properties.Error.Data.Message; message != "" {
			messages = append(messages, message)
		}
	}
	return messages
}

func (s service) get(ctx context.Context, route string, into any) error {
	body, err := s.open(ctx, route)
	if err != nil {
		return err
	}
	defer body.Close()
	return json.NewDecoder(body).Decode(into)
}

func (s service) open(ctx context.Context, route string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.address+route, nil)
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth("ceconv", s.password)
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	} else if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var failure struct {
		Name string
		Data struct {
			Path   string
			Issues []struct {
				Path []any
			}
		}
	}
	_ = json.NewDecoder(response.Body).Decode(&failure) // the status says enough
	if !strings.HasPrefix(failure.Name, "Config") {
		return nil, fmt.Errorf("it answered %s with %s", route, response.Status)
	}
	// Its own message can quote the whole file, secrets and all.
	text := failure.Data.Path + " is not valid."
	for _, issue := range failure.Data.Issues {
		text += fmt.Sprintf(" See the key %v.", issue.Path)
	}
	return nil, checkup.Refusal(text)
}
