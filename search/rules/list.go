package rules

// All lists the rules in the order in which they run.
var All = []Rule{
	deadColumns,
	liftColumns,
	pushdown,
	deadColumns, // a column can die when a filter moves
	unreadRows,
	unusedColumns,
	lenientDrops,
	groupBuiltins,
	groupParts,
	selectFirst,
	slowGroupFunctions,
	filterPerKey,
	lookupPerRow,
	concatInLoop,
	workbookReopened,
	columnExpressions,
	distinctValues,
	rowApply, // these take what the others leave
	iterrows,
	indexLoop,
	seriesOfCell,
}
