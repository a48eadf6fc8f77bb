package adapter

import "testing"

func TestFileContent(t *testing.T) {
	const start = "<path>/a</path>\n<type>file</type>\n<content>\n"
	for text, want := range map[string]string{
		start + "1: a: b\n2: \n3: (c)\n\n(End of file - total 3 lines)\n</content>":                 "a: b\n\n(c)\n",
		start + "9: x\n10: y\n\n(Showing lines 9-10 of 20. Use offset=11 to continue.)\n</content>": "x\ny",
		start + "\n\n(End of file - total 0 lines)\n</content>":                                     "",
		"Image read successfully": "Image read successfully",
	} {
		if got := fileContent(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
