package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"magicpush/pipeline"
)

// ProjectFileName is the name of the file that describes a Python project.
const ProjectFileName = "pyproject.toml"

// pyproject holds the dependencies that every installation of a project has. Extras and groups bind only some.
type pyproject struct {
	Project struct{ Dependencies []string }
	Tool    struct {
		Poetry struct{ Dependencies map[string]any }
		UV     struct {
			Overrides []string `toml:"override-dependencies"`
		}
	}
}

// pandasRequirement finds the specifier between the extras and the marker of a PEP 508 requirement.
var pandasRequirement = regexp.MustCompile(`(?i)^\s*pandas\s*(?:\[[^\]]*\])?\s*([<>=!~(@][^;]*)?(?:;|$)`)

// projectBound reads the lowest pandas that a pyproject.toml admits. Markers are not evaluated, so
// the least of its entries counts.
func projectBound(path string) (pipeline.Version, error) {
	var file pyproject
	if _, err := toml.DecodeFile(path, &file); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return pipeline.Version{}, fmt.Errorf("%s:%d: %s", path, syntax.Position.Line, syntax.Message)
		}
		return pipeline.Version{}, fmt.Errorf("%s: %w", path, err)
	}
	var bounds []pipeline.Version
	for _, requirement := range append(file.Project.Dependencies, file.Tool.UV.Overrides...) {
		if match := pandasRequirement.FindStringSubmatch(requirement); match != nil {
			bounds = append(bounds, lowerBound(match[1]))
		}
	}
	for name, constraint := range file.Tool.Poetry.Dependencies {
		if strings.EqualFold(name, "pandas") {
			bounds = append(bounds, poetryBound(constraint))
		}
	}
	return least(bounds...), nil
}

// poetryBound reads a specifier, a table that holds one, or a list of such tables.
func poetryBound(constraint any) pipeline.Version {
	var bounds []pipeline.Version
	switch constraint := constraint.(type) {
	case string:
		return lowerBound(constraint)
	case map[string]any:
		if constraint["optional"] != true {
			return poetryBound(constraint["version"])
		}
	case []any:
		for _, alternative := range constraint {
			bounds = append(bounds, poetryBound(alternative))
		}
	}
	return least(bounds...)
}

// PluginModules lists the entry points in a pyproject.toml that name a whole module. It is empty for any other text.
func PluginModules(content []byte) (modules []string) {
	var file struct {
		Project struct {
			Plugins map[string]map[string]string `toml:"entry-points"`
		}
		Tool struct {
			Poetry struct{ Plugins map[string]map[string]string }
		}
	}
	_ = toml.Unmarshal(content, &file) // such a project cannot be installed
	for _, groups := range []map[string]map[string]string{file.Project.Plugins, file.Tool.Poetry.Plugins} {
		for _, group := range groups {
			for _, target := range group {
				if !strings.Contains(target, ":") {
					modules = append(modules, strings.TrimSpace(target))
				}
			}
		}
	}
	return modules
}
