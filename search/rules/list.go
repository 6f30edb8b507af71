package rules

// All lists the rules in the order in which they run.
var All = []Rule{
	deadColumns,
	mergedCounts,
	afterCounts(earlyCounts),
	afterCounts(liftColumns),
	afterCounts(pushdown),
	deadColumns, // a column can die when a filter moves
	afterCounts(limits),
	afterCounts(unreadRows),
	unusedColumns,
	countedColumns,
	spentColumns,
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
