package opencode

import (
	"encoding/json"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/model"
)

var helperOnce = emit.Difference{Rule: "server-helper", Severity: model.Note, Part: "Servers",
	Claude: "A headersHelper runs each time that the server is connected to.",
	Why:    "It runs once, as OpenCode starts.",
	Fix:    "Restart OpenCode when the headers expire."}

type oauthEntry struct {
	ClientID     json.RawMessage `json:"clientId,omitempty"`
	Scope        json.RawMessage `json:"scope,omitempty"`
	CallbackPort int             `json:"callbackPort,omitempty"`
	RedirectURI  string          `json:"redirectUri,omitempty"`
}

func oauthOf(s convert.Server) *oauthEntry {
	if s.OAuth == nil {
		return nil
	}
	literal := func(text string) json.RawMessage {
		if text == "" {
			return nil
		}
		return json.RawMessage(`"` + inert(convert.Valid(text)) + `"`)
	}
	return &oauthEntry{literal(s.OAuth.ClientID), literal(s.OAuth.Scopes), s.OAuth.CallbackPort, s.Callback()}
}

// A helper is a server's headersHelper, which the shim runs.
type helper struct {
	Script string            `json:"script"`
	Dir    string            `json:"dir"`
	Env    map[string]string `json:"env"`

	// Trusted lets it have variables that look like credentials. Claude Code does so
	// only for the user's own servers.
	Trusted bool `json:"trusted,omitempty"`
}

func (v serverValues) helper() {
	s := v.server
	if s.HeadersHelper == "" {
		return
	}
	folder := convert.PluginRoot
	if s.Loose {
		folder = convert.ProjectDir
	}
	h := helper{
		Script: bridge.QuotePlaceholders(convert.Valid(s.HeadersHelper)), Dir: v.forShim("${" + folder + "}"),
		Env:     map[string]string{"CLAUDE_CODE_MCP_SERVER_NAME": convert.Valid(s.ClaudeName)},
		Trusted: s.Loose && v.Plugin.Name == hookdata.UserSetup && v.Options.UserRoot != "",
	}
	for _, name := range append([]string{convert.PluginRoot, convert.PluginData, convert.ProjectDir}, v.Options.Private...) {
		if name == folder || strings.Contains(s.HeadersHelper, "${"+name+"}") {
			h.Env[name] = v.forShim("${" + name + "}")
		}
	}
	if v.values.Helpers == nil {
		v.values.Helpers = map[string]helper{}
	}
	v.values.Helpers[s.As] = h
	v.Differs(helperOnce, s.At, s.Name, "the headersHelper of server %q runs only once", s.Name)
}
