package redact

import "strings"

// literals finds a credential that is written into the code which gives a secret
// its value, where a type or a call stands between the name and the string:
// `password: t.Optional[str] = "…"`, `password = getenv("DB_PASS", "…")`.
func literals(line string) []Span {
	if !strings.ContainsAny(line, `"'`) {
		return nil
	}
	var spans []Span
	done := 0
	for name := range runs(line, isDotted) {
		if name.Start < done || name.End-name.Start > window || !declares(line, name.End) || secrecyOf(line[name.Start:name.End]) != certain {
			continue
		}
		found := literalsIn(line, name.End)
		if len(found) > 0 {
			spans, done = append(spans, found...), found[len(found)-1].End
		}
	}
	return spans
}

// declares reports whether a name that ends at i is given a type or a value.
// Go sets no colon before the type.
func declares(line string, i int) bool {
	operator, next := readOperator(line, i)
	return operator != "" || strings.HasPrefix(line[next:], "string =")
}

// literalsIn reads the statement from i, up to where a sentence or another argument begins.
func literalsIn(line string, i int) (spans []Span) {
	limit, depth := len(ahead(line, i)), 0
	for ; i < limit; i++ {
		switch c := line[i]; {
		case c == '(', c == '[':
			depth++
		case c == ')', c == ']':
			depth--
		case c == '"', c == '\'' && !isAlnum(line[i-1]) && line[i-1] != '&':
			v := readValue(line, i, "")
			span := v.whole(line)
			// Once a value has been given, the next string is another's.
			if markLength(v.text) > 0 {
				return spans
			}
			if isOperand(line[:i]) && !strings.Contains(v.text, " ") && !v.blank() && credentialLike(v.text) && !namesSetting(v.text) {
				spans = append(spans, span)
			}
			if depth == 0 {
				return spans
			}
			i = span.End
		case c == '`', c == ';', c == '.' && at(line, i+1) == ' ', c == ',' && depth == 0:
			return spans
		}
		if depth < 0 {
			break
		}
	}
	return spans
}

// isOperand reports whether a string that follows code is assigned, passed or fallen back on.
func isOperand(code string) bool {
	code = strings.TrimSuffix(code, " ")
	return strings.ContainsAny(code[len(code)-1:], "=(,|?") || strings.HasSuffix(code, ") or") || strings.HasSuffix(code, "] or")
}

// namesSetting reports whether text is what a secret is looked up by, such as S3_KEY or db2-password.
func namesSetting(text string) bool {
	return strings.Contains(text, "_") && constantCase(text) || strings.ContainsAny(text, "_-.") && secrecyOf(text) != public
}
