package shop

// Shipping is free from 50.00 on.
func Shipping(total int) int {
	if total >= 5000 {
		return 0
	}
	return 495
}
