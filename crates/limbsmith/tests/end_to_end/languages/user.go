// A user of a generated curve.
package main

import (
	"bytes"
	"fmt"
	"testing"

	"user/f"
)

func require(holds bool) {
	if !holds {
		panic("wrong")
	}
}

// work uses the heap only if the package makes a variable escape.
func work() {
	var x, y, zero f.Element
	require(zero.IsZero() == 1)
	x.SetUint32(9).Mul(&x, y.One().Add(&y, &y).Square(&y))
	_, isSquare := y.Sqrt(&x)
	require(isSquare == 1 && y.Equal(x.SetUint32(6)) == 1)
	require(y.Invert(&x).Mul(&y, &x).Exp(&y, []byte{3}).Bytes()[0] == 1)
	f.MyStep(&x, &y, &x, &y)
	var elements, inverses [2]f.Element
	f.InvertElements(inverses[:], elements[:])

	before := x
	_, err := x.SetBytes(make([]byte, f.ElementSize+1))
	require(err != nil && x.Equal(&before) == 1)

	var u, one f.Element2
	u.C0, u.C1 = x, y
	require(new(f.Element2).Mul(&u, new(f.Element2).Invert(&u)).Equal(one.One()) == 1)

	var k f.Scalar
	var p, q f.Point
	p.ScalarBaseMult(k.SetUint32(3))
	require(p.Sub(&p, q.Generator()).Equal(q.Double(&q)) == 1)

	encoded, err := p.Bytes()
	require(err == nil)
	_, err = q.SetBytes(encoded)
	require(err == nil && q.Equal(&p) == 1)

	var secret [f.SecretSize]byte
	secret[f.SecretSize-1] = 1
	public, err := f.PublicKey(secret[:])
	require(err == nil)
	shared, err := f.DH(secret[:], public)
	require(err == nil && bytes.Equal(shared, public[1:1+f.SharedSize]))
	_, err = f.DH(secret[1:], public)
	require(err != nil)
}

func main() {
	fmt.Println(testing.AllocsPerRun(3, work), "allocations")
}
