package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"magicpush/frontend/catalog"
)

// Record returns the content of the file at configPath, which need not exist, with the schemas recorded.
// Entries for other calls stay. Outside the schemas key every byte stays; inside it, the comments do.
func Record(configPath string, found []Entry) ([]byte, error) {
	configPath, err := filepath.Abs(configPath)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(configPath)
	if errors.Is(err, fs.ErrNotExist) {
		content = fmt.Appendf(nil, "version: %d\n", version)
	} else if err != nil {
		return nil, err
	}
	before, err := parse(configPath, content)
	if err != nil {
		return nil, err
	}
	var changed []Entry
	for i, entry := range found {
		if position(found, entry.Source) == i && !before.holds(entry) {
			changed = append(changed, entry)
		}
	}
	if len(changed) == 0 {
		return content, nil
	}
	updated, err := before.withEntries(content, changed)
	if err == nil {
		err = checkRecorded(configPath, updated, changed)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: cannot record schemas; write the file in UTF-8 and block style, without anchors on recorded entries: %w", configPath, err)
	}
	return updated, nil
}

func (c *Config) holds(entry Entry) bool {
	at := position(c.schemas, entry.Source)
	return at >= 0 && c.schemas[at].Unreadable == entry.Unreadable && sameTable(c.schemas[at].Table, entry.Table)
}

// sameTable compares every field, so that one which is not written cannot pass for recorded.
func sameTable(a, b *catalog.Table) bool { return reflect.DeepEqual(a.Clone(), b.Clone()) }

func checkRecorded(configPath string, content []byte, entries []Entry) error {
	after, err := parse(configPath, content)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !after.holds(entry) {
			return fmt.Errorf("the entry for %s does not read back", entry.Source.Path)
		}
	}
	return nil
}

// withEntries prints only the schemas key anew, since the YAML printer drops blank lines and alignment.
func (c *Config) withEntries(content []byte, entries []Entry) ([]byte, error) {
	root, err := document(c.Path, content)
	if err != nil {
		return nil, err
	}
	lineEnd := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	head, section, tail := cutSchemas(string(content), root, lineEnd)
	// The YAML reader takes a CRLF after a comment for a blank line.
	schemas, err := document(c.Path, []byte(strings.ReplaceAll(section, lineEnd, "\n")))
	if err != nil {
		return nil, err
	}
	list := valueOf(schemas, "schemas")
	if list == nil {
		return nil, errors.New("the schemas key does not start a line")
	}
	if key := schemas.Content[0]; key.LineComment == "" {
		key.LineComment, list.LineComment = list.LineComment, ""
	}
	list.Kind, list.Tag, list.Style, list.Value = yaml.SequenceNode, "", 0, ""
	for _, entry := range entries {
		node := entryNode(c.Path, entry)
		if at := position(c.schemas, entry.Source); at >= 0 && at < len(list.Content) {
			keepComments(list.Content[at], node)
			list.Content[at] = node
		} else {
			list.Content = append(list.Content, node)
		}
	}
	var printed strings.Builder
	encoder := yaml.NewEncoder(&printed)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(schemas), encoder.Close()); err != nil {
		return nil, err
	}
	return []byte(head + strings.ReplaceAll(printed.String(), "\n", lineEnd) + tail), nil
}

// cutSchemas parts the lines of the schemas key from the rest. Without that key it opens one at the end.
func cutSchemas(content string, root *yaml.Node, lineEnd string) (head, section, tail string) {
	lines := slices.Collect(strings.Lines(content))
	start, end := -1, len(lines)
	for pair := range slices.Chunk(root.Content, 2) {
		if start >= 0 {
			end = max(pair[0].Line-1, start+1)
			break
		}
		if pair[0].Value == "schemas" {
			start = pair[0].Line - 1
		}
	}
	if start < 0 || start >= end || end > len(lines) {
		if content != "" && !strings.HasSuffix(content, "\n") {
			content += lineEnd
		}
		if strings.TrimSpace(content) != "" && !strings.HasSuffix(content, lineEnd+lineEnd) {
			content += lineEnd
		}
		return content, "schemas:", ""
	}
	// Blank lines and unindented comments before the next key belong to that key.
	for end > start+1 && (strings.TrimSpace(lines[end-1]) == "" || lines[end-1][0] == '#') {
		end--
	}
	return strings.Join(lines[:start], ""), strings.Join(lines[start:end], ""), strings.Join(lines[end:], "")
}

// keepComments copies each comment to the same key in the new tree.
// One whose key is gone moves above the enclosing key, for the user to delete.
func keepComments(old, fresh *yaml.Node) {
	fresh.HeadComment, fresh.LineComment, fresh.FootComment = old.HeadComment, old.LineComment, old.FootComment
	var stranded []string
	if old.Kind == yaml.MappingNode && fresh.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(old.Content, 2) {
			value := valueOf(fresh, pair[0].Value)
			if value == nil {
				stranded = slices.Concat(stranded, comments(pair[0]), comments(pair[1]))
				continue
			}
			key := fresh.Content[slices.Index(fresh.Content, value)-1]
			keepComments(pair[0], key)
			keepComments(pair[1], value)
			// The printer wants a line comment on the key of a block, and on any other value itself.
			line := strings.TrimSpace(key.LineComment + " " + value.LineComment)
			if key.LineComment, value.LineComment = "", line; len(value.Content) > 0 && value.Style != yaml.FlowStyle {
				key.LineComment, value.LineComment = line, ""
			}
			key.HeadComment, value.HeadComment = joinLines(key.HeadComment, value.HeadComment), ""
		}
		if fresh.Style == yaml.FlowStyle && slices.ContainsFunc(fresh.Content, func(n *yaml.Node) bool { return len(comments(n)) > 0 }) {
			fresh.Style = 0
		}
	} else {
		for _, child := range old.Content {
			stranded = append(stranded, comments(child)...)
		}
	}
	fresh.HeadComment = joinLines(append([]string{fresh.HeadComment}, stranded...)...)
}

func comments(node *yaml.Node) []string {
	found := []string{node.HeadComment, node.LineComment}
	for _, child := range node.Content {
		found = append(found, comments(child)...)
	}
	return withoutEmpty(append(found, node.FootComment))
}

func joinLines(lines ...string) string { return strings.Join(withoutEmpty(lines), "\n") }

func withoutEmpty(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
