package edit

import (
	"path"
	"strconv"
	"strings"

	"magicpush/frontend/python"
)

// unusedName is a name for something new at the top level, which nothing in the script mentions.
func (w *writer) unusedName(wish string) string { return w.numbered(w.private(wish)) }

// private is a name that a star import leaves out, if the script is imported.
func (w *writer) private(wish string) string {
	if w.Imported && len(wish) > 1 {
		return "_" + wish
	}
	return wish
}

func (w *writer) numbered(stem string) string {
	if name, ok := w.names[stem]; ok {
		return name
	}
	name := stem
	for i := 2; w.Doc.Mentions(name); i++ {
		name = stem + strconv.Itoa(i)
	}
	w.names[stem] = name
	return name
}

// stemBeside is how to spell a variable that is set in the scope of some code.
func (w *writer) stemBeside(code python.Node, wish string) string {
	if w.functionAround(code) != nil {
		return wish
	}
	return w.private(wish)
}

// nameBeside is unusedName for such a variable.
func (w *writer) nameBeside(code python.Node, wish string) string {
	return w.numbered(w.stemBeside(code, wish))
}

// variableFor names something new, in any scope, that serves one piece of source alone.
func (w *writer) variableFor(served python.Node, wish string) string {
	return w.reserved(served, w.private(wish))
}

// variableBeside is variableFor for one that is set in the scope of that source.
func (w *writer) variableBeside(served python.Node, wish string) string {
	return w.reserved(served, w.stemBeside(served, wish))
}

func (w *writer) reserved(served python.Node, stem string) string {
	name := w.numbered(stem)
	for i := 2; w.served[name] != nil && w.served[name] != served; i++ {
		name = w.numbered(stem + "_" + strconv.Itoa(i))
	}
	w.served[name] = served
	return name
}

// functionAround is the outermost function whose body holds some code, or nil.
func (w *writer) functionAround(code python.Node) (found *python.FunctionDef) {
	python.Walk(w.Doc.Module, func(n python.Node) bool {
		f, ok := n.(*python.FunctionDef)
		if ok && f.Body[0].Range().Start <= code.Range().Start && code.Range().End <= f.End {
			found = f
		}
		_, isExpr := n.(python.Expr)
		return found == nil && !isExpr
	})
	return found
}

// frameParameter names the frame that a new lambda is given.
func (w *writer) frameParameter() string {
	for _, wish := range []string{"d", "rows", "table"} {
		if !w.Doc.Mentions(wish) && !w.ListsNames {
			return wish
		}
	}
	return w.unusedName("d")
}

// unusedListName names the columns that a reader skips: after the variable that gets the table, or else, among several
// readers, after the file.
func (w *writer) unusedListName(reader *python.Call, stmt python.Stmt) string {
	table := ""
	if assign, ok := stmt.(*python.Assign); ok {
		if name, ok := assign.Targets[0].(*python.Name); ok && name.ID != "df" && python.IsASCII(name.ID) {
			table = name.ID
		}
	}
	if table == "" && strings.Count(w.Doc.Text, w.Doc.Slice(reader.Func.Range())+"(") > 1 {
		table = fileStem(reader)
	}
	return w.variableBeside(reader, strings.TrimSuffix("unused_"+strings.ToLower(strings.Trim(table, "_")), "_"))
}

// fileStem is the name of the file that a call spells out, if a variable could have it, or else "".
func fileStem(reader *python.Call) (stem string) {
	const longest = 20
	for _, argument := range reader.Args[:min(1, len(reader.Args))] {
		python.Walk(argument, func(n python.Node) bool {
			if text, ok := n.(*python.Constant); ok && strings.Contains(text.Text, ".") {
				stem, _, _ = strings.Cut(path.Base(strings.ReplaceAll(text.Text, `\`, "/")), ".")
			}
			return true
		})
	}
	stem = strings.NewReplacer("-", "_", " ", "_").Replace(stem)
	if !python.IsIdentifier(stem) || !python.IsASCII(stem) || len(stem) > longest {
		return ""
	}
	return stem
}
