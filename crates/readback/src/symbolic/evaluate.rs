//! The meaning of terms, for the tests that hold the models of instructions against processors.

use std::collections::HashMap;

use super::term::{Form, Shift, Term, Terms};

/// The word of each term, where it depends on nothing unknown but what is `given`.
pub fn evaluate(terms: &Terms, given: &HashMap<Term, u64>) -> Vec<Option<u64>> {
    let (mut words, spare): (Vec<Option<u64>>, _) = (Vec::new(), 64 - terms.bits);
    for (index, &form) in terms.forms.iter().enumerate() {
        let get = |term: Term| words[term.0].map(u128::from);
        let sum = |all: &[Term]| all.iter().map(|&term| get(term)).sum::<Option<u128>>();
        let word = || {
            Some(match form {
                Form::Constant(word) => word.into(),
                Form::Input(..) | Form::Unknown(_) | Form::UnknownBit(_) => (*given.get(&Term(index))?).into(),
                Form::Sum(all) => sum(&all)?,
                Form::Carry(all) => sum(&all)? >> terms.bits,
                Form::Difference(a, rest) => get(a)?.wrapping_sub(sum(&rest)?),
                Form::Borrow(a, rest) => (get(a)? < sum(&rest)?).into(),
                Form::LowProduct([a, b]) => get(a)? * get(b)?,
                Form::HighProduct([a, b]) => (get(a)? * get(b)?) >> terms.bits,
                Form::SignedHighProduct([a, b]) => {
                    let signed = |word: u128| i128::from((word << spare) as i64 >> spare);
                    ((signed(get(a)?) * signed(get(b)?)) >> terms.bits) as u128
                }
                Form::Shift(Shift::Left, a, count) => get(a)? << count,
                Form::Shift(Shift::Right, a, count) => get(a)? >> count,
                Form::Shift(Shift::RightSigned, a, count) => ((get(a)? << spare) as i64 >> (spare + count)) as u128,
                Form::And([a, b]) => get(a)? & get(b)?,
                Form::Or([a, b]) => get(a)? | get(b)?,
                Form::Xor([a, b]) => get(a)? ^ get(b)?,
                Form::Select(bit, if_set, if_clear) => get(if get(bit)? == 1 { if_set } else { if_clear })?,
            })
        };
        let word = word().map(|word| word as u64 & u64::MAX >> spare);
        assert!(!terms.is_bit(Term(index)) || word.is_none_or(|word| word <= 1), "{form:?} is no bit");
        words.push(word);
    }
    words
}
