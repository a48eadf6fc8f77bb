package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/opencode/adapter"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/claude/toolset"
)

// permissionKeys are OpenCode's permissions that stand for tools.
var permissionKeys = []string{"read", "glob", "grep", "list", "edit", "bash", "task", "skill", "lsp",
	"webfetch", "websearch", "todowrite", "question"}

// A rule is one pattern of one permission.
type rule struct {
	Permission string `json:"permission"`
	Pattern    string `json:"pattern"`
}

func (r rule) String() string {
	if r.Pattern == "*" {
		return r.Permission
	}
	return r.Permission + " (" + r.Pattern + ")"
}

func (r rule) samePermission(other rule) bool { return r.Permission == other.Permission }

func (r rule) isAboutAPath() bool {
	return r.Pattern != "*" && (r.Permission == "read" || r.Permission == "edit")
}

// isOwn reports whether r is about one of OpenCode's own tools, and not a server's.
func (r rule) isOwn() bool { return slices.Contains(permissionKeys, r.Permission) }

// translate returns OpenCode's rules for one of Claude Code's. It returns none
// that would cover more, and reports whether they cover all.
func (j *job) translate(r perm.Rule) (rules []rule, exact bool) {
	if strings.HasPrefix(r.Tool, "mcp__") {
		t, ok := j.serverTool(r.Tool)
		if !ok {
			return nil, false
		}
		return []rule{{adapter.MCPTool(t.Server, t.Tool), "*"}}, true
	}
	permission := permissionFor(r.Tool)
	if permission == "" {
		tool, _ := toolset.Lookup(r.Tool)
		return nil, adapter.ToolFor(r.Tool) == "" || tool.Retired
	}
	patterns, exact := j.patterns(r, permission)
	if !exact {
		return nil, false
	}
	for _, pattern := range patterns {
		rules = append(rules, rule{permission, convert.Valid(pattern)})
	}
	return rules, true
}

// serverTool returns OpenCode's names for mcp__server__tool, or for a whole server.
func (j *job) serverTool(claude string) (otherTool, bool) {
	server, tool, ok := toolset.SplitMCP(claude)
	name, known := j.ServerName(server)
	return otherTool{convert.Valid(name), convert.Valid(cmp.Or(tool, "*"))}, ok && known && server != "*"
}

func (j *job) patterns(r perm.Rule, permission string) (patterns []string, exact bool) {
	if r.Pattern == "" || r.Pattern == "*" {
		return []string{"*"}, true
	}
	switch permission {
	case "bash":
		if prefix, ok := r.Prefix(); ok {
			return []string{prefix + " *"}, !strings.Contains(prefix, "?")
		}
		return []string{r.Pattern}, !strings.Contains(r.Pattern, "?")
	case "read", "edit":
		return pathPatterns(r.Pattern)
	case "task", "skill":
		find := j.AgentName
		if permission == "skill" {
			find = j.SkillName
		}
		for written := range strings.SplitSeq(r.Pattern, ",") {
			written = strings.TrimSpace(written)
			if name, ok := find(written); ok {
				written = name
			}
			patterns = append(patterns, written)
		}
		return patterns, true
	}
	return nil, false
}

// pathPatterns converts a gitignore-style pattern. In OpenCode a star also
// matches slashes, and the shim moves a path's start to the project.
func pathPatterns(pattern string) (patterns []string, exact bool) {
	if strings.HasPrefix(pattern, "//") || strings.HasPrefix(pattern, "~/") {
		return nil, false
	}
	anywhere := !strings.Contains(pattern, "/") || strings.HasPrefix(pattern, "**/")
	rest := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "**/"), "/")
	literal := strings.ReplaceAll(strings.ReplaceAll(rest, "**/*", ""), "**", "")
	if anywhere {
		literal = strings.TrimPrefix(literal, "*")
	}
	rest = strings.NewReplacer("**/*", "*", "**/", "*", "**", "*").Replace(rest)
	if strings.ContainsAny(rest, "[{") {
		return nil, false
	}
	patterns = []string{rest}
	if anywhere && !strings.HasPrefix(rest, "*") {
		patterns = append(patterns, "*/"+rest)
	}
	return patterns, !strings.ContainsAny(literal, "*?")
}
