package config

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"magicpush/frontend/python/layout"
)

// ruffSettings are those that decide how ruff lays code out.
type ruffSettings struct {
	Extend      string
	LineLength  int `toml:"line-length"`
	IndentWidth int `toml:"indent-width"`
	Format      struct {
		QuoteStyle      string `toml:"quote-style"`
		IndentStyle     string `toml:"indent-style"`
		LineEnding      string `toml:"line-ending"`
		SkipsMagicComma *bool  `toml:"skip-magic-trailing-comma"`
	}
}

// maxExtends bounds a chain of files that extend each other, which may be a circle.
const maxExtends = 8

// StyleIn reads the settings of ruff, or else the line length of Black, from the files of one folder.
// A file that cannot be read sets nothing, since the layout of an edit is no reason to stop.
func StyleIn(folder string) (style layout.Style, found bool) {
	for _, name := range []string{".ruff.toml", "ruff.toml", ProjectFileName} {
		if settings := readRuff(filepath.Join(folder, name), maxExtends); settings != nil {
			return settings.style(), true
		}
	}
	return layout.Default, false
}

func readRuff(path string, extends int) *ruffSettings {
	var file struct {
		ruffSettings
		Tool struct{ Ruff, Black *ruffSettings }
	}
	if _, err := toml.DecodeFile(path, &file); err != nil {
		return nil
	}
	settings := &file.ruffSettings
	if filepath.Base(path) == ProjectFileName {
		settings = cmp.Or(file.Tool.Ruff, file.Tool.Black)
	}
	if settings == nil || settings.Extend == "" || extends == 0 {
		return settings
	}
	if base := readRuff(resolvedPath(path, settings.Extend), extends-1); base != nil {
		own := &settings.Format
		settings.LineLength = cmp.Or(settings.LineLength, base.LineLength)
		settings.IndentWidth = cmp.Or(settings.IndentWidth, base.IndentWidth)
		own.QuoteStyle = cmp.Or(own.QuoteStyle, base.Format.QuoteStyle)
		own.IndentStyle = cmp.Or(own.IndentStyle, base.Format.IndentStyle)
		own.LineEnding = cmp.Or(own.LineEnding, base.Format.LineEnding)
		own.SkipsMagicComma = cmp.Or(own.SkipsMagicComma, base.Format.SkipsMagicComma)
	}
	return settings
}

// maxIndentWidth is ruff's own bound.
const maxIndentWidth = 255

func (s *ruffSettings) style() layout.Style {
	style := layout.Default
	if s.LineLength > 0 {
		style.Width = s.LineLength
	}
	if 0 < s.IndentWidth && s.IndentWidth <= maxIndentWidth {
		style.TabWidth, style.Indent = s.IndentWidth, strings.Repeat(" ", s.IndentWidth)
	}
	if s.Format.IndentStyle == "tab" {
		style.Indent = "\t"
	}
	if s.Format.QuoteStyle == "single" {
		style.Quote = '\''
	}
	if s.Format.LineEnding == "cr-lf" {
		style.LineEnd = "\r\n"
	}
	style.SkipsMagicComma = s.Format.SkipsMagicComma != nil && *s.Format.SkipsMagicComma
	return style
}
