package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"magicpush/pipeline"
)

var (
	// comparison is one clause of a version specifier, in the spelling of PEP 440 or of Poetry.
	comparison = regexp.MustCompile(`(?i)([<>=!~^]*)\s*v?(\d{1,4})(?:\.(\d{1,4}))?(?:\.(\d+))?([\w.*+-]*)`)
	preRelease = regexp.MustCompile(`(?i)^[._-]?(a|b|c|rc|pre|dev)`)
	// lowerBoundOnly is what magicpush.yaml may say.
	lowerBoundOnly = regexp.MustCompile(`^\s*>=?\s*\d{1,4}(\.\d{1,4}){0,2}\s*$`)
)

// boundingOperators rule out the releases before their operand. Poetry spells == as nothing.
var boundingOperators = []string{">=", ">", "==", "===", "~=", "", "=", "^", "~"}

func (p *parser) lowestPandas(node *yaml.Node) pipeline.Version {
	specifier := p.text(node)
	if !lowerBoundOnly.MatchString(specifier) {
		p.fail(node, `pandas takes only a lower bound, such as ">=3.1", not %q`, specifier)
	}
	return lowerBound(specifier)
}

// lowerBound is the first minor release that a specifier may admit, or zero if it cannot be told.
func lowerBound(specifier string) pipeline.Version {
	if left, right, either := strings.Cut(specifier, "|"); either {
		return least(lowerBound(left), lowerBound(strings.TrimPrefix(right, "|")))
	}
	var bound pipeline.Version
	if strings.Trim(comparison.ReplaceAllString(specifier, ""), " \t,()") != "" {
		return bound
	}
	for _, clause := range comparison.FindAllStringSubmatch(specifier, -1) {
		operator, version := clause[1], pipeline.Version{Major: digits(clause[2]), Minor: digits(clause[3])}
		// A build before 3.1.0 may lack any change of 3.1.
		if digits(clause[4]) == 0 && preRelease.MatchString(clause[5]) {
			version = before(version)
		}
		if slices.Contains(boundingOperators, operator) && version.Compare(bound) > 0 {
			bound = version
		}
	}
	return bound
}

// digits reads a number, and takes none for 0.
func digits(text string) int {
	value, _ := strconv.Atoi(text)
	return value
}

func before(version pipeline.Version) pipeline.Version {
	if version.Minor == 0 {
		return pipeline.Version{Major: version.Major - 1}
	}
	return pipeline.Version{Major: version.Major, Minor: version.Minor - 1}
}

func least(versions ...pipeline.Version) pipeline.Version {
	if len(versions) == 0 {
		return pipeline.Version{}
	}
	return slices.MinFunc(versions, pipeline.Version.Compare)
}
