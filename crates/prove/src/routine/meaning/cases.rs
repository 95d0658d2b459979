//! Questions about the inputs. A routine is run again for every way in which they can be answered.

use limbsmith_ir::Param;

use super::residue::Residue;
use super::size::Size;

#[derive(Clone, PartialEq)]
pub enum Question {
    /// With which earlier parameter, if any, this one is one object.
    Alias(usize),
    /// Whether the flag in this parameter is set.
    Flag(usize),
    /// The length of the slice, modulo that of a block.
    Remainder,
    IsZero(Residue),
    /// Of the residue's value in [0, p).
    IsOdd(Residue),
    /// Of the number that is given as bytes.
    IsBelowP,
    /// The value of the slice's byte at this index.
    Byte(Size),
}

#[derive(Default)]
pub struct Cases {
    /// The answers of this run, or of its start, each with how many there could be.
    path: Vec<(usize, usize)>,
    asked: usize,
    pub known: Vec<(Question, usize)>,
}

impl Cases {
    /// One of `count` answers. A run gives the same one each time.
    pub fn choose(&mut self, question: Question, count: usize) -> usize {
        if let Some((_, answer)) = self.known.iter().find(|(asked, _)| *asked == question) {
            return *answer;
        }
        self.path.extend((self.asked == self.path.len()).then_some((0, count)));
        let answer = self.path[self.asked].0;
        self.asked += 1;
        self.known.push((question, answer));
        answer
    }

    pub fn holds(&mut self, question: Question) -> bool {
        self.choose(question, 2) == 1
    }

    /// The answers that a reader can check, to follow the reason of an error.
    pub fn describe(&self, params: &[Param]) -> String {
        let clause = |(question, answer): &(Question, usize)| match (question, *answer) {
            (Question::Flag(param), 0) => Some(format!("`{}` is 0", params[*param].name)),
            (Question::Flag(param), _) => Some(format!("`{}` is set", params[*param].name)),
            (Question::IsBelowP, 0) => Some("the bytes are not below p".into()),
            (Question::IsBelowP, _) => Some("the bytes are below p".into()),
            (Question::Byte(_), value) => Some(format!("a byte is {value}")),
            _ => None,
        };
        let clauses: Vec<String> = self.known.iter().filter_map(clause).collect();
        if clauses.is_empty() { String::new() } else { format!(", where {}", clauses.join(" and ")) }
    }

    /// The cases for the next run, unless this one was the last.
    pub fn next(mut self) -> Option<Self> {
        while self.path.pop_if(|(answer, count)| *answer + 1 >= *count).is_some() {}
        self.path.last_mut()?.0 += 1;
        Some(Self { path: self.path, ..Self::default() })
    }
}
