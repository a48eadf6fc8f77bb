package secret

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The samples are put together here, so that no scanner takes this file for a leak.
const (
	random  = "q7Rw2mXk9Lp4Vt8Zn3Bc"
	service = "ghs" + "_" + random
)

func TestMaskValue(t *testing.T) {
	for _, c := range [][3]string{
		{"GITHUB_TOKEN", "abc", "***"},
		{"apiKey", "pa$$ word", "***"},
		{"Authorization", "Bearer abc", "Bearer ***"},
		{"API_KEY", "${KEY:-abc}", "${KEY:-***}"},
		{"--token", "abc", "***"},
		{"-u", "me:abc", "me:***"},
		{"ANYTHING", service, "***"},
		{"", random, "***"},
		{"", "--password=abc", "--password=***"},
		{"DATABASE_URL", "postgres://me:p@w@localhost/db", "postgres://me:***@localhost/db"},
		{"", "https://" + random + "@example.com/a", "https://***@example.com/a"},
		{"", "https://example.com/mcp?team=a&api_key=abc&b=1", "https://example.com/mcp?team=a&api_key=***&b=1"},
		{"", "https://example.com/s/" + random + "==/mcp", "https://example.com/s/***/mcp"},
		{"", "https://example.com/3f2b8c1e-9a4d-4e6f-8b7a-0c1d2e3f4a5b/sse", "https://example.com/***/sse"},
		{"", `curl -H "Authorization: Bearer abc" -H 'X-Api-Key: def' -u me:ghi x`, `curl -H "Authorization: Bearer ***" -H 'X-Api-Key: ***' -u me:*** x`},
		{"", `TOKEN='a b;c' PASSWORD="d e" run --token f; echo ` + service, `TOKEN='***' PASSWORD="***" run --token ***; echo ***`},
		{"", `curl -d "{\"token\": \"abc\"}" -d '{"password":"def"}'`, `curl -d "{\"token\": \"***\"}" -d '{"password":"***"}'`},
		{"DB_PASSWORD_PROD", "abc", "***"},
		{"SECRET_KEY_BASE", "abc", "***"},
		{"DB", "Server=x;Uid=sa;Pwd=abc;", "Server=x;Uid=sa;Pwd=***;"},
		{"", "run eyJ" + random + ".eyJ" + random + ".a-b_c x", "run *** x"},
		{"", "mysql -uroot -pabc db; sshpass -p 'def' ssh -p 22 a", "mysql -uroot -p*** db; sshpass -p '***' ssh -p 22 a"},
		{"", `run "${API_KEY:-abc}"`, `run "${API_KEY:-***}"`},
	} {
		if got := MaskValue(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestWhatIsNoSecret(t *testing.T) {
	for _, c := range [][2]string{
		{"MAX_TOKENS", "9"}, {"API_KEY", "${API_KEY}"}, {"API_KEY", "${API_KEY:-}"}, {"Authorization", "Bearer $TOKEN"},
		{"GOOGLE_CREDENTIALS", "/etc/g.json"}, {"AUTHOR", "me"}, {"USE_AUTH", "true"}, {"--key", "name"}, {"--user", "1000:1000"},
		{"", `echo "Missing token: set it first"; sort --key 2; TOKEN=$(cat f) run --token "$TOKEN" --no-auth x`},
		{"", "https://example.com/a/0123456789abcdef0123456789abcdef01234567/a-long-name-of-version-2"},
		{"", "ssh://git@example.com:22/a postgres://${USER:-me}:${PASSWORD}@db/a"},
		{"TOKEN_FILE", "a"}, {"SORT_KEY_NAME", "a"}, {"", `mysql -p db -P3306 -p"$PW"; mkdir -pv a`},
		{"", "token = read(name); the sk-learn-compatible-estimator"},
	} {
		if got := MaskValue(c[0], c[1]); got != c[1] {
			t.Errorf("%s %s: got %s", c[0], c[1], got)
		}
	}
}

func TestATokenGivenAsTheUserIsHidden(t *testing.T) {
	pair := service + ":x-oauth-basic"
	if got := MaskValue("", "curl -u "+pair) + " " + MaskValue("--user", pair); got != "curl -u *** ***" {
		t.Errorf("got %s", got)
	}
}

func TestMessagesAndFilesNeedMoreProof(t *testing.T) {
	if got, want := Mask("pass --set token=VALUE, not token="+random+" or "+service), "pass --set token=VALUE, not token=*** or ***"; got != want {
		t.Errorf("got %s", got)
	}
	for text, want := range map[string]bool{
		`API_KEY = "` + random + `"`: true, "Use " + service + ".": true, `{"token": "` + random + `"}`: true,
		"-----BEGIN PRIVATE" + " KEY-----\n" + random: true,
		`password: "hunter2hunter2"`:                  false, "ghp_" + strings.Repeat("x", 36): false, "https://example.com/" + random: false,
	} {
		if InFile(text) != want {
			t.Errorf("InFile(%q) is not %v", text, want)
		}
	}
}

// somePieces fixes the seed, and returns a generator of what credentials stand among.
func somePieces(t *testing.T, more ...string) *rapid.Generator[[]string] {
	if flag.Lookup("rapid.seed").Value.String() == "0" && (flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.nofailfile", "true") != nil) {
		t.Fatal("cannot fix the seed")
	}
	return rapid.SliceOf(rapid.SampledFrom(append([]string{
		"token", "--key", "-u", "=", ":", ":-", " ", `"`, "'", `\`, "://", "@", "/", "?", "${", "}", "Bearer ", "é", "\n", "a1", random,
	}, more...)))
}

func TestAFileHoldsWhatAScanOfAllOfItFinds(t *testing.T) {
	pieces := somePieces(t, service, "\r\n", "\t", "password: ", " token=", "0b1c2d3e-4f50-4a6b-8c7d-9e0f1a2b3c4d")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(pieces.Draw(t, "text"), "")
		if want := slices.ContainsFunc(scan(text), func(m Match) bool { return m.provenIn(text) }); InFile(text) != want {
			t.Fatalf("InFile(%q) is not %v", text, want)
		}
	})
}

func TestATokenIsHiddenAnywhere(t *testing.T) {
	pieces := somePieces(t)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(pieces.Draw(t, "before"), "") + " " + service + " " + strings.Join(pieces.Draw(t, "after"), "")
		encoded, _ := json.Marshal(text)
		for _, masked := range []string{Mask(text), MaskValue("", text), MaskValue("token", text), MaskTokens(string(encoded))} {
			if strings.Contains(masked, service) {
				t.Fatalf("%q gives %q", text, masked)
			}
		}
	})
}
