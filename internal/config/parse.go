package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"magicpush/frontend/catalog"
	"magicpush/frontend/helperfile"
	"magicpush/internal/gitignore"
	"magicpush/pipeline"
	"magicpush/search/rules"
)

var allowances = []string{"displays", "labels", "order", "dtypes", "rounding", "errors"}

// parser walks the YAML tree and keeps the first mistake.
type parser struct {
	path    string
	content []byte
	err     error
}

// handlers maps each key that a mapping may have to the code that reads its value.
type handlers map[string]func(value *yaml.Node)

func parse(path string, content []byte) (*Config, error) {
	c, err := parseAsWritten(path, content)
	if err != nil {
		return nil, cmp.Or(invisibleIndent(path, content), err)
	}
	return c, nil
}

func parseAsWritten(path string, content []byte) (*Config, error) {
	root, err := document(path, content)
	if err != nil {
		return nil, err
	}
	p := &parser{path: path, content: content}
	c := &Config{Path: path, Pure: map[string]pipeline.Kind{}, parameters: map[parameter]*catalog.Table{}}
	// A newer version explains any unknown key, so it is reported first.
	if written := valueOf(root, "version"); written != nil {
		p.version(written)
	}
	p.fields(root, handlers{
		"version": p.version,
		"keep":    func(list *yaml.Node) { c.Keep = p.texts(list, nil) },
		"allow": func(list *yaml.Node) {
			c.Allow = p.texts(list, func(word string) error {
				if !slices.Contains(allowances, word) {
					return fmt.Errorf("cannot allow %q; choose from %s", word, strings.Join(allowances, ", "))
				}
				return nil
			})
		},
		"engine": func(name *yaml.Node) {
			if c.Engine = p.text(name); !slices.Contains(Engines, c.Engine) {
				p.fail(name, "there is no engine %q; choose from %s", c.Engine, strings.Join(Engines, ", "))
			}
		},
		"helpers": func(file *yaml.Node) {
			written := p.text(file)
			if err := helperfile.CheckName(written); err != nil {
				p.fail(file, "%v", err)
			}
			c.Helpers = resolvedPath(path, written)
		},
		"select": func(list *yaml.Node) { c.Selection.Select = p.texts(list, rules.CheckCode) },
		"ignore": func(list *yaml.Node) { c.Selection.Ignore = p.texts(list, rules.CheckCode) },
		"plain":  p.flagInto(&c.Selection.Plain),
		"exclude": func(list *yaml.Node) {
			c.Exclude = p.texts(list, func(pattern string) error {
				rule, err := gitignore.ParsePattern(rootedAtFile(pattern))
				c.exclusions = append(c.exclusions, rule)
				if err != nil {
					return fmt.Errorf("%q is not a valid pattern", pattern)
				}
				return nil
			})
		},
		"pandas": func(bound *yaml.Node) { c.LowestPandas, c.statesPandas = p.lowestPandas(bound), true },
		"pure": func(functions *yaml.Node) {
			p.pairs(functions, func(name, kind *yaml.Node) { c.Pure[name.Value] = p.kind(kind) })
		},
		"tables":     func(tables *yaml.Node) { c.Tables = p.tables(tables) },
		"schemas":    func(list *yaml.Node) { c.schemas = p.schemas(list) },
		"parameters": func(functions *yaml.Node) { p.parameters(functions, c.parameters) },
	})
	if p.err != nil {
		return nil, p.err
	}
	return c, nil
}

// document returns the root node, which is null for a file without content.
func document(path string, content []byte) (*yaml.Node, error) {
	switch all, err := documents(content); {
	case err != nil:
		return nil, syntaxMistake(path, content, err)
	case len(all) == 0:
		return valueNode(nil), nil
	case len(all) > 1:
		return nil, mistakeAt(path, content, all[1].Line, "a second YAML document starts here")
	default:
		return all[0].Content[0], nil
	}
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func (p *parser) fail(at *yaml.Node, format string, arguments ...any) {
	if p.err == nil {
		p.err = mistakeAt(p.path, p.content, at.Line, fmt.Sprintf(format, arguments...))
	}
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// children treats a key without a value as an empty list or mapping.
func (p *parser) children(node *yaml.Node, kind yaml.Kind, expected string) []*yaml.Node {
	if node = resolved(node); node.Kind == kind {
		return node.Content
	}
	if node.ShortTag() != "!!null" {
		p.fail(node, "expected %s", expected)
	}
	return nil
}

func (p *parser) items(list *yaml.Node) []*yaml.Node {
	return p.children(list, yaml.SequenceNode, "a list, such as [a, b]")
}

func (p *parser) pairs(mapping *yaml.Node, visit func(key, value *yaml.Node)) {
	seen := map[string]bool{}
	for pair := range slices.Chunk(p.children(mapping, yaml.MappingNode, `"key: value" pairs`), 2) {
		key := p.text(pair[0])
		if seen[key] {
			p.fail(pair[0], "%q is given twice", key)
		}
		seen[key] = true
		visit(&yaml.Node{Value: key, Line: pair[0].Line}, pair[1])
	}
}

func (p *parser) fields(mapping *yaml.Node, known handlers) {
	p.pairs(mapping, func(key, value *yaml.Node) {
		if read := known[key.Value]; read != nil {
			read(value)
		} else {
			p.fail(key, "unknown key %q; choose from %s", key.Value, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
	})
}

// text takes a scalar as it is written, so that a column may be called 007, yes or null.
func (p *parser) text(node *yaml.Node) string {
	if node = resolved(node); node.Kind != yaml.ScalarNode {
		p.fail(node, "expected a single value")
	}
	text := node.Value
	if node.Tag == "!!binary" && node.Decode(&text) != nil {
		p.fail(node, "expected base64")
	}
	return text
}

func (p *parser) texts(list *yaml.Node, check func(string) error) []string {
	var texts []string
	for _, item := range p.items(list) {
		text := p.text(item)
		if text == "" {
			p.fail(item, "the item is empty; one that starts with ! or # needs quotes")
		} else if check != nil {
			if err := check(text); err != nil {
				p.fail(item, "%v", err)
			}
		}
		texts = append(texts, text)
	}
	return texts
}

func (p *parser) textInto(target *string) func(*yaml.Node) {
	return func(node *yaml.Node) { *target = p.text(node) }
}

func (p *parser) flagInto(target *bool) func(*yaml.Node) {
	return func(node *yaml.Node) {
		if node.ShortTag() == "!!null" || node.Decode(target) != nil {
			p.fail(node, "expected true or false")
		}
	}
}

func (p *parser) count(node *yaml.Node) int64 {
	var number int64
	if node.ShortTag() != "!!int" || node.Decode(&number) != nil || number < 0 {
		p.fail(node, "expected a whole number")
	}
	return number
}

func (p *parser) version(node *yaml.Node) {
	if written := p.count(node); written > version {
		p.fail(node, "version %d needs a newer magicpush; this one reads version %d", written, version)
	} else if written < 1 {
		p.fail(node, "versions start at 1")
	}
}

func (p *parser) kind(node *yaml.Node) pipeline.Kind {
	kind, ok := pipeline.ParseKind(p.text(node))
	if !ok {
		var names []string
		for known := pipeline.Unknown; known <= pipeline.List; known++ {
			names = append(names, known.String())
		}
		p.fail(node, "unknown kind %q; choose from %s", p.text(node), strings.Join(names, ", "))
	}
	return kind
}
