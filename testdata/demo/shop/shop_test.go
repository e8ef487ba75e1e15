package shop

import "testing"

func TestTotal(t *testing.T) {
	if got := Total([]Item{{Price: 250, Count: 2}, {Price: 99, Count: 1}}); got != 599 {
		t.Errorf("Total = %d, want 599", got)
	}
}

func TestShippingIsFreeFromFifty(t *testing.T) {
	if got := Shipping(5000); got != 0 {
		t.Errorf("Shipping(5000) = %d, want 0", got)
	}
}

func TestDiscountRounds(t *testing.T) {
	if got := Discount(1995); got != 200 {
		t.Errorf("Discount(1995) = %d, want 200", got)
	}
}

func TestPoints(t *testing.T) {
	if got := Points(599); got != 5 {
		t.Errorf("Points(599) = %d, want 5", got)
	}
}
