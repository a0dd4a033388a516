package lang

// Sensitivity says how readily a symbol counts as high-impact. The graph applies
// it. It is declared here so that a policy can name one without linking a parser.
type Sensitivity string

// The sensitivities, from the most symbols to the fewest.
const (
	Strict   Sensitivity = "strict"
	Balanced Sensitivity = "balanced"
	Lenient  Sensitivity = "lenient"
)
