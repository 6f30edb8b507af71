package report

import (
	"crypto/sha256"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/internal/console"
	"magicpush/internal/session"
	"magicpush/search/rules"
)

type object = map[string]any

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

func (r *Report) writeSARIF(out *console.Console) {
	var described []object
	for _, rule := range rules.Kinds() {
		code := rule.Kind
		help := fmt.Sprintf("%s `magicpush rewrite -w FILE` makes the change, and the comment `# magicpush: ignore[%s]` declines it.", rule.Full, code)
		described = append(described, object{
			"id": code, "name": camelCase(code), "shortDescription": object{"text": rule.Short}, "fullDescription": object{"text": rule.Full},
			"help": object{"text": help, "markdown": help}, "defaultConfiguration": object{"level": "warning"},
			"properties": object{"tags": []string{"performance"}, "precision": "very-high"},
		})
	}
	results, notifications := []object{}, []object{}
	repeats := map[string]int{}
	for _, d := range r.Findings {
		// The fingerprint survives edits elsewhere in the file.
		hash := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, d.Code, "\x00", portable(d.Path), "\x00", strings.TrimSpace(d.Excerpt))))
		repeats[hash]++
		results = append(results, r.sarifResult(d, fmt.Sprintf("%s:%d", hash, repeats[hash])))
	}
	for _, problem := range r.Problems {
		notification := object{"level": "error", "message": sarifMessage(problem.Message)}
		if problem.Path != "" {
			notification["locations"] = sarifLocations(problem.Location, "")
		}
		notifications = append(notifications, notification)
	}
	WriteJSON(out, object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{{
		"tool":        object{"driver": object{"name": "magicpush", "version": r.Tool, "rules": described}},
		"columnKind":  "unicodeCodePoints",
		"invocations": []object{{"executionSuccessful": len(r.Problems) == 0, "toolExecutionNotifications": notifications}},
		"results":     results,
	}}})
}

func (r *Report) sarifResult(d Diagnostic, fingerprint string) object {
	level, message := "warning", d.Described()
	if r.fails(d) {
		level = "error"
	}
	if d.Cell > 0 {
		message = fmt.Sprintf("cell %d, line %d: %s", d.Cell, d.Line, message)
	}
	result := object{
		"ruleId": d.Code, "ruleIndex": slices.Index(rules.Kinds(), d.Code.Info()), "level": level, "message": sarifMessage(message),
		"locations": sarifLocations(d.Location, d.Excerpt), "partialFingerprints": object{"magicpushLineHash/v1": fingerprint},
		"properties": object{"impact": d.Impact, "share": d.Share, "seconds": d.Seconds},
		"rank":       math.Round(100 * d.Share),
	}
	if d.Fix != nil {
		var replacements []object
		for _, edit := range d.Fix.Edits {
			replacements = append(replacements, object{
				"deletedRegion":   object{"startLine": edit.Line, "startColumn": edit.Column, "endLine": edit.EndLine, "endColumn": edit.EndColumn},
				"insertedContent": object{"text": edit.Text},
			})
		}
		result["fixes"] = []object{{
			"description":     sarifMessage(d.Fix.title()),
			"artifactChanges": []object{{"artifactLocation": sarifArtifact(d.Path), "replacements": replacements}},
		}}
	}
	return result
}

// In a message, braces start a placeholder and [text](target) is a link.
var escapeMessage = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func sarifMessage(text string) object { return object{"text": escapeMessage.Replace(text)} }

func sarifLocations(at Location, excerpt string) []object {
	region := object{"startLine": at.FileLine, "endLine": at.FileLine, "startColumn": 1}
	physical := object{"artifactLocation": sarifArtifact(at.Path), "region": region}
	if at.Cell == 0 && excerpt != "" {
		region["startColumn"], region["endColumn"] = at.Column, at.EndColumn
		physical["contextRegion"] = object{"startLine": at.FileLine, "snippet": object{"text": excerpt}}
	}
	return []object{{"physicalLocation": physical}}
}

func sarifArtifact(path string) object {
	address := url.URL{Path: portable(path)}
	if filepath.IsAbs(session.Relative(path)) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}
	return object{"uri": address.String()}
}

// camelCase is a code as SARIF names a rule.
func camelCase(code rules.Kind) (name string) {
	for word := range strings.SplitSeq(string(code), "-") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}
