package edit

import (
	"regexp"
	"strings"
)

// wrappedAt is wrapped for code on the line of an offset.
func (w *writer) wrappedAt(offset int, code string) string {
	start := w.Doc.Line(offset).Start
	return wrapped(code, w.Doc.Newline(start)+w.Doc.Indent(start), w.step(start))
}

// itemBreak marks the places between the items of a long list at which a line may end.
const itemBreak = ", "

// listInComprehension cuts `[c for c in [...] if c in ...]` after its opening and before its condition.
var listInComprehension = regexp.MustCompile(`^([^\[]*\[)(c_* for c_* in \[.*\]) (if c_* (?:not )?in .*)\]$`)

// wrapped breaks `name=[...]` between its items. Only what the printer wrote outside quotes is split.
func wrapped(argument, newline, step string) string {
	open := strings.IndexAny(argument, "[{")
	if len(newline)+len(argument) <= maxLine || open < 0 || strings.ContainsAny(argument, "\r\n") {
		return argument
	}
	if match := listInComprehension.FindStringSubmatch(argument); match != nil {
		return match[1] + newline + step + wrapped(match[2], newline+step, step) + newline + step + match[3] + newline + "]"
	}
	var lines []string
	line, depth, quote := "", 0, byte(0)
	body := argument[open+1 : len(argument)-1]
	for start, i := 0, 0; i <= len(body); i++ {
		switch {
		case i == len(body) || quote == 0 && depth == 0 && strings.HasPrefix(body[i:], itemBreak):
			item := strings.TrimSpace(body[start:i]) + ","
			if line != "" && len(newline+step+line+item) >= maxLine {
				lines, line = append(lines, line), ""
			}
			line, start = strings.TrimPrefix(line+" "+item, " "), i+1
		case quote != 0 && body[i] == '\\':
			i++
		case quote != 0:
			if body[i] == quote {
				quote = 0
			}
		case body[i] == '"' || body[i] == '\'':
			quote = body[i]
		case strings.IndexByte("([{", body[i]) >= 0:
			depth++
		case strings.IndexByte(")]}", body[i]) >= 0:
			depth--
		}
	}
	return argument[:open+1] + newline + step + strings.Join(append(lines, line), newline+step) + newline + argument[len(argument)-1:]
}

// maxLine is the width past which new code is broken into lines.
const maxLine = 100
