package plantest

// The loops that tests of folds share. They read the number columns x and y and the text column s.
var (
	RunnerUp = Loop{
		Over: "x", Vars: "first, second", Init: "-inf, -inf", Outputs: "v", Returns: "float(second)",
		Step: "x if x > first else first, first if x > first else x if x > second else second",
	}
	LowAndHigh = Loop{
		Over: "x, y", Vars: "low, high", Init: "inf, -inf", Outputs: "v, w", Returns: "float(low), float(high)",
		Step: "x if x < low else low, y if y > high else high",
	}
	Refunds = Loop{
		Over: "x", Vars: "total", Init: "0.0", Outputs: "v", Returns: "total",
		Step: "total if not x < 0 else total - x",
	}
	CountAbove = Loop{
		Over: "y", Vars: "n", Init: "0", Outputs: "n", Returns: "n",
		Step: "n + 1 if y > 5 else n",
	}
	Highest = Loop{
		Over: "x", Vars: "top", Init: "0.0", Outputs: "v", Returns: "top",
		Step: "float(x) if x > top else top",
	}
	LastAbove = Loop{
		Over: "x", Vars: "last", Init: "0.0", Outputs: "v", Returns: "last",
		Step: "float(x) if x > 2 else last",
	}
	FirstMatch = Loop{
		Over: "s, x", Vars: "done, found", Init: "False, nan", Outputs: "v", Returns: "found if done else nan",
		Step: "True if done else s == 'a', found if done else float(x) if s == 'a' else found",
	}
	RecordHolder = Loop{
		Over: "s, x", Vars: "holder, record", Init: "'nobody', -1.0", Outputs: "who, v", Returns: "holder, record",
		Step: "str(s) if x > record else holder, float(x) if x > record else record",
	}
	TwoFlags = Loop{
		Over: "s", Vars: "carted, paid", Init: "False, False", Outputs: "who", Returns: "'left' if carted and not paid else 'other'",
		Step: "True if s == 'a' else carted, paid if s == 'a' else True if s == 'b' else paid",
	}
)
