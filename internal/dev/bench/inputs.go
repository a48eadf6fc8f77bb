package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// copyRenamed copies a folder. rename gives each file's new path and content;
// an empty path leaves the file out.
func copyRenamed(from, to string, rename func(name, content string) (string, string)) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		if name, text := rename(name, string(content)); name != "" {
			return write(filepath.Join(to, name), text)
		}
		return nil
	})
}

// manyPlugins makes a marketplace with ten copies of each plugin. The copies
// keep their components' names, so nine in ten must be qualified.
func (b *bench) manyPlugins() (string, error) {
	dir := b.path("many")
	plugins, err := os.ReadDir(filepath.Join(b.market, "plugins"))
	var entries []map[string]string
	for i := range 10 {
		for _, p := range plugins {
			name := p.Name() + "-" + strconv.Itoa(i)
			entries = append(entries, map[string]string{"name": name, "source": "./" + name})
			err = errors.Join(err, copyRenamed(filepath.Join(b.market, "plugins", p.Name()), filepath.Join(dir, name), func(file, content string) (string, string) {
				if path.Base(file) == "plugin.json" {
					content = strings.Replace(content, strconv.Quote(p.Name()), strconv.Quote(name), 1)
				}
				return file, content
			}))
		}
	}
	manifest, _ := json.Marshal(map[string]any{"name": "many", "owner": map[string]string{"name": "bench"}, "plugins": entries})
	return dir, errors.Join(err, write(filepath.Join(dir, ".claude-plugin", "marketplace.json"), string(manifest)))
}

func isComponent(file string) bool {
	kind, _, _ := strings.Cut(file, "/")
	return kind == "agents" || kind == "commands" || kind == "skills"
}

// largePlugin makes a plugin with ten copies of each component.
func (b *bench) largePlugin() (string, error) {
	dir, nameLine := b.path("large"), regexp.MustCompile(`(?m)^name: `)
	err := os.CopyFS(dir, os.DirFS(b.plugin))
	for i := range 9 {
		prefix := "copy" + strconv.Itoa(i) + "-"
		err = errors.Join(err, copyRenamed(b.plugin, dir, func(file, content string) (string, string) {
			if !isComponent(file) {
				return "", ""
			}
			return strings.Replace(file, "/", "/"+prefix, 1), nameLine.ReplaceAllString(content, "name: "+prefix)
		}))
	}
	return dir, err
}

// longBody makes a plugin with the agents, and one command that holds the text
// of all the commands, that many times over.
func (b *bench) longBody(times int) (string, error) {
	dir := b.path("body" + strconv.Itoa(times))
	var body strings.Builder
	err := copyRenamed(b.plugin, dir, func(file, content string) (string, string) {
		if strings.HasPrefix(file, "commands/") {
			body.WriteString(content)
		}
		if !strings.HasPrefix(file, "agents/") {
			return "", ""
		}
		return file, content
	})
	return dir, errors.Join(err, write(filepath.Join(dir, "commands", "long.md"), "---\ndescription: Long\n---\n"+strings.Repeat(body.String(), times)))
}

// brokenLinks makes a skill with that many times 400 kB of links to files that do not exist.
func (b *bench) brokenLinks(times int) (string, error) {
	dir := b.path("links" + strconv.Itoa(times))
	var body strings.Builder
	for i := 0; body.Len() < times*400_000; i++ {
		fmt.Fprintf(&body, "See [the notes](references/gone-%06d.md).\n", i)
	}
	return dir, write(filepath.Join(dir, "skills", "links", "SKILL.md"), "---\nname: links\ndescription: Links\n---\n"+body.String())
}
