package install

import (
	"bytes"

	"github.com/ceconv/ceconv/internal/base/layout"
)

// A Preview is a destination's records, decoded in the background while the
// source is still being read. It holds no lock, so [Open] reads each file again
// and takes a record from it only if the bytes are the same.
type Preview struct {
	done    chan struct{}
	records map[string]*Record // by path from the root
}

// StartPreview starts to read a destination's records.
func StartPreview(to Destination) *Preview {
	p := &Preview{done: make(chan struct{}), records: map[string]*Record{}}
	d := &Dest{Destination: to}
	d.host, _ = hostNamed(to.Host)
	go func() {
		defer close(p.done)
		_ = d.readRecords() // Open reports any fault
		for plugin, r := range d.stored {
			p.records[layout.Record(plugin)] = r
		}
	}()
	return p
}

// record returns what was decoded from the named file, if it held data.
func (p *Preview) record(name string, data []byte) *Record {
	if p == nil {
		return nil
	}
	<-p.done
	if r := p.records[name]; r != nil && bytes.Equal(r.read, data) {
		return r
	}
	return nil
}
