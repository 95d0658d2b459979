package main

import (
	"crypto/ecdh"
	"crypto/sha256"

	"filippo.io/edwards25519/field"
	gnarkbls12381tower "github.com/consensys/gnark-crypto/ecc/bls12-381"
	gnarkbls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	gnarkbls12381scalar "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	gnarkbn254tower "github.com/consensys/gnark-crypto/ecc/bn254"
	gnarkbn254 "github.com/consensys/gnark-crypto/ecc/bn254/fp"
	gnarksecp256k1 "github.com/consensys/gnark-crypto/ecc/secp256k1/fp"
	gnarkp256 "github.com/consensys/gnark-crypto/ecc/secp256r1/fp"

	"limbsmith/peers/generated/bls12381"
	"limbsmith/peers/generated/bls12381scalar"
	"limbsmith/peers/generated/bn254"
	"limbsmith/peers/generated/curve25519"
	"limbsmith/peers/generated/p256"
	"limbsmith/peers/generated/secp256k1"
)

// repeat is inlined with the literal that it is given.
func repeat(n int, step func()) {
	for range n {
		step()
	}
}

// contests spells out each call, since one through a type parameter would be indirect.
// The operands are inverses, so that they fill their limbs.
func contests() (all []contest) {
	{
		x := new(curve25519.Element).SetUint32(9)
		x.Invert(x)
		u := new(field.Element).One()
		u.Invert(u.Mult32(u, 9))
		y, v := *x, *u
		all = append(all, contest{"curve25519", "edwards25519", [4]workload{
			func(n int) { repeat(n, func() { x.Mul(x, &y) }) },
			func(n int) { repeat(n, func() { u.Multiply(u, &v) }) },
			func(n int) { repeat(n, func() { x.Square(x) }) },
			func(n int) { repeat(n, func() { u.Square(u) }) },
		}})
	}
	{
		x := new(bn254.Element).SetUint32(9)
		x.Invert(x)
		u := new(gnarkbn254.Element).SetUint64(9)
		u.Inverse(u)
		y, v := *x, *u
		all = append(all, contest{"bn254", "gnark-crypto", [4]workload{
			func(n int) { repeat(n, func() { x.Mul(x, &y) }) },
			func(n int) { repeat(n, func() { u.Mul(u, &v) }) },
			func(n int) { repeat(n, func() { x.Square(x) }) },
			func(n int) { repeat(n, func() { u.Square(u) }) },
		}})
	}
	{
		x := new(bls12381scalar.Element).SetUint32(9)
		x.Invert(x)
		u := new(gnarkbls12381scalar.Element).SetUint64(9)
		u.Inverse(u)
		y, v := *x, *u
		all = append(all, contest{"bls12-381-scalar", "gnark-crypto", [4]workload{
			func(n int) { repeat(n, func() { x.Mul(x, &y) }) },
			func(n int) { repeat(n, func() { u.Mul(u, &v) }) },
			func(n int) { repeat(n, func() { x.Square(x) }) },
			func(n int) { repeat(n, func() { u.Square(u) }) },
		}})
	}
	{
		x := new(p256.Element).SetUint32(9)
		x.Invert(x)
		u := new(gnarkp256.Element).SetUint64(9)
		u.Inverse(u)
		y, v := *x, *u
		all = append(all, contest{"p256", "gnark-crypto", [4]workload{
			func(n int) { repeat(n, func() { x.Mul(x, &y) }) },
			func(n int) { repeat(n, func() { u.Mul(u, &v) }) },
			func(n int) { repeat(n, func() { x.Square(x) }) },
			func(n int) { repeat(n, func() { u.Square(u) }) },
		}})
	}
	{
		x := new(secp256k1.Element).SetUint32(9)
		x.Invert(x)
		u := new(gnarksecp256k1.Element).SetUint64(9)
		u.Inverse(u)
		y, v := *x, *u
		all = append(all, contest{"secp256k1", "gnark-crypto", [4]workload{
			func(n int) { repeat(n, func() { x.Mul(x, &y) }) },
			func(n int) { repeat(n, func() { u.Mul(u, &v) }) },
			func(n int) { repeat(n, func() { x.Square(x) }) },
			func(n int) { repeat(n, func() { u.Square(u) }) },
		}})
	}
	{
		x := new(bls12381.Element).SetUint32(9)
		x.Invert(x)
		u := new(gnarkbls12381.Element).SetUint64(9)
		u.Inverse(u)
		y, v := *x, *u
		all = append(all, contest{"bls12-381", "gnark-crypto", [4]workload{
			func(n int) { repeat(n, func() { x.Mul(x, &y) }) },
			func(n int) { repeat(n, func() { u.Mul(u, &v) }) },
			func(n int) { repeat(n, func() { x.Square(x) }) },
			func(n int) { repeat(n, func() { u.Square(u) }) },
		}})
	}
	{
		x := &bn254.Element2{}
		x.C0.SetUint32(9)
		x.C1.SetUint32(5)
		x.Invert(x)
		u := new(gnarkbn254tower.E2).SetString("9", "5")
		u.Inverse(u)
		y, v := *x, *u
		all = append(all, contest{"bn254 Fp2", "gnark-crypto", [4]workload{
			func(n int) { repeat(n, func() { x.Mul(x, &y) }) },
			func(n int) { repeat(n, func() { u.Mul(u, &v) }) },
			func(n int) { repeat(n, func() { x.Square(x) }) },
			func(n int) { repeat(n, func() { u.Square(u) }) },
		}})
	}
	{
		x := &bls12381.Element2{}
		x.C0.SetUint32(9)
		x.C1.SetUint32(5)
		x.Invert(x)
		u := new(gnarkbls12381tower.E2).SetString("9", "5")
		u.Inverse(u)
		y, v := *x, *u
		all = append(all, contest{"bls12-381 Fp2", "gnark-crypto", [4]workload{
			func(n int) { repeat(n, func() { x.Mul(x, &y) }) },
			func(n int) { repeat(n, func() { u.Mul(u, &v) }) },
			func(n int) { repeat(n, func() { x.Square(x) }) },
			func(n int) { repeat(n, func() { u.Square(u) }) },
		}})
	}
	return all
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// keys is a public key of P-256 and a key agreement. Both sides start from bytes, and so check the peer's point.
func keys() contest {
	secret, curve := sha256.Sum256(nil), ecdh.P256()
	private := must(curve.NewPrivateKey(secret[:]))
	peer := private.PublicKey().Bytes()
	return contest{"P-256", "crypto/ecdh", [4]workload{
		func(n int) { repeat(n, func() { must(p256.PublicKey(secret[:])) }) },
		func(n int) { repeat(n, func() { must(curve.NewPrivateKey(secret[:])).PublicKey() }) },
		func(n int) { repeat(n, func() { must(p256.DH(secret[:], peer)) }) },
		func(n int) { repeat(n, func() { must(private.ECDH(must(curve.NewPublicKey(peer)))) }) },
	}}
}
