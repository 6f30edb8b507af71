package emit

import (
	"embed"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed sqlruntime/*.py
var sqlRuntimeFiles embed.FS

// sqlModules are in an order in which each needs only those before it.
var sqlModules = strings.Fields("columns arithmetic texts times windows routines servers sources databases sinks")

// definition is one top-level statement of the helpers.
type definition struct {
	name, code string
	// uses are the words of its code, some of which name other definitions.
	uses []string
}

var sqlDefinitions = sync.OnceValue(func() (definitions []definition) {
	var (
		start   = regexp.MustCompile(`(?m)^(?:@.*\n)*(?:def (\w+)|(\w+)(?::.*)? = |from (\S+) import |import .*)`)
		remarks = regexp.MustCompile(`(?s:""".*?""")|(?m:(?:^|  )# .*)|(?:^|[^f\w])"[^"\n]*"`)
		word    = regexp.MustCompile(`\.?[A-Za-z_]\w*`)
	)
	for _, module := range sqlModules {
		data, err := sqlRuntimeFiles.ReadFile("sqlruntime/" + module + ".py")
		if err != nil {
			panic(err)
		}
		source := regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(strings.ReplaceAll(string(data), "\r\n", "\n"), "")
		starts := append(start.FindAllStringIndex(source, -1), []int{len(source)})
		for i, at := range starts[:len(starts)-1] {
			code := strings.TrimSpace(source[at[0]:starts[i+1][0]])
			head, words := start.FindStringSubmatch(code), strings.Fields(strings.ReplaceAll(code, ",", " "))
			switch {
			case head[3] != "" && head[3][0] != '.':
				for _, name := range words[3:] {
					definitions = append(definitions, definition{name: name, code: "from " + head[3] + " import " +
						name})
				}
			case words[0] == "import":
				name, _, _ := strings.Cut(words[len(words)-1], ".")
				definitions = append(definitions, definition{name: name, code: code})
			case head[3] == "":
				uses := word.FindAllString(remarks.ReplaceAllString(code, " "), -1)
				definitions = append(definitions, definition{head[1] + head[2], code, uses})
			}
		}
	}
	return definitions
})

// sql spells a helper of SQL's meaning, and has the preamble define it.
func (w *writer) sql(helper string) string {
	if w.sqlName == "" {
		w.sqlName, w.sqlUsed = w.fresh("sql"), map[string]bool{}
	}
	w.sqlUsed[helper] = true
	return w.sqlName + "." + helper
}

// sqlHelpers defines the helpers in use inside one function, so that their names and the user's cannot collide.
func (w *writer) sqlHelpers() []string {
	needed := map[string]bool{}
	var need func(name string)
	need = func(name string) {
		if needed[name] {
			return
		}
		needed[name] = true
		for _, d := range sqlDefinitions() {
			if d.name == name {
				for _, used := range d.uses {
					need(used)
				}
			}
		}
	}
	function := w.fresh("sql_helpers")
	members := []string{"definition=" + function + ".__code__"}
	for _, helper := range slices.Sorted(maps.Keys(w.sqlUsed)) {
		own := helper
		if slices.Contains(builtins, helper) {
			own += "_"
		}
		need(own)
		members = append(members, helper+"="+own)
	}
	imports, bodies := []string{"import types"}, []string(nil)
	for _, builtin := range builtins {
		if w.support.binders[builtin] != nil {
			imports = append(imports, "from builtins import "+builtin)
		}
	}
	for _, d := range sqlDefinitions() {
		if needed[d.name] && isImport(d.code) {
			imports = append(imports, d.code)
		} else if needed[d.name] {
			bodies = append(bodies, d.code)
		}
	}
	slices.Sort(imports)
	body := `"""What SQL means by the operations that this program uses."""` + "\n" +
		strings.Join(slices.Compact(imports), "\n") + "\n\n" + strings.Join(bodies, "\n\n") + "\n\n" +
		"return " + filled("types.SimpleNamespace(", members, ")")
	return []string{"def " + function + "():\n" + indent(body), w.sqlName + " = " + function + "()"}
}
