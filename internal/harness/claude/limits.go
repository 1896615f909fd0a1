package claude

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// toolLimits is an agent's `tools` and `disallowedTools`. A nil Tools is no list.
type toolLimits struct{ Tools, Disallowed []string }

func readLimits(v gjson.Result) toolLimits {
	names := func(key string) (list []string) {
		if v.Get(key).IsArray() {
			list = []string{}
		}
		for _, name := range v.Get(key).Array() {
			list = append(list, name.Str)
		}
		return list
	}
	return toolLimits{names("tools"), names("disallowedTools")}
}

// allows reports whether the lists leave an agent an MCP tool: `tools` must
// name it in full, while `disallowedTools` may name its server or a pattern.
func (l toolLimits) allows(tool string) bool {
	disallowed := slices.ContainsFunc(l.Disallowed, func(pattern string) bool {
		matched, _ := path.Match(pattern, tool)
		return matched || strings.HasPrefix(tool, pattern+"__")
	})
	return !disallowed && (l.Tools == nil || slices.Contains(l.Tools, "*") || slices.Contains(l.Tools, tool))
}
