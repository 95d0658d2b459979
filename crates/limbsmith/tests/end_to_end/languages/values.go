// A user who relies on zero values, on JSON, and on slices that overlap.
package main

import (
	"encoding/json"
	"fmt"
	"math/big"

	"user/f"
)

func require(holds bool, what string) {
	if !holds {
		panic(what)
	}
}

func zeroPoint() {
	var zero, identity, g, p f.Point
	var k f.Scalar
	identity.Identity()
	g.Generator()
	k.SetUint32(5)
	require(zero.Equal(&g) == 0 && g.Equal(&zero) == 0, "the zero value equals the generator")
	require(zero.Equal(&identity) == 1 && zero.Equal(&zero) == 1, "the zero value is not the identity")
	require(p.Add(&zero, &g).Equal(&g) == 1 && p.Sub(&g, &zero).Equal(&g) == 1, "a sum with it")
	require(p.Add(&zero, &zero).Equal(&identity) == 1 && p.Double(&zero).Add(&p, &g).Equal(&g) == 1, "twice it")
	require(p.Neg(&zero).Add(&p, &g).Equal(&g) == 1 && p.ScalarMult(&k, &zero).Add(&p, &g).Equal(&g) == 1, "a multiple")
	require(p.VarTimeDoubleScalarBaseMult(&k, &k, &zero).Equal(new(f.Point).ScalarBaseMult(&k)) == 1, "kG + k0")
	require(zero.String() == identity.String(), "its text")
}

type record struct {
	Element  f.Element
	Pointer  *f.Scalar
	Pair     f.Element2
	Point    f.Point
	Identity f.Point
}

func marshalling() {
	var out, in record
	out.Element.SetUint32(0x1234)
	out.Pointer = new(f.Scalar).Neg(new(f.Scalar).One())
	out.Pair.C1.SetUint32(7)
	out.Point.Generator()
	text, err := json.Marshal(out)
	in.Identity.Generator()
	require(err == nil && json.Unmarshal(text, &in) == nil, string(text))
	require(in.Element.Equal(&out.Element)&in.Pointer.Equal(out.Pointer)&in.Pair.Equal(&out.Pair) == 1, "elements")
	require(in.Point.Equal(&out.Point)&in.Identity.Equal(&out.Identity) == 1, "points")
	require(fmt.Sprint(out.Element) == fmt.Sprintf("0x%0*x", 2*f.ElementSize, 0x1234), "String")

	require(json.Unmarshal([]byte(`"0x5"`), &in.Element) == nil && in.Element.Bytes()[0] == 5, "a short number")
	for _, bad := range []string{`{}`, `5`, `"5"`, `""`, `"0x"`, `"0xzz"`, `"` + f.ElementModulus + `"`} {
		require(json.Unmarshal([]byte(bad), &in.Element) != nil && in.Element.Bytes()[0] == 5, bad)
		require(json.Unmarshal([]byte(bad), &in.Pair) != nil && json.Unmarshal([]byte(bad), &in.Point) != nil, bad)
	}
	bytes, _ := out.Pair.MarshalBinary()
	require(in.Pair.Zero().UnmarshalBinary(bytes) == nil && in.Pair.Equal(&out.Pair) == 1, "a pair as bytes")
	require(in.Pair.UnmarshalBinary(bytes[1:]) != nil, "a short pair")
}

func overlaps() {
	for shift := 0; shift < 7; shift++ {
		var all [9]f.Element
		for i := range all {
			all[i].SetUint32(uint32(i))
		}
		f.InvertElements(all[shift:shift+3], all[3:6])
		for i := range all[:3] {
			var x f.Element
			require(x.SetUint32(uint32(3+i)).Invert(&x).Equal(&all[shift+i]) == 1, "an overlap")
		}
	}
}

func conversions() {
	var x, y, z f.Element
	p, _ := new(big.Int).SetString(f.ElementModulus, 0)
	require(x.SetUint64(1<<64-1).BigInt(new(big.Int)).Uint64() == 1<<64-1, "SetUint64")
	require(y.SetInt64(-1<<63).Double(&y).Add(&y, &x).Equal(z.SetInt64(-1)) == 1, "SetInt64")
	require(z.BigInt(new(big.Int)).Cmp(new(big.Int).Sub(p, big.NewInt(1))) == 0, "BigInt")
	require(x.SetBigInt(new(big.Int).Sub(big.NewInt(-1), new(big.Int).Lsh(p, 300))).Equal(&z) == 1, "SetBigInt")
	_, err := x.SetString("-0x1")
	require(err == nil && x.Equal(&z) == 1, "SetString")
	_, err = x.SetString("1.5")
	require(err != nil && x.Equal(&z) == 1, "a bad text")
	x.SetRandom()
	y.SetRandom()
	require(x.Equal(&y) == 0 && z.Div(&x, &y).Mul(&z, &y).Equal(&x) == 1, "Div")
	require(y.Div(&x, &y).Div(&y, z.Zero()).IsZero() == 1, "a division by 0")
}

func main() {
	conversions()
	zeroPoint()
	marshalling()
	overlaps()
}
