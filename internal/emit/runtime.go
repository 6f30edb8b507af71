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
var runtimeModules = strings.Fields(`partitions pickles fingerprints store journal drafts outputs writers cluster
	engine ranges shuffles aggregates merges table inference readers run`)

// scriptModules follow those in the runtime of a script that runs as it is written.
var scriptModules = strings.Fields("purity calls whole_files json_lines script")

var (
	moduleSummary = regexp.MustCompile(`(?s)^"""(.*?)"""\n`)
	topImport     = regexp.MustCompile(`(?m)^(import .*|from \S+ import (\([^)]*\)|.*))\n`)
	blankLines    = regexp.MustCompile(`\n{3,}`)
)

func (w *writer) runtimeFunction(name string) string {
	var imports []string
	for _, builtin := range builtins {
		if w.support.binders[builtin] != nil {
			imports = append(imports, "from builtins import "+builtin+"\n")
		}
	}
	return joinModules(name, runtimeModules, imports, "launch")
}

// ScriptRuntime is a module whose function dask_helpers gives the class Script. Run by itself, it is a local cluster.
func ScriptRuntime() string {
	return sections(
		joinModules("dask_helpers", slices.Concat(runtimeModules, scriptModules), nil, "Script, serve_cluster"),
		"if __name__ == \"__main__\":\n"+indent("dask_helpers()[1]()"))
}

// joinModules puts the helpers inside one function, so that their names and the script's cannot collide, and so that
// they travel to a worker by value.
func joinModules(name string, modules, imports []string, result string) string {
	var bodies []string
	for _, module := range modules {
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
		strings.Join(slices.Compact(imports), "") + "\n" + strings.Join(bodies, "\n") + "\nreturn " + result
	return "def " + name + "():\n" + indent(blankLines.ReplaceAllString(body, "\n\n"))
}
