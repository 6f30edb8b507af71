package emit

import (
	"embed"
	"regexp"
	"slices"
	"strings"
)

//go:embed runtime/*.py
var runtimeFiles embed.FS

// runtimeModules are in an order in which each needs only those before it.
var runtimeModules = strings.Fields(`partitions fingerprints store journal drafts outputs writers cluster engine ranges
	aggregates merges table inference readers run`)

var (
	moduleSummary = regexp.MustCompile(`(?s)^"""(.*?)"""\n`)
	topImport     = regexp.MustCompile(`(?m)^(import .*|from \S+ import (\([^)]*\)|.*))\n`)
	blankLines    = regexp.MustCompile(`\n{3,}`)
)

// runtimeFunction joins the helpers inside one function, so that their names and the script's cannot collide.
func (w *writer) runtimeFunction(name string) string {
	var imports, bodies []string
	for _, builtin := range builtins {
		if w.support.binders[builtin] != nil {
			imports = append(imports, "from builtins import "+builtin+"\n")
		}
	}
	for _, module := range runtimeModules {
		data, err := runtimeFiles.ReadFile("runtime/" + module + ".py")
		if err != nil {
			panic(err)
		}
		source := strings.ReplaceAll(string(data), "\r\n", "\n")
		for _, statement := range topImport.FindAllString(source, -1) {
			if !strings.HasPrefix(statement, "from .") {
				imports = append(imports, statement)
			}
		}
		summary := strings.Split(strings.TrimSpace(moduleSummary.FindStringSubmatch(source)[1]), "\n")
		heading := strings.ReplaceAll(strings.Join(mapped(summary, comment), "\n"), "# \n", "#\n")
		bodies = append(bodies, heading+"\n"+topImport.ReplaceAllString(moduleSummary.ReplaceAllString(source, ""), ""))
	}
	slices.Sort(imports)
	body := `"""The helpers of every program that magicpush writes for Dask. Nothing below is specific to this one."""` + "\n" +
		strings.Join(slices.Compact(imports), "") + "\n" + strings.Join(bodies, "\n") + "\nreturn launch"
	return "def " + name + "():\n" + indent(blankLines.ReplaceAllString(body, "\n\n"))
}
