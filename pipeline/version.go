package pipeline

import "cmp"

// Version is a release of pandas. As a lower bound, the zero value means any supported version.
type Version struct{ Major, Minor int }

// oldestSupported is the first release for which rewrites are right.
var oldestSupported = Version{2, 3}

// AtLeast reports whether every supported release from v on is major.minor or later.
func (v Version) AtLeast(major, minor int) bool {
	wanted := Version{major, minor}
	return v.Compare(wanted) >= 0 || oldestSupported.Compare(wanted) >= 0
}

// Compare orders releases as cmp.Compare does.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor))
}
