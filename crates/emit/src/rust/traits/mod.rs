//! Prints the traits of other crates: `ff`, `subtle`, `group`, `zeroize` and `ark-ff`.

use limbsmith_ir::tower::type_name;
use limbsmith_ir::{Module, pow2};
use num_bigint::BigInt;
use num_integer::Integer;

use super::api::Keys;
use super::expr::wrapped;
use crate::lines::{Lines, digits};
use crate::tree::api::{groups, has, is_edwards, levels, types};
use crate::tree::{Names, fill_in};

const EQUALITY: &str = include_str!("subtle.rs.in");
const SELECTION: &str = include_str!("selectable.rs.in");
const REPR: &str = include_str!("repr.rs.in");

/// A version of `ff` and `group`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Ff13,
    Ff14,
}

#[derive(Clone, Copy, Default)]
pub struct Traits<'a> {
    pub ff: Option<Version>,
    /// It needs `ff`.
    pub group: bool,
    pub zeroize: bool,
    /// It needs arkworks' limbs.
    pub arkworks: bool,
    /// For `ff` and arkworks: a generator of the multiplicative group of each field.
    pub generators: &'a [u64],
}

impl Traits<'_> {
    /// The crates that the text needs, each with its version.
    pub fn crates(&self) -> Vec<(&'static str, &'static str)> {
        let (own, random) = if self.ff == Some(Version::Ff13) { ("0.13", "0.6") } else { ("0.14", "0.10") };
        let all = [
            (self.ff.is_some(), ("ff", own)),
            (self.group, ("group", own)),
            (self.ff.is_some(), ("rand_core", random)),
            (self.ff.is_some(), ("subtle", "2")),
            (self.zeroize, ("zeroize", "1.8")),
            (self.arkworks, ("ark-ff", "0.6")),
        ];
        all.into_iter().filter_map(|(is_needed, name)| is_needed.then_some(name)).collect()
    }
}

/// These items come last, so that a build without the crates can cut them off.
pub fn print(module: &Module, names: &Names, traits: &Traits, out: &mut Lines) {
    let crates: Vec<String> = traits.crates().iter().map(|(name, version)| format!("{name} {version}")).collect();
    if crates.is_empty() {
        return;
    }
    let fields: Vec<Keys> = module.fields().map(|(_, field)| Keys { module, names, field }).collect();
    out.gap();
    out.comment("//", &[format!("The rest needs these crates: {}.", crates.join(", "))]);
    out.line(
        "#[allow(unused_imports)]\npub use self::traits::*;\n\n#[rustfmt::skip]\n#[allow(dead_code, unused_imports)]",
    );
    out.open("mod traits");
    out.line("use super::api::*;\nuse super::arithmetic;");
    if let Some(version) = traits.ff {
        let random =
            if version == Version::Ff13 { include_str!("random_13.rs.in") } else { include_str!("random_14.rs.in") };
        [random, include_str!("optional.rs.in")].into_iter().for_each(|text| out.paragraph(text));
        for (place, (keys, &generator)) in fields.iter().zip(traits.generators).enumerate() {
            // The windows of `group` drop a carry out of a scalar's last byte, so its top bit must be free.
            let is_for_windows = traits.group && place + 1 == fields.len();
            let repr_bytes = (keys.field.prime.bits() + u64::from(is_for_windows)).div_ceil(8);
            prime_field(keys, generator, repr_bytes, out);
        }
        subtle(&fields[0], out);
        if traits.group {
            out.paragraph(include_str!("binary.rs.in"));
            groups(module).into_iter().for_each(|(name, degree)| group(&fields[0], name, degree, version, out));
        }
    }
    if traits.zeroize {
        zeroize(module, names, out);
    }
    if traits.arkworks {
        let meaning = |key: &str| of_field(&fields[0], traits.generators[0], key);
        out.paragraph(fill_in(include_str!("arkworks.rs.in"), meaning));
    }
    out.close();
}

/// The meaning of a key in a template for a prime field.
fn of_field(keys: &Keys, generator: u64, key: &str) -> String {
    let (prime, generator) = (&keys.field.prime, BigInt::from(generator));
    let order: BigInt = prime - 1;
    let two_adicity = order.trailing_zeros().unwrap_or(0) as u32;
    let odd_part = &order >> two_adicity;
    let power = |exponent: &BigInt| keys.element(&generator.modpow(exponent, prime));
    match key {
        "Own" => keys.meaning("Fe"),
        "what" => format!("The value of a [`{}`], little-endian.", keys.meaning("Fe")),
        "two_adicity" => two_adicity.to_string(),
        "two_inv" => keys.element(&((prime + 1) / 2)),
        "generator" => keys.element(&generator),
        "root" => power(&odd_part),
        "root_inv" => power(&(&order - &odd_part)),
        "delta" => power(&pow2(two_adicity)),
        "zeta" => power(&(&order / 3)),
        "limbs" => keys.field.element.limbs.len().to_string(),
        "modulus_words" => {
            let words: Vec<String> = prime.iter_u64_digits().map(digits).collect();
            wrapped(&format!("[{}]", words.join(", ")), 72).replace('\n', "\n    ")
        }
        // For transforms whose length has the factor 3.
        "small_subgroup" => {
            match (1..).take_while(|&count| odd_part.is_multiple_of(&BigInt::from(3).pow(count))).last() {
                None => String::new(),
                Some(count) => format!(
                    "\n    const SMALL_SUBGROUP_BASE: Option<u32> = Some(3);\n    \
                 const SMALL_SUBGROUP_BASE_ADICITY: Option<u32> = Some({count});\n    \
                 const LARGE_SUBGROUP_ROOT_OF_UNITY: Option<Theirs> = Some(theirs({}));",
                    power(&(&odd_part / BigInt::from(3).pow(count)))
                ),
            }
        }
        _ => keys.meaning(key),
    }
}

fn prime_field(keys: &Keys, generator: u64, repr_bytes: u64, out: &mut Lines) {
    let zeta = (&keys.field.prime % 3 == 1.into()).then_some(include_str!("zeta.rs.in"));
    let meaning = |key: &str| if key == "own_bytes" { repr_bytes.to_string() } else { of_field(keys, generator, key) };
    for template in [EQUALITY, SELECTION, REPR, include_str!("ff.rs.in")].into_iter().chain(zeta) {
        out.paragraph(fill_in(template, meaning));
    }
}

/// The traits of `subtle` for extensions and points.
fn subtle(keys: &Keys, out: &mut Lines) {
    let groups = groups(keys.module).into_iter().map(|(name, _)| name.into());
    for name in levels(keys.module).into_iter().map(type_name).chain(groups) {
        let meaning = |key: &str| match key {
            "Fe" => keys.names.structure(&name).into(),
            _ => keys.meaning(&format!("{name}_{key}")),
        };
        [EQUALITY, SELECTION].into_iter().for_each(|template| out.paragraph(fill_in(template, meaning)));
    }
}

/// The traits of the group whose struct has this name, and whose coordinates have this degree.
fn group(keys: &Keys, name: &str, degree: usize, version: Version, out: &mut Lines) {
    let (module, bytes, is_old) = (keys.module, keys.field.byte_count(), version == Version::Ff13);
    let own = if is_edwards(module) { "SubgroupPoint" } else { keys.names.structure(name) };
    let (encoding, length, form) = if is_edwards(module) {
        (include_str!("subgroup.rs.in"), "PUBLIC_BYTES".into(), "in the form of RFC 8032")
    } else if has(module, &format!("{name}_compress")) {
        (include_str!("zcash.rs.in"), (degree * bytes).to_string(), "compressed, in Zcash's form")
    } else if degree == 1 {
        (include_str!("sec1.rs.in"), (bytes + 1).to_string(), "compressed, in the form of SEC 1. The identity is zeros")
    } else {
        (include_str!("coordinates.rs.in"), (4 * bytes).to_string(), "as the bytes of x and y. The identity is zeros")
    };
    let meaning = |key: &str| match (key, is_old) {
        ("Own", _) => own.into(),
        ("own_bytes", _) => length.clone(),
        ("what", _) => format!("A [`{own}`] {form}."),
        ("affine_name", true) => "AffineRepr".into(),
        ("affine_name", false) => "Affine".into(),
        ("AffineTrait", true) => "prime::PrimeCurveAffine".into(),
        ("AffineTrait", false) => "CurveAffine".into(),
        ("prime_curve", true) => format!("{{\n    type Affine = {own}Affine;\n}}"),
        ("prime_curve", false) => "{}".into(),
        (_, true) => String::new(),
        (_, false) => "\n\n    fn mul_by_generator(k: &Scalar) -> Self {\n        Self::mul_base(k)\n    }".into(),
    };
    for template in [encoding, REPR, include_str!("group.rs.in"), include_str!("wnaf.rs.in")] {
        out.paragraph(fill_in(template, meaning));
    }
}

fn zeroize(module: &Module, names: &Names, out: &mut Lines) {
    out.gap();
    for name in types(module).into_iter().filter(|name| !["hash", "eddsa_key"].contains(name)) {
        out.line(format!("impl zeroize::DefaultIsZeroes for {} {{}}", names.structure(name)));
    }
    if types(module).contains(&"eddsa_key") {
        out.paragraph(include_str!("key.rs.in"));
    }
}
