mod poseidon;

#[test]
fn poseidon_needs_no_trait_from_the_user() {
    poseidon::agrees_with_pallas::<limbsmith_in_ff::pallas::Fe>();
}
