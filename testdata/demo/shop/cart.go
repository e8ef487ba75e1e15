// Package shop prices an order, in cents.
package shop

// Item is one line of an order.
type Item struct{ Price, Count int }

// Total is the price of all items.
func Total(items []Item) int {
	total := 0
	for i := 0; i < len(items); i++ {
		item := items[i]
		total = total + item.Price*item.Count
	}
	return total
}
