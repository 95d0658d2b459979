use ff::{FromUniformBytes, PrimeField};
use halo2_poseidon::{ConstantLength, Hash, Mds, P128Pow5T3, Spec, generate_constants};

/// The parameters of `P128Pow5T3`, for any field.
#[derive(Debug)]
struct Parameters;

impl<F: FromUniformBytes<64> + Ord> Spec<F, 3, 2> for Parameters {
    fn full_rounds() -> usize {
        8
    }

    fn partial_rounds() -> usize {
        56
    }

    fn sbox(value: F) -> F {
        value.pow_vartime([5])
    }

    fn secure_mds() -> usize {
        0
    }

    fn constants() -> (Vec<[F; 3]>, Mds<F, 3>, Mds<F, 3>) {
        generate_constants::<F, Self, 3, 2>()
    }
}

fn digest<F: PrimeField, S: Spec<F, 3, 2>>() -> Vec<u8> {
    let message = [F::from(6), -F::from(42), F::ROOT_OF_UNITY];
    Hash::<F, S, ConstantLength<3>, 3, 2>::init().hash(message).to_repr().as_ref().to_vec()
}

/// halo2's Poseidon derives its constants in `F`, and hashes as it does in its own field.
pub fn agrees_with_pallas<F: FromUniformBytes<64> + Ord>() {
    assert_eq!(digest::<F, Parameters>(), digest::<pasta_curves::Fp, P128Pow5T3>());
}
