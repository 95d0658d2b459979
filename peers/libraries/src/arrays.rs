//! Workloads in which a pass replaces each of 1024 elements, as in `our_arrays.c`.

use std::hint::black_box;

use p3_field::{Field, PackedValue};

const LENGTH: usize = 1024;

#[repr(align(64))]
struct Aligned<T>([T; LENGTH]);

fn passes<T: Copy>(count: u64, operand: T, pass: impl Fn(&mut [T], &[T])) {
    let [mut a, b] = [(); 2].map(|()| Aligned([black_box(operand); LENGTH]));
    (0..count).for_each(|_| pass(&mut black_box(&mut a).0, &black_box(&b).0));
}

fn packed<F: Field>(count: u64, step: impl Fn(&mut F::Packing, F::Packing)) {
    passes(count, F::GENERATOR, |a, b| {
        F::Packing::pack_slice_mut(a).iter_mut().zip(F::Packing::pack_slice(b)).for_each(|(x, y)| step(x, *y));
    });
}

macro_rules! plonky3 {
    ($($preset:ident: $field:ty),+) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("plonky3_", stringify!($preset), "_slice_mul"))]
            extern "C" fn products(count: u64) {
                packed::<$field>(count, |x, y| *x *= y);
            }

            #[unsafe(export_name = concat!("plonky3_", stringify!($preset), "_slice_add"))]
            extern "C" fn sums(count: u64) {
                packed::<$field>(count, |x, y| *x += y);
            }
        };
    )+};
}

plonky3!(babybear: p3_baby_bear::BabyBear, mersenne31: p3_mersenne_31::Mersenne31, goldilocks: p3_goldilocks::Goldilocks);

#[unsafe(no_mangle)]
extern "C" fn arkworks_bn254_scalar_slice_mul(count: u64) {
    passes(count, ark_bn254::Fr::from(u128::MAX / 11), |a, b| a.iter_mut().zip(b).for_each(|(x, y)| *x *= y));
}
