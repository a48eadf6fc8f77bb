// Command tool installs a plugin into the current project through the library
// alone: tool SOURCE HOST RUNTIME.
package main

import (
	"context"
	"os"

	"github.com/ceconv/ceconv"
)

func main() {
	ctx := context.Background()
	c := ceconv.New(ceconv.Config{Env: os.Environ(), Home: sure(os.UserHomeDir()), Dir: sure(os.Getwd()), Runtime: os.Args[3]})
	defer c.Close()
	src := sure(c.Open(ctx, ceconv.Request{Source: os.Args[1]}))
	places := sure(c.Places(ceconv.Where{Hosts: os.Args[2:3], Output: "."}))
	plan := sure(c.PlanInstall(ctx, src, places, ceconv.Choices{}, ceconv.PlanOptions{}))
	defer plan.Close()
	sure(0, plan.Apply(ctx))
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
