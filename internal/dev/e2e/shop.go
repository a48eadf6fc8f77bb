package e2e

// Shop returns the files of a marketplace, for the tests of what a host's users can set and choose.
// At a session's start, its plugin "kit" tells the model both of its settings. It also has a command
// "greet", which names the plain one. Its plugin "other" has a command "wave",
// and its plugin "tools" only a program, "shop-tool".
func Shop() map[string]string {
	return map[string]string{
		".claude-plugin/marketplace.json": `{"name": "shop", "plugins": [{"name": "kit", "source": "./kit"}, {"name": "other", "source": "./other"},
			{"name": "tools", "source": "./tools"}]}`,
		"kit/.claude-plugin/plugin.json": `{"name": "kit", "userConfig": {"tone": {"type": "string", "title": "Tone", "description": "How.", "default": "calm"},
			"api_key": {"type": "string", "title": "Key", "description": "Whose.", "sensitive": true}}}`,
		"kit/hooks/hooks.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command",
			"command": "echo \"the hook has $CLAUDE_PLUGIN_OPTION_TONE and ${#CLAUDE_PLUGIN_OPTION_API_KEY} letters\""}]}]}}`,
		"kit/commands/greet.md":  "---\ndescription: Greets.\n---\nGreet in a ${user_config.tone} way.\n",
		"tools/bin/shop-tool":    "#!/bin/sh\necho the tool ran\n",
		"other/commands/wave.md": "---\ndescription: Waves.\n---\nWave.\n",
	}
}
