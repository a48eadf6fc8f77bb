package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// build makes the programs as a release is built.
func (b *bench) build() error {
	b.ceconv, b.earlier, b.empty = b.path("now", "ceconv"), b.path("earlier", "ceconv"), b.path("empty")
	tree, archive := b.path("commit"), b.path("commit.tar")
	if err := errors.Join(os.Mkdir(tree, 0o777), write(b.path("empty.go"), "package main\n\nfunc main() {}\n")); err != nil {
		return err
	}
	compile := func(dir, program, source string) []string {
		return []string{"go", "build", "-C", dir, "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", program, source}
	}
	for _, argv := range [][]string{
		{"git", "archive", "-o", archive, b.commit},
		{"tar", "-xf", archive, "-C", tree},
		compile(tree, b.earlier, "./cmd/ceconv"),
		compile(".", b.ceconv, "./cmd/ceconv"),
		compile(".", b.empty, b.path("empty.go")),
	} {
		if err := execute(append(os.Environ(), "CGO_ENABLED=0"), argv...); err != nil {
			return err
		}
	}
	return nil
}

// home returns a program's home folder. In a shared one, each build would keep
// replacing the other's copy of the runtime.
func (b *bench) home(program string) string {
	if program == b.earlier {
		return b.path("earlier", "home")
	}
	return b.path("now", "home")
}

// once runs a build of ceconv untimed.
func (b *bench) once(argv ...string) error {
	return execute([]string{"HOME=" + b.home(argv[0])}, argv...)
}

func execute(env []string, argv ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = env
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
