package ceconv

import (
	"slices"
	"testing"

	"github.com/ceconv/ceconv/model"
)

func TestServerSecrets(t *testing.T) {
	type values = map[string]string
	for want, server := range map[secret]model.MCPServer{
		{"GITHUB_TOKEN", "abc"}:             {Env: values{"GITHUB_TOKEN": "abc", "MAX_TOKENS": "9", "API_KEY": "${API_KEY}"}},
		{"apiKey", "abc"}:                   {Env: values{"apiKey": "abc", "GOOGLE_CREDENTIALS": "/etc/g.json", "AUTHOR": "me"}},
		{"X", "ghp_0123456789abcdefghij"}:   {Env: values{"X": "ghp_0123456789abcdefghij"}},
		{"DATABASE_URL", "me:pw"}:           {Env: values{"DATABASE_URL": "postgres://me:pw@localhost/db"}},
		{"Authorization", "Bearer abc"}:     {Headers: values{"Authorization": "Bearer abc", "X-Auth": "Bearer ${T}"}},
		{"url", "abc"}:                      {URL: "https://example.com/mcp?team=a&api_key=abc"},
		{"--token", "abc"}:                  {Args: []string{"-y", "server", "--token", "abc"}},
		{"--password", "abc"}:               {Args: []string{"--password=abc", "serve"}},
		{"Authorization", "Bearer written"}: {Args: []string{"--header", "Authorization: Bearer written"}},
	} {
		if got := serverSecrets(&server); !slices.Equal(got, []secret{want}) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
