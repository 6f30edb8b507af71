//go:build linux

package acceptance

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"magicpush/frontend/pandas"
	"magicpush/frontend/python"
	"magicpush/internal/testenv"
)

const (
	limitsData = "k,x,y,note,unused\n1,2,3,a,0\n2,5,1,b,0\n"
	opening    = "import sys\nimport pandas as pd\n\ndf = pd.read_csv('d.csv')\n"
	closing    = "df = df[df['x'] > 3]\ndf[['k', 'x']].to_csv('out.csv', index=False)\n"
	// bystander has nothing to do with the strained part, so its rewrite shows that an unknown stayed local.
	bystander = "other = pd.read_csv('d.csv')\nother['loud'] = other['note'].str.upper()\nother = other[other['k'] > 1]\nother[['loud']].to_csv('other.csv', index=False)\n"
)

// numbered repeats a line with # replaced by 0, 1, 2 and so on.
func numbered(count int, line string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(line, "#", fmt.Sprint(i)))
	}
	return text.String()
}

// nested puts body inside as many blocks, each opened by header with # replaced by its depth.
func nested(depth int, header, body string) string {
	var text strings.Builder
	for i := range depth {
		text.WriteString(strings.Repeat(" ", i) + strings.ReplaceAll(header, "#", fmt.Sprint(i)) + "\n")
	}
	return text.String() + strings.Repeat(" ", depth) + body + "\n"
}

// chain defines f0 and the functions up to f<count>, each of which calls the one before as $.
func chain(count int, first, next string) string {
	text := "def f0(v):\n    return " + first + "\n"
	for i := range count {
		text += fmt.Sprintf("def f%d(v):\n    return %s\n", i+1, strings.ReplaceAll(next, "$", fmt.Sprint("f", i)))
	}
	return text
}

func udf(body string) string {
	return "def f(v):\n" + body + "    return v\ndf['x'] = df['x'].apply(f)\n"
}

var repeat = strings.Repeat

// strains each stand between opening and closing. The bystander is still rewritten, or the refusal matches.
var strains = []struct{ name, code, refusal string }{
	{name: "recursion on a frame", code: "def f(t):\n    return f(t[t['x'] > 0]) if len(t) else t\ndf = f(df)\n"},
	{name: "endless recursion", code: "def f(n):\n    return f(n + 1)\nlimit = f(0)\n"},
	{name: "mutual recursion", code: "def f(n):\n    return g(n) + g(n)\ndef g(n):\n    return f(n) + f(n)\nlimit = f(0)\n"},
	{name: "recursion in a UDF", code: "def f(n):\n    return n if n < 2 else f(n - 1) + f(n - 2)\ndf['x'] = df['x'].apply(f)\n"},
	{name: "recursive lambda", code: "limit = (lambda f: f(f))(lambda f: f(f))\n"},
	{name: "recursive constructor", code: "class A:\n    def __init__(self):\n        self.a = A()\na = A()\n"},
	{name: "deep calls", code: chain(500, "v", "$(v)") + "df = f500(df)\n"},
	{name: "doubling calls", code: chain(35, "v + 1", "$(v) + $(v)") + "limit = f35(1)\n", refusal: "more than \\d+ steps"},
	{name: "doubling calls in a UDF", code: chain(35, "v + 1", "$(v) + $(v)") + "df['x'] = df['x'].apply(f35)\n", refusal: "more than \\d+ steps"},

	{name: "tower of powers", code: "df = df[df['y'] < 9**9**9]\n"},
	{name: "tower of powers in a UDF", code: udf("    v = v + 9**9**9\n")},
	{name: "tower of powers in a query", code: "df = df.query('y < 9**9**9')\n"},
	{name: "huge shift", code: "df = df[df['y'] < 1 << 10**12]\n"},
	{name: "huge text", code: "df = df[df['note'] != 'ab' * 10**12]\n"},
	{name: "huge list", code: "df = df[df['y'].isin([0] * 10**12)]\n"},
	{name: "huge range", code: "df = df[df['y'].isin(list(range(10**12)))]\nfor i in range(10**12):\n    pass\n"},
	{name: "huge width", code: "a = f'{1:999999999999}' + '%999999999999d' % 1 + '{:999999999999}'.format(1) + 'a'.zfill(10**12) + 'a'.ljust(10**12)\n"},
	{name: "huge exponent", code: "df = df[(df['y'] < 1e999999999) & (df['y'] > round(1.5, 10**9)) & (df['k'] > 1e-320)]\n"},
	{name: "long literals", code: "df = df[(df['y'] < " + repeat("9", 4000) + ") & (df['note'] != '" + repeat("a", 1<<20) + "')]\n"},
	{name: "long list", code: "df['y'] = df['y'].apply(str)\ndf = df[df['k'].isin([" + numbered(50_000, "#, ") + "])]\n"},
	{name: "doubling text", code: "s = 'ab'\n" + repeat("s = s + s\n", 200) + "t = 'ab'\n" + repeat("t = f'{t}{t}'\n", 200) + "u = 'aa'\n" + repeat("u = u.replace('a', u)\n", 20) + "df = df[df['note'] != s]\n"},
	{name: "doubling list", code: "a = [1]\n" + repeat("a = a + a\n", 200) + "b = [1]\n" + repeat("b.extend(b)\n", 200) + "c = [1]\n" + repeat("c = [*c, *c]\n", 200) + "df = df[df['k'].isin(a)]\n"},
	{name: "doubling tuple", code: "a = (1,)\n" + repeat("a = (a, a)\n", 200) + "print(a == a, str(a))\ndf = df[df['k'].isin(a)]\n"},
	{name: "squaring number", code: "n = 3\n" + repeat("n = n * n\n", 200) + "df = df[df['y'] < n]\n"},
	{name: "doubling unknown number", code: "n = len(sys.argv)\n" + repeat("n = n + n\n", 200) + "df = df[df['y'] < n]\n"},

	{name: "ifs on a frame", code: numbered(200, "if len(sys.argv) > #:\n    df = df[df['y'] != #]\n")},
	{name: "ifs that compute", code: numbered(200, "if len(sys.argv) > #:\n    df['x'] = df['x'] + df['y']\nelse:\n    df['y'] = df['x'] - #\n")},
	{name: "ifs on a constant", code: "n = 0\n" + numbered(200, "if len(sys.argv) > #:\n    n = n + #\n") + "df = df[df['y'] < n]\n"},
	{name: "ifs in a UDF", code: udf(numbered(200, "    if v > #:\n        v = v - #\n"))},
	{name: "returns in a UDF", code: udf(numbered(200, "    if v == #:\n        return # % 7\n"))},
	{name: "ifs in a fold", code: "def f(values):\n    n = 0\n    for v in values:\n" + numbered(200, "        if v > n + #:\n            n = n + 1\n") + "    return n\ndf = df.groupby('k')['x'].apply(f).reset_index()\n"},
	{name: "elifs", code: "if not sys.argv:\n    pass\n" + numbered(500, "elif len(sys.argv) == #:\n    df = df[df['y'] != #]\n")},

	{name: "concat with itself", code: repeat("df = pd.concat([df, df])\n", 100)},
	{name: "merge with itself", code: repeat("df = df.merge(df[['k']], on='k')\n", 100)},
	{name: "merge that doubles the columns", code: numbered(100, "df = df.merge(df, on='k', suffixes=('', '_#'))\n"), refusal: "more than \\d+ columns"},
	{name: "concat that doubles the columns", code: repeat("df = pd.concat([df, df], axis=1)\n", 100)},
	{name: "doubling Series", code: "x = df['x']\n" + repeat("x = x + x\n", 200) + "df['x'] = x\n"},
	{name: "doubling column", code: repeat("df['x'] = df['x'] + df['x']\n", 200)},
	{name: "doubling mask", code: "m = df['y'] > 1\n" + numbered(200, "m = (m & (df['k'] > #)) | (~m & (df['y'] < #))\n") + "df = df[m]\n"},
	{name: "doubling in a UDF", code: udf(repeat("    v = v + v\n", 200))},
	{name: "wide normal form", code: "df['y'] = df['y'].apply(abs)\ndf = df[" + numbered(100, "((df['k'] > #) & (df['y'] < #)) | ") + "(df['k'] < 0)]\n"},

	{name: "brackets at the limit", code: "df = df[" + repeat("~(", python.MaxBrackets-2) + "df['y'] > 1" + repeat(")", python.MaxBrackets-2) + "]\n"},
	{name: "brackets past the limit", code: "a = " + repeat("(", 100_000) + repeat(")", 100_000) + "\n", refusal: "script.py:5:\\d+: .*nested"},
	{name: "brackets in a query", code: "df = df.query('" + repeat("(", 20_000) + "y > 1" + repeat(")", 20_000) + "')\n"},
	{name: "long sum", code: "df['x'] = df['x']" + repeat(" + df['y']", 900) + "\n"},
	{name: "sum past the limit", code: "a = 1" + repeat(" + 1", 500_000) + "\n", refusal: "script.py:5:\\d+: .*nested too deeply"},
	{name: "long method chain", code: "df = df" + repeat(".fillna(0)", 900) + "\n"},
	{name: "nested ifs", code: nested(95, "if len(sys.argv) > #:", "df = df[df['y'] > 1]")},
	{name: "tries in a row", code: numbered(60, "try:\n    df = df[df['y'] > #]\nexcept KeyError:\n    df = df.copy()\nfinally:\n    df['k'] = df['k'] + 1\n")},
	{name: "indents past the limit", code: nested(500, "if df is not None:", "pass"), refusal: "script.py:\\d+:\\d+: .*indent"},
	{name: "nested run-time loops", code: nested(19, "for a# in sys.argv:", "df = df[df['y'] > 1]"), refusal: "more than \\d+ steps"},
	{name: "four run-time loops", code: nested(4, "for a# in sys.argv:", "df = df[df['y'] > 1]")},
	{name: "nested while loops", code: "n = 0\n" + nested(19, "while n < len(sys.argv):", "n = n + 1"), refusal: "more than \\d+ steps"},
	{name: "nested constant loops", code: nested(8, "for a# in range(200):", "n = a0"), refusal: "more than \\d+ steps"},
	{name: "nested comprehension", code: "a = [0 " + numbered(8, "for a# in range(200) ") + "]\n", refusal: "more than \\d+ items"},
	{name: "endless loop", code: "n = 0\nwhile True:\n    n = n + 1\n    if n < 0:\n        break\n"},

	{name: "list that holds itself", code: "a = ['k']\na.append(a)\nprint(a, a == a, a in a, sorted(a), f'{a}')\nprint(df[a], df['k'].isin(a), df.groupby(a).sum())\nunknown(a)\n"},
	{name: "lists that hold each other", code: "a, b = [df], []\na.append(b)\nb.append(a)\nc = a if sys.argv else b\nfor d in sys.argv:\n    c = [c]\nprint(a == b, pd.concat(a), c)\n"},
	{name: "dict that holds itself", code: "a = {}\na['x'] = a\nprint(a, df.rename(columns=a), df.replace(a), df.agg(a), df['k'].map(a), df['k'].map(lambda v: a[v]))\npd.read_csv('d.csv', dtype=a)\n"},
	{name: "object that holds itself", code: "class A:\n    pass\na = A()\na.a, a.df = a, df\nprint(a)\ndf['y'] = df['y'].apply(lambda v: a.a.a)\n"},

	{name: "script just under the size limit", code: repeat("a = 'some text that fills the line up'\n", (python.MaxCodeBytes-1000)/39)},
	{name: "script past the size limit", code: repeat("a = 1\n", python.MaxCodeBytes/6), refusal: "script.py:1:1: .*too large"},
	{name: "many names", code: numbered(50_000, "a# = #\n") + numbered(200, "if len(sys.argv) > #:\n    print(a#)\n")},
	{name: "many steps", code: numbered(2500, "df['x'] = df['x'] + 1\ndf = df[df['y'] != #]\n")},
	{name: "many columns", code: numbered(5000, "df['c#'] = df['x'] + #\n")},
	{name: "steps past the limit", code: repeat("df = df.dropna()\n", pandas.MaxNodes), refusal: "more than \\d+ table operations"},
	{name: "columns past the limit", code: numbered(pandas.MaxNodes, "df['c#'] = df['x'] + #\n"), refusal: "more than \\d+ columns"},
}

func TestLimits(t *testing.T) {
	t.Parallel()
	tool := testenv.Binary(t)
	for _, strain := range strains {
		t.Run(strain.name, func(t *testing.T) {
			t.Parallel()
			script := opening + strain.code + closing + bystander
			folder := folderWith(t, map[string]string{"script.py": script, "d.csv": limitsData})
			got := run(t, folder, "sh", "-c", `ulimit -v 2097152 && exec "$0" rewrite --diff .`, tool)
			report := fmt.Sprintf("exit status %d\n%.600s", got.status, got.stderr)
			switch {
			case strings.Contains(got.stderr, "goroutine ") || strings.Contains(got.stderr, "bug in magicpush"):
				t.Errorf("crashes: %s", report)
			case regexp.MustCompile(`(?m)^\+other = pd.read_csv\(`).MatchString(got.stdout) && got.status == 0:
			case strain.refusal == "":
				t.Errorf("the rest of the script is not rewritten: %s", report)
			case got.stdout != "" || !regexp.MustCompile(strain.refusal).MatchString(got.stderr):
				t.Errorf("want a refusal that matches %q: %s", strain.refusal, report)
			}
		})
	}
}
