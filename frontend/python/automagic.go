package python

import (
	"regexp"
	"slices"
	"strings"
)

// The rules in this file are those of IPython.core.prefilter.

// standardMagics are the line magics and shell aliases of IPython, of its own extensions and of
// ipykernel, on any system.
var standardMagics = strings.Fields(`aimport alias alias_magic autoawait autocall automagic autoreload autosave bookmark
	cat cd clear cls code_wrap colors conda config connect_info copy cp ddir debug dhist dirs doctest_mode echo ed edit
	env gui hist history killbgscripts ldir less lf lk ll load load_ext loadpy logoff logon logstart logstate logstop ls
	lsmagic lx macro magic mamba man matplotlib micromamba mkdir more mv notebook page pastebin pdb pdef pdoc pfile
	pinfo pinfo2 pip popd pprint precision prun psearch psource pushd pwd pycat pylab qtconsole quickref recall rehashx
	reload_ext ren rep rerun reset reset_selective rm rmdir run save sc set_env store subshell sx system tb time timeit
	unalias unload_ext uv who who_ls whos xdel xmode`)

// givenNames are defined before the first cell runs, and so hide any magic. The rest are in givenPattern.
var givenNames = strings.Fields(`abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr
	classmethod compile complex copyright credits delattr dict dir display divmod enumerate eval exec exit filter float
	format frozendict frozenset get_ipython getattr globals hasattr hash help hex id input int isinstance issubclass
	iter len license list locals map max memoryview min next object oct open ord pow print property quit range repr
	reversed round sentinel set setattr slice sorted staticmethod str sum super tuple type vars zip`)

var (
	givenPattern = regexp.MustCompile(`^(_.*|In|Out|Ellipsis|NotImplemented|\w*(Error|Exception|Warning))$`)
	firstWord    = regexp.MustCompile(`^([\pL\pN_.*]*)\s*(.*)$`)
)

// Standard reports whether m is a line magic that needs no extension or definition of the user's.
func (m *Magic) Standard() bool { return m.Prefix == "%" && slices.Contains(standardMagics, m.Name) }

// automagicAt returns the line magic that a cell spells without its %, or nil. Only a cell of one line can.
func automagicAt(text string, code Span) *Magic {
	if lineEnd(text, code.Start) < code.End {
		return nil
	}
	parts := firstWord.FindStringSubmatch(text[code.Start:code.End])
	name, args := parts[1], parts[2]
	assigns := strings.HasPrefix(args, "=") || strings.HasPrefix(args, ",")
	if assigns || !IsIdentifier(name) || slices.Contains(givenNames, name) || givenPattern.MatchString(name) {
		return nil
	}
	return &Magic{stmt: stmt{code}, Prefix: "%", Name: name, Args: args}
}

// yieldsTo reports whether a line that also parses as this statement is never taken for the magic.
func (m *Magic) yieldsTo(first Stmt) bool {
	switch first.(type) {
	case *Magic: // a request for help
		return true
	case *ExprStmt:
		return false
	}
	// A statement such as `n: int = 1` runs although n is neither a variable nor a magic.
	return !m.Standard()
}
