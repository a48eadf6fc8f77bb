package configedit

import (
	"reflect"
	"testing"
)

func TestTextInTOML(t *testing.T) {
	keys := [][]string{{"top"}, {"a", "set", "X"}, {"a", "set", "Y y"}}
	for _, text := range []string{
		"", "# Only a comment.\n", "k = 1 # Mine.\n", "k = 1", "# Top.\r\n[t]\r\nk = 1\r\n", "[a]\nk = 1\n", "[a]\nset = { K = \"1\" } # Mine.\n",
		"[a]\nset.K = \"1\"\n\n[t]\n", "[a.set] # Mine.\n", "[a.set]\nK = \"1\"\n\n[a.other]\n", "a.set.K = \"1\"\n", "a.k = 1\n",
	} {
		d, err := Parse("c.toml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		made := !d.Has(keys[1][:2])
		for _, value := range []string{`"first"`, `"a\"b"`} {
			for _, key := range keys {
				if err := d.Set(key, []byte(value)); err != nil {
					t.Fatalf("%q: %v", text, err)
				}
			}
		}
		data, err := d.Bytes()
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		d, _ = Parse("c.toml", data)
		for _, key := range keys {
			if got, _ := d.Get(key); !reflect.DeepEqual(got, Value{Data: `a"b`}) {
				t.Errorf("%q has %v at %q", data, got, key)
			}
		}
		for _, key := range keys {
			d.Delete(key)
		}
		if made {
			d.Prune(keys[1][:2])
		}
		if got, err := d.Bytes(); string(got) != text || err != nil {
			t.Errorf("%q became %q, and then %q, %v", text, data, got, err)
		}
	}
}
