package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// helperHeaders runs a server's headersHelper, and returns what it gives as NAME:VALUE.
func helperHeaders(script string, vars []string) (headers []string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second) // as in Claude Code
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", script)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = vars, os.Stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the server's headersHelper failed: %w", err)
	}
	var given map[string]string
	if json.Unmarshal(out, &given) != nil {
		return nil, errors.New("the server's headersHelper did not print a JSON object of strings")
	}
	for name, value := range given {
		headers = append(headers, name+":"+value)
	}
	return headers, nil
}
