package pycode

// GuessDateFormat takes the guess of to_datetime before a filter changes the first date.
var GuessDateFormat = &Helper{
	Name: "guess_date_format", Parameters: "dates, dayfirst=False", Builtins: "next isinstance str",
	Doc:     "The format that to_datetime takes from the first of these dates.",
	Details: "Call it before a filter, which may drop that first date and so change the guess.",
	Body: `
skipped = ("", "NaT", "nat", "NAT", "nan", "NaN", "NAN", "now", "today")
first = next((date for date in dates.dropna() if date not in skipped), None)
if not isinstance(first, str):
	return "mixed"
return pd.tseries.api.guess_datetime_format(first, dayfirst) or "mixed"`,
}
