//! Expressions on words that wrap, whatever C's promotions make of their types.
//!
//! `int` has 16 or 32 bits. So words of 32 bits and more compute in their own type. Narrower ones would be promoted
//! to `int`, which may overflow: they compute in `unsigned`, and are cut to their width where the upper bits matter.

use limbsmith_ir::routine::BinaryOp;

use super::{helper::Helper, unit::Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Bits(u32),
    Size,
}

impl Width {
    fn is_promoted(self) -> bool {
        matches!(self, Self::Bits(..32))
    }
}

/// How the C value stands for the word.
#[derive(Clone)]
enum Form {
    /// It has the word's type.
    Exact,
    Literal(u128),
    /// It is `unsigned`, and only its low bits count.
    Loose,
    /// It has the word's value in a narrower type.
    Narrow,
    /// It is exact, and is the sign extension of this.
    Extended(Box<Expr>),
}

#[derive(Clone)]
pub struct Expr {
    text: String,
    pub width: Width,
    form: Form,
    /// The outermost operator, unless the text binds as tightly as a cast.
    operator: Option<BinaryOp>,
    /// How deep its brackets nest.
    pub nesting: u32,
}

impl Expr {
    /// A name, or anything else that has the type of the word and needs no brackets.
    pub fn atom(text: String, width: Width) -> Self {
        Self { text, width, form: Form::Exact, operator: None, nesting: 0 }
    }

    pub fn is_literal(&self, value: u128) -> bool {
        matches!(self.form, Form::Literal(literal) if literal == value)
    }

    fn bracketed(mut self) -> Self {
        if self.operator.take().is_some() {
            (self.text, self.nesting) = (format!("({})", self.text), self.nesting + 1);
        }
        self
    }

    fn cast(self, ty: &str, width: Width, form: Form) -> Self {
        let inner = self.bracketed();
        Self { text: format!("({ty}){}", inner.text), width, form, operator: None, nesting: inner.nesting }
    }

    /// Joins the texts, with the brackets that C needs and those that compilers ask for.
    fn join(self, operator: BinaryOp, right: Self, form: Form) -> Self {
        use BinaryOp::{Add, And, Div, Mul, Or, Rem, ShiftLeft, ShiftRight, ShiftRightSigned, Sub, Xor};
        let binds = |inner: Option<BinaryOp>, on_left: bool| match (operator, inner) {
            (Add | Sub, Some(Mul | Div | Rem)) => true,
            (Add | Sub, Some(Add | Sub)) => on_left,
            (Mul | And | Or | Xor, Some(inner)) => on_left && inner == operator,
            _ => false,
        };
        let mut left = if binds(self.operator, true) { self } else { self.bracketed() };
        let right = if binds(right.operator, false) { right } else { right.bracketed() };
        left.text += match operator {
            Add => " + ",
            Sub => " - ",
            Mul => " * ",
            Div => " / ",
            Rem => " % ",
            And => " & ",
            Or => " | ",
            Xor => " ^ ",
            ShiftLeft => " << ",
            ShiftRight | ShiftRightSigned => " >> ",
        };
        left.text += &right.text;
        Self { form, operator: Some(operator), nesting: left.nesting.max(right.nesting), ..left }
    }

    /// Whether an operator with this operand computes in the right type.
    fn leads(&self) -> bool {
        match self.form {
            Form::Exact | Form::Extended(_) => !self.width.is_promoted(),
            Form::Loose => true,
            Form::Literal(_) | Form::Narrow => false,
        }
    }
}

/// `bits` ones.
pub fn ones(bits: u32) -> u128 {
    u128::MAX.checked_shr(128u32.saturating_sub(bits)).unwrap_or(0)
}

/// The digits of a number that fits a C literal.
pub fn digits(value: u64) -> String {
    if value < 255 { value.to_string() } else { format!("{value:#x}") }
}

impl Unit<'_> {
    pub fn type_of(&self, width: Width) -> String {
        match width {
            Width::Bits(bits) => self.word(bits),
            Width::Size => "size_t".into(),
        }
    }

    pub fn literal(&self, value: u128, width: Width) -> Expr {
        let text = match (u64::try_from(value), u64::try_from(value.wrapping_neg())) {
            (Ok(small), _) if width == Width::Size && small < 1 << 15 => small.to_string(),
            (Ok(small), _) => digits(small),
            (_, Ok(magnitude)) => format!("(0 - ({}){})", self.word(128), digits(magnitude)),
            _ => format!("((({}){:#x} << 64) | {:#x})", self.word(128), value >> 64, value as u64),
        };
        Expr { form: Form::Literal(value), ..Expr::atom(text, width) }
    }

    /// The text of `expr` where it is assigned, passed or used as an index.
    pub fn value(&self, expr: Expr) -> String {
        self.cut(expr).text
    }

    /// The text of `expr` beside a comparison.
    pub fn comparand(&self, expr: Expr) -> String {
        let expr = self.cut(expr);
        if matches!(expr.operator, Some(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)) {
            return expr.bracketed().text;
        }
        expr.text
    }

    /// With no stray bits.
    fn cut(&self, expr: Expr) -> Expr {
        let width = expr.width;
        if matches!(expr.form, Form::Loose) { self.truncate(expr, width) } else { expr }
    }

    /// In the type that it computes in.
    fn leading(&self, expr: Expr) -> Expr {
        let width = expr.width;
        match expr.form {
            _ if expr.leads() => expr,
            _ if !width.is_promoted() => expr.cast(&self.type_of(width), width, Form::Exact),
            Form::Literal(_) => Expr { text: expr.text + "u", form: Form::Loose, ..expr },
            _ => expr.cast("unsigned", width, Form::Loose),
        }
    }

    pub fn binary(&self, operator: BinaryOp, left: Expr, right: Expr) -> Expr {
        let width = left.width;
        let natural = if width.is_promoted() { Form::Loose } else { Form::Exact };
        match (operator, &left.form, &right.form) {
            (BinaryOp::ShiftLeft, ..) => self.leading(left).join(operator, self.cut(right), natural),
            (BinaryOp::ShiftRight, ..) => self.leading(self.cut(left)).join(operator, self.cut(right), natural),
            // One bit has no signed type, and can only be shifted by 0.
            (BinaryOp::ShiftRightSigned, ..) if width == Width::Bits(1) => left,
            (BinaryOp::ShiftRightSigned, ..) => {
                let shifted = self.signed(left).join(operator, self.cut(right), Form::Exact);
                shifted.cast(&self.type_of(width), width, Form::Exact)
            }
            (BinaryOp::Add, _, &Form::Literal(value)) if value >> 127 == 1 && value.wrapping_neg() >> 127 == 0 => {
                self.binary(BinaryOp::Sub, left, self.literal(value.wrapping_neg(), width))
            }
            _ => {
                if let (BinaryOp::Mul, Some(product)) = (operator, self.signed_product(&left, &right)) {
                    return product;
                }
                let [left, right] = [left, right].map(|side| match side.form {
                    Form::Literal(_) if width.is_promoted() => self.leading(side),
                    _ => side,
                });
                match left.form {
                    _ if left.leads() || right.leads() => left.join(operator, right, natural),
                    Form::Literal(_) => left.join(operator, self.leading(right), natural),
                    _ => self.leading(left).join(operator, right, natural),
                }
            }
        }
    }

    /// A product of two signed half words, in the form from which compilers make one instruction.
    fn signed_product(&self, left: &Expr, right: &Expr) -> Option<Expr> {
        let Width::Bits(bits @ 32..) = left.width else { return None };
        let half = Width::Bits(bits / 2);
        let factor = |side: &Expr| match side.form {
            Form::Extended(ref inner) if inner.width == half => Some((**inner).clone()),
            Form::Literal(value) if value.wrapping_add(1 << (bits / 2 - 1)) & ones(bits) <= ones(bits / 2) => {
                Some(self.literal(value & ones(bits / 2), half))
            }
            _ => None,
        };
        Some(self.call(Helper::MulSigned(bits / 2), vec![factor(left)?, factor(right)?], left.width))
    }

    pub fn complement(&self, expr: Expr) -> Expr {
        let inner = self.leading(expr).bracketed();
        let form = if inner.width.is_promoted() { Form::Loose } else { Form::Exact };
        Expr { text: format!("~{}", inner.text), form, ..inner }
    }

    /// The word as a signed number. The result is only fit to be cast or shifted.
    fn signed(&self, expr: Expr) -> Expr {
        match expr.width {
            width @ Width::Bits(bits) => self.cut(expr).cast(&self.signed_word(bits), width, Form::Exact),
            Width::Size => expr.cast("ptrdiff_t", Width::Size, Form::Exact),
        }
    }

    pub fn truncate(&self, expr: Expr, width: Width) -> Expr {
        let expr = match (width, &expr.form) {
            (Width::Bits(bits), &Form::Literal(value)) => return self.literal(value & ones(bits), width),
            (Width::Bits(1), _) => {
                let one = self.literal(1, expr.width);
                self.binary(BinaryOp::And, expr, one)
            }
            _ => expr,
        };
        expr.cast(&self.type_of(width), width, Form::Exact)
    }

    /// Zero-extends or truncates.
    pub fn resize(&self, expr: Expr, width: Width) -> Expr {
        match (expr.width, width, &expr.form) {
            (from, to, _) if from == to => expr,
            (Width::Bits(from), Width::Bits(to), _) if from > to => self.truncate(expr, width),
            (Width::Bits(_), Width::Bits(_), &Form::Literal(value)) => self.literal(value, width),
            (Width::Bits(_), Width::Bits(_), _) => Expr { width, form: Form::Narrow, ..self.cut(expr) },
            _ => self.truncate(self.cut(expr), width),
        }
    }

    pub fn sign_extend(&self, expr: Expr, width: Width) -> Expr {
        match (expr.width, width) {
            // As two casts in line, GCC would warn of a change of sign.
            (Width::Bits(from @ 2..), Width::Bits(to)) => {
                let call = self.call(Helper::Extend(from, to), vec![expr.clone()], width);
                Expr { form: Form::Extended(Box::new(expr)), ..call }
            }
            _ => self.binary(BinaryOp::Sub, self.literal(0, width), self.resize(expr, width)),
        }
    }

    pub fn call(&self, helper: Helper, arguments: Vec<Expr>, width: Width) -> Expr {
        let nesting = arguments.iter().map(|argument| argument.nesting).max().unwrap_or(0) + 1;
        let texts: Vec<String> = arguments.into_iter().map(|argument| self.value(argument)).collect();
        Expr { nesting, ..Expr::atom(format!("{}({})", self.helper(helper), texts.join(", ")), width) }
    }
}
