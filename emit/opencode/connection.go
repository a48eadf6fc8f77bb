package opencode

import (
	"encoding/json"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
)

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
type helper = convert.Helper[string]

func (v serverValues) helper() {
	if v.server.HeadersHelper == "" {
		return
	}
	if v.values.Helpers == nil {
		v.values.Helpers = map[string]helper{}
	}
	v.values.Helpers[v.server.As] = convert.HelperOf(v.Job, v.server, bridge.QuotePlaceholders, v.forShim)
}
