package differential

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// signIns holds each client's command for signing in to a server. Claude Code's wants a terminal.
var signIns = map[e2e.Client]string{
	"claude":   `script -qc "claude mcp login $1" /dev/null`,
	"codex":    `codex mcp login "$1"`,
	"opencode": `opencode mcp auth "$1"`,
}

// untilSent runs such a command until it has an address for the browser, and prints that.
const untilSent = `export SENT="$TMPDIR/sent-$1"; mkfifo "$SENT.in"; %s >>"$SENT" 2>&1 <>"$SENT.in" &
for i in $(seq 600); do grep -s -o 'http://[!-~]*/authorize[!-~]*' "$SENT" && break; sleep 0.1; done; kill $!; sleep 1; kill -9 $!; wait`

// guardedServer wants a token. If namesItself is set, its sign-in says that it does so in its replies.
func guardedServer(namesItself bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		own := "http://" + r.Host
		w.Header().Set("Content-Type", "application/json")
		switch {
		case strings.Contains(r.URL.Path, "protected-resource"):
			_ = json.NewEncoder(w).Encode(loose.Object{"resource": own + "/mcp", "authorization_servers": []string{own}})
		case strings.Contains(r.URL.Path, "well-known"):
			_ = json.NewEncoder(w).Encode(loose.Object{
				"issuer": own, "authorization_endpoint": own + "/authorize", "token_endpoint": own + "/token", "response_types_supported": []string{"code"},
				"code_challenge_methods_supported": []string{"S256"}, "authorization_response_iss_parameter_supported": namesItself,
			})
		default:
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+own+`/.well-known/oauth-protected-resource"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
}

func signInScenario() Scenario {
	return Scenario{
		Name:    "signing-in",
		Clients: func() []e2e.Client { return []e2e.Client{"codex", "opencode"} },
		Install: signIn,
		Play:    func(*Run) {},
		Want: map[string]string{
			"newer/client_id": "client-1", "newer/scope": "read write",
			"newer/redirect_uri": "http://localhost:PORT/callback", "older/redirect_uri": "http://localhost:PORT/callback",
		},
		Excuses: map[string][]string{"server-callback": {"older/redirect_uri"}},
	}
}

// signIn gives a client two servers, and notes where it would send the browser for each.
func signIn(r *Run, _ []string) (printed string) {
	testenv.Program(r.T, "script")
	unused := httptest.NewServer(http.NotFoundHandler()) // in the model's place
	r.T.Cleanup(unused.Close)
	servers, ports := loose.Object{}, map[string]int{}
	for _, name := range []string{"newer", "older"} {
		server := httptest.NewServer(guardedServer(name == "newer"))
		r.T.Cleanup(server.Close)
		free := httptest.NewServer(nil)
		ports[name] = free.Listener.Addr().(*net.TCPAddr).Port
		free.Close()
		servers[name] = loose.Object{"type": "http", "url": server.URL + "/mcp",
			"oauth": loose.Object{"clientId": "client-1", "callbackPort": ports[name], "scopes": "read write"}}
	}
	r.Env = append(r.Env, r.Client.Driver().Environ(&e2e.Rig{T: r.T, Project: r.Project, ModelURL: unused.URL})...)
	if config := loose.Encode(loose.Object{"mcpServers": servers}); r.Client.Driver().Reference {
		testenv.WriteFiles(r.T, r.Home.Dir, map[string]string{".claude.json": config})
	} else {
		printed = r.Install(Made("kit", map[string]string{".mcp.json": config})(r.T), "--json")
	}
	browser := testenv.WriteFiles(r.T, filepath.Join(r.Tmp, "browser"), map[string]string{"xdg-open": "#!/bin/sh\necho \"$1\" >>\"$SENT\"\n"})
	r.Env = append(r.Env, "BROWSER="+browser+"/xdg-open")
	for name, port := range ports {
		out, _ := r.Exec("sh", "-c", `PATH=$2:$PATH; `+fmt.Sprintf(untilSent, signIns[r.Client]), "sh", name, browser)
		address, _, _ := strings.Cut(out, "\n")
		_, query, _ := strings.Cut(address, "?")
		sent, err := url.ParseQuery(query)
		r.must(err)
		for _, key := range []string{"client_id", "scope", "redirect_uri"} {
			r.Note(name+"/"+key, strings.ReplaceAll(sent.Get(key), fmt.Sprint(port), "PORT"))
		}
	}
	return printed
}
