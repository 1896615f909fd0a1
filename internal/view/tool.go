package view

import (
	"slices"
	"strings"
)

// toolVerb is the key of the verb for a tool of Claude Code, Pi, Codex,
// OpenCode or Gemini CLI. Letter case and word separators do not count, since
// harnesses spell the same tool as WebFetch, webfetch and web_fetch.
func toolVerb(tool string) string {
	switch strings.Map(dropSeparator, strings.ToLower(tool)) {
	case "read", "readfile", "readmanyfiles", "notebookread", "view", "viewimage", "todoread",
		"readmcpresource", "readmcpresourcetool":
		return "verb.reading"
	case "grep", "glob", "find", "ls", "list", "listdir", "listdirectory", "grepfiles", "grepsearch",
		"search", "searchfilecontent", "codesearch", "toolsearch", "websearch", "googlewebsearch", "lsp":
		return "verb.searching"
	case "edit", "multiedit", "notebookedit", "editfile", "replace", "patch", "applypatch":
		return "verb.editing"
	case "write", "writefile":
		return "verb.writing"
	case "fetch", "webfetch":
		return "verb.fetching"
	case "agent", "task", "subagent", "subagentrun", "subagentlaunch", "spawnagent", "invokeagent",
		"delegatetoagent", "collaborationspawnagent":
		return "verb.delegating"
	case "todowrite", "writetodos", "updateplan", "taskcreate", "taskupdate", "enterplanmode", "exitplanmode":
		return "verb.planning"
	case "wait", "waitagent", "collaborationwaitagent", "multiagentv1waitagent", "taskoutput", "bgwait", "subagentwait":
		return "verb.waiting"
	default: // every shell tool too
		return "verb.running"
	}
}

func dropSeparator(r rune) rune {
	if r == '_' || r == '-' || r == '.' {
		return -1
	}
	return r
}

// toolForms is the ways to show a call, from "Running (mcp__server__tool)"
// through ever shorter names to "Running".
func (v View) toolForms(tool string) []string {
	tool = clean(tool)
	verb := v.say(toolVerb(tool))
	if tool == "" {
		return []string{verb}
	}
	names := []string{tool}
	if rest, ok := strings.CutPrefix(tool, "mcp__"); ok {
		if server, own, _ := strings.Cut(rest, "__"); own != "" {
			tool = own
			names = append(names, server+":"+own, own)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return Cells(name) > maxName })
	var forms []string
	for _, name := range append(names, shorter(tool)...) {
		forms = append(forms, v.bracketed(verb, name))
	}
	return append(slices.Compact(forms), verb)
}

// shorter is name at a few lengths, down to the least that is still of use.
func shorter(name string) []string {
	return slices.Compact([]string{cut(name, maxName), cut(name, 32), cut(name, 20), cut(name, 12), cut(name, 8)})
}
