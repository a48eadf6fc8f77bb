package contract

import (
	"slices"
	"testing"
)

func TestRequired(t *testing.T) {
	for definition, want := range map[string][]string{
		"## Required context\r\n- `TEST_CMD`: how\r\n- **SCOPE** - where\r\n1. PLAN\r\n## Output\r\n- STATUS: x":     {"TEST_CMD", "SCOPE", "PLAN"},
		"### Spawn Context Requirements\n```\nTECH_STACK: {a}\n# why\nSCOPE: {b}\n```\n#### More\n- `A_B`, `C_D`: x": {"TECH_STACK", "SCOPE", "A_B", "C_D"},
		"# Required context\n| Field | Use |\n|---|---|\n| FOCUS | x |\nNOTE: be brief.\n- NEVER guess.\n- Ask.":     {"FOCUS"},
		"## Required context\n- `SCOPE`: x\n\n`N/A` is a value. `STATUS` tells.\n`REMEDIATION` may be given too.":    {"SCOPE"},
		"## Context\n- SCOPE: x\n```\n## Required context\nA_B: x\n```":                                              nil,
	} {
		if got := Required(definition); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", definition, got, want)
		}
	}
}

func TestMissing(t *testing.T) {
	for prompt, want := range map[string][]string{
		"TEST_CMD: go test\nSCOPE: N/A":                nil,
		"- **TEST_CMD:** `x`\r\n- `SCOPE`: a.go":       nil,
		"SCOPE:\n- a.go\nTEST_CMD:\n```\ngo test\n```": nil,
		"## SCOPE\n\na.go\n## TEST_CMD\nx":             nil,
		"SCOPE:\nTEST_CMD: x":                          {"SCOPE"},
		"SCOPE:\nOTHER: x\nTEST_CMD: x":                {"SCOPE"},
		"SCOPE:\n\nNow build it.\nTEST_CMD: x":         {"SCOPE"},
		"SCOPE: {the files}\nTEST_CMD: x":              {"SCOPE"},
		"Mind the SCOPE and MY_TEST_CMD: x":            {"TEST_CMD", "SCOPE"},
	} {
		if got := Missing([]string{"TEST_CMD", "SCOPE"}, prompt); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", prompt, got, want)
		}
	}
}

func TestRead(t *testing.T) {
	for _, c := range []struct {
		report string
		want   Contract
		faults int
	}{
		{"Done.\n```yaml\nCONTRACT_VERSION: \"2.4\"\nSTATUS: pass\nPHASE_GATE_RESULT: FAIL # 2 tests\nPHASE_GATE_CMD: \"a \\\"b\\\"\"\n```",
			Contract{Version: "2.4", Status: Pass, GateResult: Fail, GateCommand: `a "b"`}, 0},
		{"CONTRACT_VERSION: 2.3\r\n- **STATUS:** APPROVE\r\nPHASE_GATE_CMD: N/A", Contract{Version: "2.3", Status: "APPROVE"}, 0},
		{"CONTRACT_VERSION: 2.4\nPHASE_GATE_RESULT: FAIL\nMended. Now:\nCONTRACT_VERSION: 2.4\nSTATUS: PASS", Contract{Version: "2.4", Status: Pass}, 0},
		{"**DEPENDENCY_AUDIT**: **FAIL** (2 high | 0 critical)", Contract{Audit: Fail}, 2},
		{"CONTRACT_VERSION: 3.0\nSTATUS: PASS\nPHASE_GATE_RESULT: PASS | FAIL", Contract{Version: "3.0", Status: Pass, GateResult: "PASS | FAIL"}, 2},
	} {
		if got, found := Read(c.report); !found || got != c.want || len(got.Faults("builder")) != c.faults {
			t.Errorf("%q: got %+v with faults %q", c.report, got, got.Faults("builder"))
		}
	}
	if _, found := Read("STATUS: fine. Nothing says PHASE_GATE_RESULT: FAIL here."); found {
		t.Error("prose was taken for a contract")
	}
}

func TestAValueMayFollowABlankLine(t *testing.T) {
	for prompt, given := range map[string]bool{
		"CHANGE:\n\n```diff\n+a\n```": true,
		"CHANGE:\n\n- a.go":           true,
		"**CHANGE:**\n\nAdds a flag.": true,
		"**CHANGE** (the diff): +a":   true,
		"CHANGE:\n\nPlease review.":   false,
		"**CHANGE:**\n\nSCOPE: a.go":  false,
	} {
		if missing := Missing([]string{"CHANGE"}, prompt); (len(missing) == 0) != given {
			t.Errorf("%q lacks %q", prompt, missing)
		}
	}
}
