// A user whose slices overlap, or differ in length.
package main

import "user/f"

func panics(call func()) (did bool) {
	defer func() { did = recover() != nil }()
	call()
	return
}

func main() {
	all := make([]f.Element, 8)
	for i := range all {
		all[i].SetUint32(uint32(i + 2))
	}
	a, b := all[:4], all[4:]
	for _, wrong := range []func(){
		func() { f.SliceAdd(a, all[1:5], b) },
		func() { f.SliceAdd(all[3:7], a, a) },
		func() { f.SliceMul(a, a, b[1:]) },
		func() { f.SliceButterfly(a, a, b) },
	} {
		if !panics(wrong) {
			panic("a wrong call is accepted")
		}
	}
	f.SliceAdd(nil, nil, nil)
	f.SliceScale(a, a, &a[0])
	f.SliceDot(&a[1], a, b)
	if a[3].Equal(new(f.Element).SetUint32(10))&a[1].Equal(new(f.Element).SetUint32(4*6+6*7+8*8+10*9)) != 1 {
		panic("an item as the factor, or as the result")
	}
}
