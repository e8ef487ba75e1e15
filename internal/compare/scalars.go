package compare

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"continuous-refactoring/internal/source"
)

// dice makes the seeded choices of one comparison.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// pick gives the zero value if there is nothing to pick from.
func pick[T any](d dice, from []T) (picked T) {
	if len(from) > 0 {
		picked = from[d.IntN(len(from))]
	}
	return picked
}

// weighted gives an index into a list that is not empty.
func weighted[T any](d dice, from []T, weight func(T) int) (chosen int) {
	total := 0
	for i, item := range from {
		w := weight(item)
		if total += w; w > 0 && d.IntN(total) < w {
			chosen = i
		}
	}
	return chosen
}

// goDuration counts nanoseconds, though callers mean milliseconds and more.
const goDuration = "time.Duration"

const pastUint64 = "18446744073709551616000"

var (
	oddIntegers = strings.Fields(`0 1 -1 2 3 4 5 7 8 9 10 11 12 13 16 31 32 63 64 99 100 101 111 127 128 255 256 999 1000 1001 1023 1024 65535 65536 999999 1000000 2147483647 2147483648 -2147483648
		4294967295 4294967296 9007199254740991 9007199254740993 9223372036854775807 9223372036854775808 -9223372036854775808 18446744073709551615`)
	oddFloats = []float64{0, math.Copysign(0, -1), 0.1, 0.2, 0.5, 1.5, 2.5, -0.5, -1.5, 0.999, 0.9999999, 1.005, 999.95, 999.9999, 1e-7, 1e15, 1e21, 1.0 / 3}
)

// literal draws a string or a number from the project. Those of a test that names the
// entry are drawn in their order, so that a row of its table stays together.
func (g *generator) literal(isNumber bool) (string, bool) {
	from := pick(g.dice, [][]source.Literal{g.literals.near, g.literals.code, g.literals.all})
	at := g.Int()
	// What only makes an argument, as a reader, takes the texts of the entry that will get it.
	if e := cmp.Or(either(g.entry.Borrowed || len(g.entry.literals) == 0, g.focus, nil), g.entry); len(e.literals) > 0 && g.chance(60) {
		from, at = e.literals, g.cursor
	}
	const farthest = 40
	for i := range min(len(from), farthest) {
		if l := from[(at%len(from)+i)%len(from)]; l.IsNumber == isNumber || isNumber && len([]rune(l.Text)) == 1 && g.chance(10) {
			if g.cursor = at%len(from) + i + 1; l.IsNumber != isNumber {
				return strconv.Itoa(int([]rune(l.Text)[0])), true
			}
			return l.Text, true
		}
	}
	return "", false
}

func (g *generator) digits(n int) (s string) {
	for range n {
		s += strconv.Itoa(g.IntN(10))
	}
	return s
}

func (g *generator) freshInteger(s *shape) string {
	n := strconv.Itoa(g.IntN(8) - 1)
	if len(g.scalars) > 0 && g.chance(8) { // An index or a width matters most around a length.
		n = strconv.Itoa(len(pick(g.dice, g.scalars).Text) + g.IntN(3) - 1)
	}
	switch literal, found := g.literal(true); {
	case len(g.literals.products) > 0 && g.chance(25):
		return g.fitted(g.nearProduct(s), s)
	case g.chance(30):
	case found && g.chance(60):
		n = literal
	case g.chance(80):
		n = pick(g.dice, oddIntegers)
	default:
		n = strconv.FormatInt(g.Int64N(1<<(1+g.IntN(61))), 10)
	}
	if s != nil && s.Type == goDuration && len(n) < 5 && g.chance(75) {
		n += pick(g.dice, []string{"000000", "000000000"})
	} else if g.chance(30) {
		return g.mutatedInteger(n, s)
	}
	return g.fitted(parseInteger(n), s)
}

// nearProduct gives a number at or beside a small multiple of a product.
func (g *generator) nearProduct(s *shape) *big.Int {
	n := big.NewInt(pick(g.dice, []int64{1, 1, -1, 2, 3, 4}))
	n.Mul(n, pick(g.dice, g.literals.products))
	if s != nil && s.Type == goDuration {
		n.Mul(n, big.NewInt(int64(pick(g.dice, []time.Duration{time.Millisecond, time.Second, time.Minute, time.Hour}))))
	}
	return n.Add(n, big.NewInt(g.Int64N(3)-1))
}

func parseInteger(s string) *big.Int {
	if n, ok := new(big.Int).SetString(strings.TrimSuffix(s, "n"), 0); ok {
		return n
	}
	f, _ := strconv.ParseFloat(s, 64)
	return big.NewInt(int64(max(min(f, 1e18), -1e18)))
}

func (g *generator) mutatedInteger(text string, s *shape) string {
	n := parseInteger(text)
	other, _ := g.literal(true)
	switch g.IntN(10) {
	case 0, 1:
		n.Add(n, big.NewInt(1))
	case 2, 3:
		n.Sub(n, big.NewInt(1))
	case 4:
		n.Neg(n)
	case 5:
		n.Mul(n, pick(g.dice, []*big.Int{big.NewInt(2), big.NewInt(10), big.NewInt(1000), big.NewInt(1024), parseInteger(other)}))
	case 6:
		n.Quo(n, big.NewInt(2))
	case 7:
		n.Add(n, pick(g.dice, []*big.Int{parseInteger(other), big.NewInt(int64(g.IntN(21) - 10))}))
	case 8:
		n.SetInt64(0)
	default:
		return g.freshInteger(s)
	}
	return g.fitted(n, s)
}

// fitted brings a number into the range of its type.
func (g *generator) fitted(n *big.Int, s *shape) string {
	bits, unsigned := map[source.Language]int{source.Go: 64, source.Python: 80, source.JavaScript: 54}[g.language], false
	if s != nil && s.Bits > 0 {
		bits, unsigned = s.Bits, s.Unsigned
	}
	limit := new(big.Int).Lsh(big.NewInt(1), uint(bits-1))
	least := new(big.Int).Neg(limit)
	if unsigned {
		limit, least = limit.Lsh(limit, 1), big.NewInt(0)
		n.Abs(n)
	}
	if n.Cmp(limit) >= 0 {
		n.Sub(limit, big.NewInt(1))
	} else if n.Cmp(least) < 0 {
		n = least
	}
	return n.String()
}

func (g *generator) mutatedFloat(text string, s *shape) string {
	f, _ := strconv.ParseFloat(text, 64)
	literal, _ := g.literal(true)
	other, _ := strconv.ParseFloat(literal, 64)
	whole, _ := strconv.ParseFloat(g.freshInteger(nil), 64)
	f = pick(g.dice, []float64{-f, f + 0.5, f * 10, f / 10, f * other, f + pick(g.dice, oddFloats), math.Round(f), math.Nextafter(f, 0), other, other, whole, whole / 1000, whole - 0.001, pick(g.dice, oddFloats), g.NormFloat64() * 100})
	if g.chance(12) {
		f, _ = strconv.ParseFloat(g.nearHalf(), 64)
	}
	// Outside Go, only the code and the tests show whether a function is meant for these.
	mayBeOdd := g.language == source.Go || g.leanings.toNaN || s != nil && slices.ContainsFunc(s.Samples, func(v value) bool { return strings.ContainsAny(v.Text, "NIni") })
	if mayBeOdd && g.chance(6) {
		f = pick(g.dice, []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300, 1e-300})
	} else if !mayBeOdd && (math.IsNaN(f) || math.IsInf(f, 0)) {
		f = 0
	}
	return floatText(f, -1)
}

// nearHalf spells a number on which the ways of rounding to some place part.
func (g *generator) nearHalf() string {
	return pick(g.dice, []string{"", "", "-"}) + g.digits(1+g.IntN(1+g.IntN(3))) + "." + g.digits(g.IntN(1+g.IntN(7))) + pick(g.dice, []string{"5", "5", "5", "49999", "995"})
}

// floatText spells a number as every driver reads it. digits is -1 for as many as it needs.
func floatText(f float64, digits int) string {
	return strings.Replace(strings.TrimPrefix(strconv.FormatFloat(f, 'g', digits, 64), "+"), "Inf", "Infinity", 1)
}

// drawnTogether puts a list's later numbers just beside its earlier ones, as the corners of a tiny box are.
func (g *generator) drawnTogether(list value) value {
	half, gap := len(list.Items)/2, math.Pow(10, -1-11*g.Float64())
	for i, item := range list.Items[:half] {
		if f, err := strconv.ParseFloat(item.Text, 64); err == nil && item.Kind == floatKind {
			item.Text = floatText(f+gap, -1)
			list.Items[half+i] = item
		}
	}
	return list
}
