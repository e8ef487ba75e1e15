package shop

// Discount is a tenth, rounded to the nearest cent.
func Discount(total int) int {
	return (total + 5) / 10
}
