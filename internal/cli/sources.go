package cli

import (
	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/internal/deploy/source"

	"github.com/spf13/cobra"
)

// sourceFlags choose within a source.
type sourceFlags struct {
	plugins []string
	branch  string
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.plugins, "plugin", nil, "take only the plugin of this `name` from a marketplace")
	cmd.Flags().StringVar(&f.branch, "branch", "", "fetch this `ref`: a branch, a tag or a commit")
}

// open reads every source. One that cannot be read at all stops the command.
func (f *sourceFlags) open(a *app, sources []string) (*ceconv.Source, error) {
	if len(sources) > 1 && len(f.plugins) > 0 {
		return nil, usagef("--plugin chooses within one SOURCE; for several, write each as NAME@MARKETPLACE")
	}
	var requests []ceconv.Request
	for _, text := range sources {
		requests = append(requests, ceconv.Request{Source: text, Ref: f.branch, Plugins: f.plugins})
	}
	a.progress.show("Reading the source")
	defer a.progress.show("Working on the source")
	return a.lib.Open(a.ctx, requests...)
}

// words returns the arguments that give validate the same plugins, without any credentials. It takes no branch.
func (f *sourceFlags) words(sources []string) (words []string) {
	if f.branch != "" {
		return nil
	}
	for _, text := range sources {
		words = append(words, source.Redact(text))
	}
	for _, name := range f.plugins {
		words = append(words, "--plugin", name)
	}
	return words
}
