package env

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPathsComeFromTheValueAndNotTheProcess(t *testing.T) {
	t.Setenv("DATA", "/from/the/process")
	e := Env{Vars: []string{"CONFIG=/first", "CONFIG=conf"}, Home: "/home/ann", Dir: "/app"}
	config, _ := e.Folder("CONFIG", ".config", "tool")
	data, _ := e.Folder("DATA", ".local/share")
	for got, want := range map[string]string{
		config: "/app/conf/tool", data: "/home/ann/.local/share",
		e.Abs("~/a"): "/home/ann/a", e.Abs("~bob"): "/app/~bob", e.Abs("../b"): "/b",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if _, err := (Env{}).Folder("DATA", ".local"); err == nil {
		t.Error("a folder was found without a home")
	}
}

func TestProgramSkipsRelativeFolders(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.WriteFile("tool", []byte("#!/bin/sh\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	if got := (Env{Vars: []string{"PATH=.:"}}).Program("tool"); got != "" {
		t.Errorf("found %s through a relative folder", got)
	}
	if got := (Env{Vars: []string{"PATH=/nowhere:" + dir}}).Program("tool"); got != filepath.Join(dir, "tool") {
		t.Errorf("got %q", got)
	}
}
