package scalar

import "testing"

func TestSubstituteGivesWhatPythonDoes(t *testing.T) {
	const unknown = "?"
	for _, c := range [][4]string{
		{`(?<!^)(?=[A-Z])`, "_", "PostedAt", "Posted_At"},
		{`(?<=[a-z])(?=[A-Z])`, "_", "userIDValue", "user_IDValue"},
		{`([a-z])([A-Z])`, `\1_\2`, "postedAtUTC", "posted_At_UTC"},
		{`\W+`, "_", "net (EUR)", "net_EUR_"},
		{`x*`, "-", "abxd", unknown},
		{`\W`, "_", "größe", unknown},
		{`a{,2}`, "", "aab", unknown},
		{`a`, `\g<0>`, "a", unknown},
	} {
		got, ok := Substitute(c[0], c[1], c[2])
		if !ok {
			got = unknown
		}
		if got != c[3] {
			t.Errorf("re.sub(%q, %q, %q) = %q, want %q", c[0], c[1], c[2], got, c[3])
		}
	}
}
