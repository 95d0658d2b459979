module limbsmith/peers

go 1.26.8

require (
	filippo.io/edwards25519 v1.2.0
	github.com/consensys/gnark-crypto v0.22.0
)

require (
	github.com/bits-and-blooms/bitset v1.25.0 // indirect
	golang.org/x/sys v0.48.0 // indirect
)
