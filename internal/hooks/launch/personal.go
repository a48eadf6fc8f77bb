package launch

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/setup"
	"github.com/ceconv/ceconv/internal/private"
)

// personal serves one of the servers of a personal set-up. The host starts it in
// every project, so in any other it is a server with no tools.
func personal(e env.Env, dir, name string, store *private.Store, stdin io.Reader, stdout io.Writer) error {
	s, err := setup.Load(dir, "")
	if err != nil {
		return err
	}
	server, ok := s.Servers[name]
	project := setup.Folder(s.Within, filename.Real(e.Dir))
	if !ok || project == "" {
		serveNothing(stdin, stdout)
		return nil
	}
	vars := map[string]string{}
	if user, err := setup.Load(filepath.Join(filepath.Dir(dir), hookdata.UserSetup), ""); err == nil { // most have none
		vars = user.Variables()
	}
	maps.Copy(vars, s.Variables())
	for name, value := range vars {
		e.Vars = append(e.Vars, name+"="+value)
	}
	known := e
	for name, value := range store.Values {
		known.Vars = append(known.Vars, name+"="+value)
	}
	var words []string
	for key, value := range server.Headers {
		words = append(words, key+":"+hookdata.ExpandAll(value, known.Get))
	}
	if len(server.Command) == 0 {
		return Relay(context.Background(), hookdata.ExpandAll(server.URL, known.Get), words, stdin, stdout)
	}
	for _, word := range server.Command {
		words = append(words, hookdata.ExpandAll(word, known.Get))
	}
	own := e.Vars[:len(e.Vars):len(e.Vars)]
	for key, value := range server.Env {
		own = append(own, key+"="+hookdata.ExpandAll(value, known.Get))
	}
	if err := os.Chdir(project); err != nil {
		return err
	}
	return start(words, own, stdin, stdout)
}

// inherited returns the variables that the user adds to a project's server, but for its
// own, and whether the user has left it switched on.
func inherited(store *private.Store, own []string) (vars []string, on bool) {
	var values map[string]string
	text, _ := store.Stored(hookdata.Inherited)
	_ = json.Unmarshal([]byte(text), &values) // a teammate may have none
	for name, value := range values {
		if !slices.Contains(own, name) && !strings.HasPrefix(name, "-") {
			vars = append(vars, name+"="+value)
		}
	}
	_, off := values[own[0]]
	return vars, !off
}

func serveNothing(stdin io.Reader, stdout io.Writer) {
	type object = map[string]any
	for in := bufio.NewReader(stdin); ; {
		line, err := in.ReadBytes('\n')
		m, result := parse(line), object{}
		switch m.Method {
		case "initialize":
			result = object{
				"protocolVersion": m.Params.ProtocolVersion, "capabilities": object{"tools": object{}},
				"serverInfo": object{"name": "ceconv", "version": private.LaunchVersion},
			}
		case "tools/list", "prompts/list", "resources/list", "resources/templates/list":
			result = object{"tools": []any{}, "prompts": []any{}, "resources": []any{}, "resourceTemplates": []any{}}
		}
		if m.ID != nil && m.Method != "" {
			fmt.Fprintf(stdout, "%s\n", jsontext.Line(object{"jsonrpc": "2.0", "id": m.ID, "result": result}))
		}
		if err != nil {
			return
		}
	}
}
