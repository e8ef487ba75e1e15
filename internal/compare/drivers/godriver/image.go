//go:build go1.21

package godriver

import (
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
)

// This file is built in only for a package that imports image.
func init() {
	for _, kind := range []struct {
		name  string
		empty func(image.Rectangle) draw.Image
	}{
		{"RGBA", func(r image.Rectangle) draw.Image { return image.NewRGBA(r) }},
		{"NRGBA64", func(r image.Rectangle) draw.Image { return image.NewNRGBA64(r) }},
		{"Gray", func(r image.Rectangle) draw.Image { return image.NewGray(r) }},
		{"Paletted", func(r image.Rectangle) draw.Image { return image.NewPaletted(r, palette.Plan9[:16]) }},
	} {
		empty := kind.empty
		Maker("mottled"+kind.name+"AtOffset", func(width, height uint8, offset int8) image.Image {
			return mottled(empty(image.Rect(0, 0, int(width), int(height)).Add(image.Pt(int(offset), int(offset)))))
		})
	}
}

// mottled gives each pixel a colour that its neighbours have not.
func mottled(m draw.Image) image.Image {
	for y := m.Bounds().Min.Y; y < m.Bounds().Max.Y; y++ {
		for x := m.Bounds().Min.X; x < m.Bounds().Max.X; x++ {
			m.Set(x, y, color.NRGBA{R: uint8(67 * x), G: uint8(101 * y), B: uint8(43 * (x + y)), A: uint8(255 - 90*(x*y%3))})
		}
	}
	return m
}
