//! Kernels made for the bounds of their inputs, from which formulas are put together.

use limbsmith_ir::{Encoding, Expression, Function, Interval, Limb, Mode, Node, Operation, Param, Storage};

use crate::builder::{Builder, Number, uniform_weights};
use crate::strategy::Arithmetic;

/// The name of the struct that holds a wide number.
pub(crate) const WIDE: &str = "fe_wide";

/// The bound of a wide number is rounded up to a multiple of this many bits, so that more sums share their kernel.
const WIDE_STEP: u64 = 4;

/// A step of a formula.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// The sum of `inputs[i]`·`inputs[j]`, as an element.
    Products(Vec<(usize, usize)>),
    /// The sum of `coefficients[i]`·`inputs[i]`: an element if `reduce`, and otherwise as large as it comes.
    Linear { coefficients: Vec<i64>, reduce: bool },
    /// The product of two inputs, or the square of one, as a *wide* number: one that is not reduced at all.
    WideProduct,
    /// As `Linear`, where inputs may be wide. So is the result, unless it is reduced.
    WideSum { coefficients: Vec<i64>, reduce: bool },
}

impl Piece {
    fn operation(&self, inputs: usize) -> Operation {
        let terms: Vec<[Node; 2]> = match self {
            Self::Products(pairs) => pairs.iter().map(|&(i, j)| [Node::Input(i), Node::Input(j)]).collect(),
            Self::WideProduct => vec![[Node::Input(0), Node::Input(inputs - 1)]],
            Self::Linear { coefficients, .. } | Self::WideSum { coefficients, .. } => coefficients
                .iter()
                .enumerate()
                .map(|(i, &factor)| [Node::Constant(factor.into()), Node::Input(i)])
                .collect(),
        };
        let (mut expression, mut total) = (Expression::default(), None);
        for [left, right] in terms {
            let subtracts = total.is_some() && left == Node::Constant((-1).into());
            let is_plain = subtracts || left == Node::Constant(1.into());
            let mut term = expression.push(right);
            if !is_plain {
                let factor = expression.push(left);
                term = expression.push(Node::Mul(factor, term));
            }
            total = Some(total.map_or(term, |total| {
                expression.push(if subtracts { Node::Sub(total, term) } else { Node::Add(total, term) })
            }));
        }
        expression.outputs.extend(total);
        Operation::Modular(expression)
    }

    /// The kernel, or `None` if these bounds rule it out.
    pub(crate) fn build(&self, field: &impl Arithmetic, inputs: &[&Encoding]) -> Option<Function> {
        let element = field.element();
        let input = |(i, encoding): (usize, &&Encoding)| Param::number(&input_name(i), Mode::In, encoding);
        let params = [Param::number("r", Mode::Out, element)].into_iter().chain(inputs.iter().enumerate().map(input));
        let mut b = Builder::new(field.word(), params.collect());
        let x: Vec<Number> = (1..=inputs.len()).map(|param| b.input(param)).collect();
        let (result, is_element) = match self {
            Self::Products(pairs) => {
                (field.dot(&mut b, &pairs.iter().map(|&(i, j)| (&x[i], &x[j])).collect::<Vec<_>>()), true)
            }
            Self::Linear { coefficients, reduce } => {
                let terms: Vec<_> = coefficients.iter().map(|&factor| factor.into()).zip(&x).collect();
                (field.combine(&mut b, &terms, *reduce)?, *reduce)
            }
            Self::WideProduct => (field.wide_product(&mut b, &x[0], &x[x.len() - 1])?, false),
            Self::WideSum { coefficients, reduce } => {
                let terms: Vec<_> = coefficients.iter().map(|&factor| factor.into()).zip(&x).collect();
                (field.wide_sum(&mut b, &terms, *reduce)?, *reduce)
            }
        };
        if !is_element {
            let is_wide = !matches!(self, Self::Linear { .. });
            let encoding = if is_wide { wide(element, &result)? } else { tightest(&b, element, &result)? };
            b.retype(0, &encoding);
        }
        b.output(0, &result);
        b.finish("piece", "", self.operation(inputs.len())).ok()
    }
}

/// `a` to `q`, and then `x17_` and so on: never `r`.
fn input_name(index: usize) -> String {
    ('a'..'r').nth(index).map_or(format!("x{index}_"), String::from)
}

/// The element's layout with the bounds of `number`, if it has that layout.
fn tightest(b: &Builder, element: &Encoding, number: &Number) -> Option<Encoding> {
    let word = Interval::unsigned(element.bits);
    let limb = |(&value, &weight)| {
        let fits = b.bits(value) == element.bits && b.range(value).within(&word);
        fits.then(|| Limb { weight, bounds: Interval::new(0, b.range(value).max.clone()) })
    };
    let limbs: Vec<Limb> = number.limbs.iter().zip(&number.weights).map(limb).collect::<Option<_>>()?;
    let value = Interval::new(0, number.range.max.clone());
    (limbs.len() == element.limbs.len()).then(|| Encoding { limbs, value, ..element.clone() })
}

/// Twice the element's words and one more, with bounds that cover `number`.
fn wide(element: &Encoding, number: &Number) -> Option<Encoding> {
    let weights = uniform_weights(element.bits, 2 * element.limbs.len() + 1);
    let bits = number.range.max.bits().next_multiple_of(WIDE_STEP) as u32;
    let encoding = Encoding::carried(Storage::Struct(WIDE.into()), element.bits, &weights, Interval::unsigned(bits));
    (bits <= element.bits * weights.len() as u32)
        .then_some(Encoding { montgomery_bits: 2 * element.montgomery_bits, ..encoding })
}
