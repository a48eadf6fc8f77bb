package parser

// The limits. Each is far above any real plugin.
const (
	maxFileSize   = 4 << 20
	maxDepth      = 64
	maxComponents = 5000
	maxFiles      = 50000
	maxPluginSize = 512 << 20
	maxGroupKeys  = 64
	maxParsed     = 64 << 20 // of Markdown in a plugin, all of which is held in memory

	// maxValues bounds a plugin's headers and its hook and server files together,
	// since thousands of files may each be just within their own limits.
	maxValues     = 500000
	refusedHeader = maxValues / 10 // about what one costs before it is refused
)

// spent reports whether the plugin is past maxValues, so that no more is read.
func (r *reader) spent() bool { return r.values.Load() > maxValues }

// countValues returns how many values v is made of.
func countValues(v any) int64 {
	n := int64(1)
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			n += countValues(item)
		}
	case map[string]any:
		for _, item := range v {
			n += 1 + countValues(item)
		}
	}
	return n
}
