package pandas

import (
	"testing"

	"magicpush/pipeline"
)

// An entry in pipeline.Functions must be all that the front end needs.
func TestNewRowFunctionIsOneEntry(t *testing.T) {
	anyType := func(*pipeline.Expr, []pipeline.Type) pipeline.Type { return pipeline.Type{} }
	for _, c := range []struct {
		name, code string
		function   pipeline.Function
		modelled   bool
	}{
		{"radd", "df.x.radd(df.y)", pipeline.Function{Params: []string{"other"}, ColumnArgs: true}, true},
		{"rpow", "df.x.rpow(2)", pipeline.Function{Params: []string{"other"}}, true},
		{"rpow", "df.x.rpow([1, 2])", pipeline.Function{Params: []string{"other"}}, false},
		{"rpow", "df.x.rpow(2, fill_value=0)", pipeline.Function{Params: []string{"other"}}, false},
		{"str.translate", "df.k.str.translate({97: 98})", pipeline.Function{Params: []string{"table"}, ObjectArgs: true}, true},
		{"str.cat", "df.k.str.cat(df.k)", pipeline.Function{Params: []string{"others"}, ColumnArgs: true}, true},
		{"str.cat", "df.k.str.cat()", pipeline.Function{Params: []string{"others"}, ColumnArgs: true}, false},
		{"dt.is_leap_year", "df.k.dt.is_leap_year", pipeline.Function{Property: true}, true},
		{"numpy.arcsinh", "np.arcsinh(df.x)", pipeline.Function{}, true},
		{"pandas.to_timedelta", "pd.to_timedelta(df.x, unit='s')", pipeline.Function{Params: []string{"unit"}}, true},
	} {
		t.Run(c.code, func(t *testing.T) {
			if old := pipeline.Functions[c.name]; old != nil {
				defer func() { pipeline.Functions[c.name] = old }()
			}
			c.function.Result = anyType
			pipeline.Functions[c.name] = &c.function
			defer delete(pipeline.Functions, c.name)
			if got := lastStep(t, "df.assign(z="+c.code+")").Op.Exprs()[0]; got.Is(c.name) != c.modelled {
				t.Errorf("modelled: %v, want %v", !c.modelled, c.modelled)
			}
		})
	}
}
