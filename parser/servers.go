package parser

import (
	"cmp"
	"strings"

	"github.com/ceconv/ceconv/model"
)

func (r *reader) readServers() {
	r.documents("mcpServers", serversFile, func(doc node, _ bool) { r.addServers(unwrapServers(doc)) })
}

// unwrapServers takes off the "mcpServers" wrapper, which is optional.
func unwrapServers(doc node) node {
	if inner := doc.get("mcpServers"); inner.value != nil {
		return inner
	}
	return doc
}

// addServers adds a map of servers. One with a name that is taken replaces the earlier.
func (r *reader) addServers(servers node) {
	if !servers.isObject() {
		r.add(badServer.at(servers.at, "the MCP servers are not a map of names to servers"))
	}
	p := r.plugin
	index := map[string]int{}
	for i, s := range p.MCPServers {
		index[s.Name] = i
	}
	for _, n := range servers.members() {
		if n.key == "$schema" {
			continue
		}
		s := r.server(n)
		if i, taken := index[n.key]; s != nil && taken {
			p.MCPServers[i] = s
		} else if s != nil {
			index[n.key] = len(p.MCPServers)
			p.MCPServers = append(p.MCPServers, s)
		}
	}
}

func (r *reader) server(n node) *model.MCPServer {
	o := object{node: n}
	s := &model.MCPServer{Name: n.key, At: n.at, Fields: n.fields(), Type: o.text("type")}
	report := func(d model.Diagnostic) {
		d.Subject = s.Name
		r.add(d)
	}
	switch url := n.get("url").text(); {
	case s.Type == "streamable-http":
		s.Type = "http"
	case s.Type == "" && url != "" && n.get("command").value == nil:
		s.Type = inferType(url)
		report(untypedServer.at(n.at, "the server %q has a url but no type", s.Name))
	default:
		s.Type = cmp.Or(o.oneOf("type", "stdio", "http", "sse", "ws"), "stdio")
	}
	if s.Type == "stdio" {
		s.Command, s.Args, s.Env = o.required("command"), o.texts("args"), o.textMap("env")
	} else {
		// An empty url is a placeholder that Claude Code lists, for the user to fill in.
		s.URL, s.Headers = o.text("url"), o.textMap("headers")
		if n.get("url").value == nil {
			o.required("url")
		}
	}
	if o.problem != "" {
		report(badServer.at(o.problemAt, "the server %q %s", s.Name, o.problem))
		return nil
	}
	readConnection(s, n)
	return s
}

func inferType(url string) string {
	switch {
	case strings.HasPrefix(url, "ws"):
		return "ws"
	case strings.HasSuffix(strings.TrimSuffix(url, "/"), "/sse"):
		return "sse"
	}
	return "http"
}
