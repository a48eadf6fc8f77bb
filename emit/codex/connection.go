package codex

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

var (
	serverEnvironment = emit.Difference{Rule: "server-environment", Severity: model.Note, Part: "Servers",
		Claude: "A local server has all of your environment.",
		Why:    "Codex passes on only basics such as PATH, and what is listed in env_vars: the variables that the server's entry or its script names.",
		Fix:    `If the server needs another, add "NAME": "${NAME}" to its env in the plugin.`}
	helperEnvironment = emit.Difference{Rule: "server-helper-environment", Severity: model.Warning, Part: "Servers",
		Claude: "A headersHelper has your environment, without the variables that look like credentials.",
		Why:    "Codex gives it only basics such as HOME and PATH. An Authorization among the server's fixed headers wins over the helper's.",
		Fix:    "Have the helper read a file or a keychain."}
	serverCallback = emit.Difference{Rule: "server-callback", Severity: model.Warning, Part: "Servers",
		Claude: "After you sign in, the browser is sent to http://localhost:PORT/callback, the address that the plugin's client is registered with.",
		Why:    "Codex uses that address only if the sign-in service names itself in its replies (RFC 9207). Otherwise it uses one of its own, which the service may refuse.",
		Fix:    "If codex mcp login is refused, register a client for the address that it shows, and add the server to your own config.toml."}
	relayedSignIn = emit.Difference{Rule: "server-oauth", Severity: model.Warning, Part: "Servers",
		Claude: "A server can have both oauth and a secret in its address or headers.",
		Why:    "Codex takes such a secret only through ceconv's relay, which cannot sign in.",
		Fix:    "Add the server to your own config.toml, with the secret."}
)

type oauthEntry struct {
	ClientID     string `json:"client_id,omitempty"`
	CallbackPort int    `json:"callback_port,omitempty"`
	CallbackURL  string `json:"callback_url,omitempty"`
}

// connect adds how a server is signed in to and waited for.
func (j *job) connect(s convert.Server, entry *serverEntry) {
	entry.Timeout = (s.Timeout + 999) / 1000
	switch {
	case s.Type == "stdio":
		j.Differs(serverEnvironment, s.At, s.Name, "server %q gets only some of your variables", s.Name)
	case s.HeadersHelper == "":
	case entry.URL != nil:
		// http_headers_helper_env_vars is left out: in a project, it stops Codex from starting.
		entry.Helper = j.helper(s, *entry.URL)
		fallthrough
	default:
		j.Differs(helperEnvironment, s.At, s.Name, "the headersHelper of server %q does not get your variables", s.Name)
	}
	switch o := s.OAuth; {
	case o == nil:
	case entry.URL == nil:
		j.Differs(relayedSignIn, s.At, s.Name, "server %q cannot sign in", s.Name)
	default:
		entry.Scopes = strings.Fields(convert.Valid(o.Scopes))
		if o.ClientID != "" || o.CallbackPort != 0 {
			entry.OAuth = &oauthEntry{convert.Valid(o.ClientID), o.CallbackPort, s.Callback()}
		}
		if o.ClientID != "" && o.CallbackPort != 0 {
			j.Differs(serverCallback, s.At, s.Name, "server %q may refuse to sign you in", s.Name)
		}
	}
}

// helper returns a script that runs a server's headersHelper where Claude Code does.
func (j *job) helper(s convert.Server, url string) string {
	l := launch{job: j, at: s.At}
	folder, exports := convert.ProjectDir, "CLAUDE_CODE_MCP_SERVER_NAME="+shell.Quote(s.ClaudeName)+" CLAUDE_CODE_MCP_SERVER_URL="+shell.Quote(url)
	if !j.Plugin.Loose {
		folder = convert.PluginRoot
	}
	for _, name := range []string{convert.PluginRoot, convert.PluginData, convert.ProjectDir} {
		if name == folder || strings.Contains(s.HeadersHelper, "${"+name+"}") {
			_, word := l.word("${" + name + "}")
			exports += " " + name + "=" + word
		}
	}
	j.needsShell(s.At, s.Name, "the headersHelper of server "+strconv.Quote(s.Name))
	return strings.Join(append(l.setup, "export "+exports, `cd "$`+folder+`" || exit`, bridge.QuotePlaceholders(convert.Valid(s.HeadersHelper))), "; ")
}

// variableRead matches the usual ways to read a variable in JavaScript, Python, Ruby and the shell.
var variableRead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:env\.|(?:env|environ|ENV)(?:\[|\.get\(|\.fetch\(|\()\s*["']|\$\{?)([A-Z][A-Z0-9]*_[A-Z0-9_]+|[A-Z]{4,})\b`)
})

// variablesRead returns the user's variables that a server's own script reads.
func (j *job) variablesRead(s convert.Server) (names []string) {
	if !s.HasFolders() {
		return nil
	}
	script := j.Scripts(s.Command + " " + strings.Join(s.Args, " "))
	starts := []string{"env", "ENV"}
	if first, _, _ := strings.Cut(script, "\n"); s.Command == "sh" || s.Command == "bash" || strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "sh") {
		starts = append(starts, "$")
	}
	for _, start := range starts {
		for _, rest, found := strings.Cut(script, start); found; _, rest, found = strings.Cut(rest, start) { // far faster than the expression alone
			if m := variableRead().FindStringSubmatch(start + rest[:min(len(rest), 100)]); m != nil {
				names = append(names, m[1])
			}
		}
	}
	set := s.Environment()
	return slices.DeleteFunc(names, func(name string) bool {
		_, given := set[name]
		return given || strings.HasPrefix(name, "CLAUDE") || name == "HOME" || name == "PATH"
	})
}
