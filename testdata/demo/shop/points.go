package shop

// Points are one for each whole 1.00. A refund earns none, and costs none.
func Points(total int) int {
	if total < 0 {
		return 0
	}
	return total / 100
}
