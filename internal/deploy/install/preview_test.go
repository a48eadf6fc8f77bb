package install

import "testing"

func TestAPreviewServesOnlyUnchangedRecords(t *testing.T) {
	s := newSite(t, "opencode", nil)
	s.install(plugin("a", map[string]string{"agents/a.md": "1"}), plugin("b", map[string]string{"agents/b.md": "1"}))
	preview := StartPreview(s.Destination)
	<-preview.done
	s.install(plugin("b", map[string]string{"agents/c.md": "2"})) // as another run might

	s.Preview = preview
	d := s.open()
	if d.Record("a") != preview.records["ceconv/a/record.json"] {
		t.Error("an unchanged record was decoded again")
	}
	if files := d.Record("b").Files; len(files) != 1 || files[0].Path != "agents/c.md" {
		t.Errorf("a changed record lists %v", files)
	}
}
