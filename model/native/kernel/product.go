package kernel

// Product describes dst[Rows, Cols] = a[Rows, Depth] × b[Depth, Cols] + addend, with dst dense.
// The columns of b come in panels of Set.PanelCols.
type Product struct {
	Rows, Cols, Depth int
	ARow, ACol        int
	BRow, BPanel      int
	AddendRow         int // 0 for a bias
	Relu              bool
}

// panelFunc computes the first cols columns of a product. The addend may be empty.
type panelFunc func(dst, a, b, addend []float32, p *Product, cols int)

// PanelCols is the number of columns of b that are read together.
func (s *Set) PanelCols() int { return 2 * s.lanes }

// PackedSize is the number of values that Pack writes to.
func (s *Set) PackedSize(depth, cols int) int {
	width := s.PanelCols()
	return (cols + width - 1) / width * width * depth
}

// Pack lays out a dense b[depth, cols] panel by panel: BRow is then PanelCols, and BPanel is depth times that.
func (s *Set) Pack(dst, b []float32, depth, cols int) {
	width := s.PanelCols()
	for col := 0; col < cols; col += width {
		for k := range depth {
			copy(dst[col*depth+k*width:], b[k*cols+col:k*cols+min(col+width, cols)])
		}
	}
}

// Multiply computes a product. Each sum runs in the order of k and takes its addend last, so fusing changes no bit.
func (s *Set) Multiply(dst, a, b, addend []float32, p *Product) {
	width := s.PanelCols()
	for left := p.Cols; ; {
		cols, panels := min(left, width), 1
		var run panelFunc
		switch {
		case p.Rows == 1 && left >= 4*width:
			run, cols, panels = s.row[1], 4*width, 4
		case p.Rows == 1 && left >= 2*width:
			run, cols, panels = s.row[0], 2*width, 2
		default:
			run = s.panel[count(cols > s.lanes)][count(cols&(s.lanes-1) == 0)]
		}
		run(dst, a, b, addend, p, cols)
		if left -= cols; left == 0 {
			return
		}
		dst, b = dst[cols:], b[panels*p.BPanel:]
		if len(addend) > 0 {
			addend = addend[cols:]
		}
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
