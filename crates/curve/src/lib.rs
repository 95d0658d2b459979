//! Reads the parameters of an elliptic curve, and validates them.
//!
//! ```
//! use limbsmith_curve::Curve;
//!
//! assert_eq!(Curve::named("NIST P-256")?.name(), "p256");
//!
//! let toy = "form = 'weierstrass'\np = 23\na = 1\nb = 4\ngx = 0\ngy = 2\norder = 29\ncofactor = 1";
//! assert!(Curve::from_toml(toy, "toy")?.warnings()[0].contains("5 bits"));
//!
//! let error = Curve::from_toml(toy.replace("gy = 2", "gy = 3"), "toy").unwrap_err();
//! assert!(error.to_string().contains("not on the curve"));
//! # Ok::<(), limbsmith_curve::CurveError>(())
//! ```

mod error;
mod group;
mod modulus;
mod named;
mod read;
mod validate;
mod write;

use limbsmith_prime::Prime;
use num_bigint::BigInt;

pub use error::CurveError;
pub use group::{Equation, Group, Point};
pub use modulus::Modulus;
pub use named::{NamedCurve, named_curves};

/// The longest file that is read, in bytes.
pub const MAX_FILE_BYTES: usize = 256 * 1024;

/// The coefficients and the base point. Each number is in [0, p).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// y² = x³ + ax + b
    Weierstrass { a: BigInt, b: BigInt, base: Point },
    /// bv² = u³ + au² + u
    Montgomery { a: BigInt, b: BigInt, u: BigInt },
    /// ax² + y² = 1 + dx²y²
    Edwards { a: BigInt, d: BigInt, base: Point },
}

impl Form {
    /// The value of the key `form`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Weierstrass { .. } => "weierstrass",
            Self::Montgomery { .. } => "montgomery",
            Self::Edwards { .. } => "edwards",
        }
    }
}

/// A curve whose parameters have passed validation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Curve {
    name: String,
    prime: Prime,
    form: Form,
    order: Prime,
    cofactor: BigInt,
}

impl Curve {
    /// The built-in curve with this name or alias. Case, spaces and punctuation do not matter.
    pub fn named(name: &str) -> Result<Self, CurveError> {
        Ok(named::find(name)?.curve())
    }

    /// Reads and validates a TOML file. The curve is called `default_name` unless the file names it.
    pub fn from_toml(file: impl AsRef<[u8]>, default_name: &str) -> Result<Self, CurveError> {
        let text = limbsmith_text::decode(file.as_ref(), MAX_FILE_BYTES);
        let text = limbsmith_text::tidy(&text.map_err(|error| CurveError::new(error.to_string()))?);
        read::read(&text, default_name).map_err(|error| error.quoting(&text))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The characteristic of the base field.
    pub fn prime(&self) -> &Prime {
        &self.prime
    }

    pub fn form(&self) -> &Form {
        &self.form
    }

    /// The order of the base point.
    pub fn order(&self) -> &Prime {
        &self.order
    }

    /// The count of points, divided by the order.
    pub fn cofactor(&self) -> &BigInt {
        &self.cofactor
    }

    /// Arithmetic in the base field.
    pub fn modulus(&self) -> Modulus {
        Modulus::new(&self.prime)
    }

    /// The equation, in ASCII, with the coefficients that are short filled in.
    pub fn equation(&self) -> String {
        let field = self.modulus();
        // A term with its sign, after another.
        let term = |name: &str, value: &BigInt, monomial: &str| {
            let value = field.least(value);
            let sign = if value < BigInt::ZERO { '-' } else { '+' };
            match (value.bits(), monomial) {
                (0, _) => String::new(),
                (1, "") | (2..=32, _) => format!(" {sign} {}{monomial}", value.magnitude()),
                (1, _) => format!(" {sign} {monomial}"),
                _ => format!(" + {name}{monomial}"),
            }
        };
        let first = |text: String| text.replacen(" + ", "", 1).replacen(" - ", "-", 1);
        match &self.form {
            Form::Weierstrass { a, b, .. } => format!("y^2 = x^3{}{}", term("a", a, "x"), term("b", b, "")),
            Form::Montgomery { a, b, .. } => format!("{} = u^3{} + u", first(term("B", b, "v^2")), term("A", a, "u^2")),
            Form::Edwards { a, d, .. } => format!("{} + y^2 = 1{}", first(term("a", a, "x^2")), term("d", d, "x^2y^2")),
        }
    }

    /// Whether key agreement must refuse a u on the twist. That is so for a Montgomery curve, unless its twist is secure.
    pub fn refuses_twist(&self) -> bool {
        validate::twist_weakness(self).is_some()
    }

    /// Known weaknesses that do not stop the code from being right. No warning is no proof of security.
    pub fn warnings(&self) -> Vec<String> {
        validate::warnings(self)
    }
}
