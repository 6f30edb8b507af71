package pipeline

// Selectivity guesses the share of rows that pass a mask.
func Selectivity(mask *Expr) float64 {
	return SelectivityWith(mask, func(*Expr) float64 { return 0.1 })
}

// SelectivityWith is Selectivity, given the share of rows whose value is in each table's set.
func SelectivityWith(mask *Expr, inSet func(*Expr) float64) float64 {
	switch {
	case mask.Is("isin") && mask.Args[1].Form == Members:
		return inSet(mask.Args[1])
	case mask.SharesKey():
		return SelectivityWith(mask.Args[0], inSet)
	case mask.Size() > MaxExprSize && (mask.Is("&") || mask.Is("|")):
		return 0.45 // shared parts would be walked once for each path to them
	case mask.Is("&"):
		share := 1.0
		for _, arg := range mask.Args {
			share *= SelectivityWith(arg, inSet)
		}
		return share
	case mask.Is("|"):
		share := 0.0
		for _, arg := range mask.Args {
			share += SelectivityWith(arg, inSet)
		}
		return min(share, 1)
	case mask.Is("~"):
		return 1 - SelectivityWith(mask.Args[0], inSet)
	case mask.Is("isin") && mask.Args[1].Form == Collection:
		return min(0.1*float64(len(mask.Args[1].Args)), 0.5)
	case mask.Is("=="), mask.Is("isna"), mask.IsTextTest(), mask.Is("isin"), mask.Is("sql.like"), mask.Is("sql.matches"):
		return 0.1
	case mask.Is("!="), mask.Is("notna"):
		return 0.9
	case mask.Is(">=") && mask.Args[1].Equal(Const(int64(ExactLimit))):
		return 0
	case mask.Equal(True):
		return 1
	}
	return 0.45
}
