// Package launch starts MCP servers that need the user's private values, for a
// host that reads a server's settings only from a file that may be committed.
package launch

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
)

// Run serves one MCP session. Its arguments are the version of this form, the
// plugin's folder in the host's root, the variables to take from the user's store
// joined by commas, and then one of:
//
//	start PROGRAM ARGUMENT...
//	relay URL [NAME:VALUE]... [:HELPER]
//	personal NAME
//	inherit PROGRAM ARGUMENT...
//
// For inherit, the variables are [hookdata.ServerOff] and those that the server sets itself.
//
// A relative folder is looked for from the working folder upwards.
func Run(e env.Env, args []string, stdin io.Reader, stdout io.Writer) error {
	err := run(e, args, stdin, stdout)
	if err != nil { // the host shows the answer to its first request, and not what is printed
		line, _ := bufio.NewReader(stdin).ReadBytes('\n')
		_, _ = stdout.Write(failure(line, err))
	}
	return err
}

func run(e env.Env, args []string, stdin io.Reader, stdout io.Writer) error {
	if len(args) < 5 || args[0] != private.LaunchVersion {
		return errors.New("this server was converted by another version of ceconv; update ceconv, and convert the plugin again")
	}
	dir, names, verb, words := find(e, args[1]), args[2], args[3], args[4:]
	store, err := private.Load(e, filepath.Dir(filepath.Dir(dir)), filepath.Base(dir))
	if err != nil {
		return err
	}
	switch verb {
	case hookdata.PersonalVerb:
		return personal(e, dir, words[0], store, stdin, stdout)
	case hookdata.InheritVerb:
		vars, on := inherited(store, strings.Split(names, ","))
		if !on {
			serveNothing(stdin, stdout)
			return nil
		}
		return start(words, append(e.Vars, vars...), stdin, stdout)
	}
	for name := range strings.SplitSeq(names, ",") {
		value, ok := store.Get(name)
		if !ok {
			return errors.New(private.Missing(filepath.Base(dir), name))
		}
		e.Vars = append(e.Vars, name+"="+value)
	}
	if verb == "start" {
		return start(words, e.Vars, stdin, stdout)
	}
	var headers []string
	for _, word := range words[1:] {
		script, isHelper := strings.CutPrefix(word, ":")
		if !isHelper {
			headers = append(headers, hookdata.ExpandAll(word, e.Get))
		} else if given, err := helperHeaders(script, e.Vars); err == nil {
			headers = append(headers, given...)
		} else {
			fmt.Fprintln(os.Stderr, err) // Claude Code connects without them too
		}
	}
	return Relay(context.Background(), hookdata.ExpandAll(words[0], e.Get), headers, stdin, stdout)
}

func find(e env.Env, dir string) string {
	for from := e.Dir; !filepath.IsAbs(dir) && from != filepath.Dir(from); from = filepath.Dir(from) {
		if _, err := os.Stat(filepath.Join(from, dir)); err == nil {
			return filepath.Join(from, dir)
		}
	}
	return e.Abs(dir)
}

// start becomes the server, so that the host's signals reach it. Windows cannot do that.
func start(argv, vars []string, stdin io.Reader, stdout io.Writer) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = vars, stdin, stdout, os.Stderr
	if stdin == os.Stdin && cmd.Err == nil {
		_ = syscall.Exec(cmd.Path, argv, cmd.Environ())
	}
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		return err
	}
	return nil
}

// A message is as much of JSON-RPC as a relay must know.
type message struct {
	ID             json.RawMessage `json:"id"`
	Method         string          `json:"method"`
	Params, Result struct {
		ProtocolVersion string `json:"protocolVersion"`
	}
}

func parse(line []byte) (m message) {
	_ = json.Unmarshal(line, &m) // the other end judges it
	return m
}

// failure returns the answer to a line that could not be served, if it asks for one.
func failure(line []byte, err error) []byte {
	m := parse(line)
	if m.ID == nil || m.Method == "" {
		return nil
	}
	const internalError = -32603
	return fmt.Appendln(nil, string(jsontext.Line(map[string]any{
		"jsonrpc": "2.0", "id": m.ID, "error": map[string]any{"code": internalError, "message": err.Error()},
	})))
}
