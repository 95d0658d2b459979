// Command quotient prints 4/5 modulo 2^255 - 19, the y of Ed25519's base point.
//
//	go generate && go run .
package main

//go:generate limbsmith build

import (
	"fmt"

	"example.com/quotient/field"
)

func main() {
	y := new(field.Element).SetUint32(5)
	y.Invert(y).MulUint32(y, 4)
	fmt.Printf("%x\n", y.BytesBE())
}
