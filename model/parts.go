package model

// These kinds of [Extra] have a description of their own in the plugin too. A
// program is one of the files in bin/, which is on the PATH of the model's shell.
const (
	ExtraStyle          = "output style"
	ExtraLanguageServer = "language server"
	ExtraProgram        = "program in bin/"
)

// OAuth says how to sign in to a remote server.
type OAuth struct {
	ClientID     string `json:"clientId,omitempty"`
	CallbackPort int    `json:"callbackPort,omitempty"`
	Scopes       string `json:"scopes,omitempty"` // with spaces between them
}

// A LanguageServer checks the files that the model changes. Its values are as
// written: "${VAR}" is not expanded.
type LanguageServer struct {
	Name string `json:"name"`
	At   Pos    `json:"at"`

	Command    string            `json:"command"`
	Args       []string          `json:"args,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
	Extensions []string          `json:"extensions"` // of the files that it is for, each with its dot

	Initialization map[string]any `json:"-"`
	Settings       map[string]any `json:"-"`
	Fields         Fields         `json:"-"`
}

// An OutputStyle tells the main session's model how to answer.
type OutputStyle struct {
	Name string `json:"name"` // without the plugin's prefix
	At   Pos    `json:"at"`
	Text string `json:"-"` // Claude Code replaces nothing in it

	// On marks the one style of a plugin that is in use: the Forced one, which
	// overrides the user's choice, or else the one that the user chose.
	On     bool `json:"on"`
	Forced bool `json:"forced,omitempty"`
}

// ChooseStyle switches on the style that a value of the setting "outputStyle"
// names, unless the plugin forces one.
func (p *Plugin) ChooseStyle(setting string) {
	prefix, chosen := p.Name+":", -1
	if p.Loose {
		prefix = ""
	}
	for i, s := range p.OutputStyles {
		if s.Forced || prefix+s.Name == setting && (chosen < 0 || !p.OutputStyles[chosen].Forced) {
			chosen = i
		}
	}
	for i := range p.OutputStyles {
		p.OutputStyles[i].On = i == chosen
	}
}
