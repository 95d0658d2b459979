//! Small random edits to C or assembly, of the kinds that a faulty printer or a careless hand would make.

use std::ops::Range;

use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

/// Any member of a group may be put in the place of another.
const ALIKE: [&str; 18] = [
    "+ - * & | ^",
    "<< >>",
    "< <= > != ==",
    "~ - !",
    "uint8_t uint16_t uint32_t uint64_t f_wide f_bit unsigned int int8_t int16_t int32_t int64_t size_t",
    "const volatile static",
    "add adc adcx adox sub sbb and or xor mov cmp test imul",
    "addq adcq adcxq adoxq subq sbbq andq orq xorq movq cmpq testq imulq",
    "shl shr sar rol shld shrd neg not",
    "cmovc cmovnc cmovz cmovnz cmovo cmovno cmovs",
    "rax rbx rcx rdx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 eax edx",
    "adds adcs subs sbcs sbc rsb orr eor",
    "mul umulh umull umlal umaal umaddl madd mla",
    "lsl lsr asr ushr usra sshr",
    "cs cc",
    "cset csetm movcs movcc",
    "vmlal vmull vsra vshr vadd vsub vand vmin",
    "if ifdef ifndef elif else endif",
];

pub struct Edit {
    range: Range<usize>,
    new: String,
    /// How many functions end before it.
    pub function: usize,
    /// Whether it stands within an `#if`.
    pub is_conditional: bool,
    pub description: String,
}

/// `text` with `edits`, or `None` if two of them overlap.
pub fn apply(text: &str, edits: &[&Edit]) -> Option<String> {
    let (mut edits, mut edited, mut place) = (edits.to_vec(), String::new(), 0);
    edits.sort_by_key(|edit| edit.range.start);
    for Edit { range, new, .. } in edits {
        edited.extend([text.get(place..range.start)?, new]);
        place = range.end;
    }
    Some(edited + &text[place..])
}

/// A text, with the words and marks of each line that has any outside comments.
pub struct Editor<'a> {
    text: &'a str,
    lines: Vec<(usize, Vec<Range<usize>>)>,
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl<'a> Editor<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut lines, mut place, mut line) = (Vec::<(usize, Vec<_>)>::new(), 0, 1);
        while let Some(first) = text[place..].chars().next() {
            let rest = &text[place..];
            let length = match first {
                _ if rest.starts_with("/*") => rest.find("*/").unwrap() + 2,
                _ if is_word(first) => rest.find(|next| !is_word(next)).unwrap_or(rest.len()),
                _ if ["<<", ">>", "->", "==", "!=", "++", "--"].iter().any(|mark| rest.starts_with(mark)) => 2,
                _ => first.len_utf8(),
            };
            if !first.is_whitespace() && !rest.starts_with("/*") {
                lines.extend(lines.last().is_none_or(|last| last.0 != line).then(|| (line, Vec::new())));
                lines.last_mut().unwrap().1.push(place..place + length);
            }
            (line, place) = (line + rest[..length].matches('\n').count(), place + length);
        }
        Self { text, lines }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn edit(&self, rng: &mut SmallRng) -> Edit {
        loop {
            let place = rng.random_range(0..self.lines.len());
            if let Some((range, new)) = self.attempt(place, rng).filter(|(range, new)| self.text[range.clone()] != *new)
            {
                let (line, old) = (self.lines[place].0, &self.text[range.clone()]);
                let description = format!("line {line}: {old:?} became {new:?} in {:?}", self.line(place));
                let count = |mark: &str| self.text[..range.start].matches(mark).count();
                let (function, is_conditional) = (count("\n}") + count("\nEND("), count("\n#if") > count("\n#endif"));
                return Edit { range, new, function, is_conditional, description };
            }
        }
    }

    fn span(&self, place: usize) -> Range<usize> {
        let pieces = &self.lines[place].1;
        pieces[0].start..pieces[pieces.len() - 1].end
    }

    fn line(&self, place: usize) -> &str {
        &self.text[self.span(place)]
    }

    /// A range on the line at `place`, and what to put there.
    fn attempt(&self, place: usize, rng: &mut SmallRng) -> Option<(Range<usize>, String)> {
        let (pieces, span, line) = (&self.lines[place].1, self.span(place), self.line(place));
        let index = rng.random_range(0..pieces.len());
        let (piece, old) = (pieces[index].clone(), &self.text[pieces[index].clone()]);
        let near = (place + rng.random_range(0..9)).saturating_sub(4).min(self.lines.len() - 1);
        let other = &self.text[self.lines[near].1.choose(rng)?.clone()];
        let is_name = |text: &str| text.starts_with(|first: char| first.is_ascii_alphabetic());
        Some(match rng.random_range(0..100) {
            0..30 => (piece, other_number(old, rng)?),
            30..55 => {
                let group = ALIKE.iter().find(|group| group.split(' ').any(|member| member == old))?;
                (piece, (*group.split(' ').collect::<Vec<_>>().choose(rng)?).into())
            }
            55..75 => (is_name(old) && is_name(other)).then(|| (piece, other.into()))?,
            // Two names change places.
            75..82 => {
                let second = pieces[index + 1..].choose(rng)?.clone();
                let (between, later) = (&self.text[piece.end..second.start], &self.text[second.clone()]);
                (is_name(old) && is_name(later)).then(|| (piece.start..second.end, [later, between, old].concat()))?
            }
            // A cast, or an operator with its operand.
            82..93 => {
                let last = pieces.get(index + if old == "(" { 2 } else { 1 })?.clone();
                let is_whole =
                    (old == "(" && &self.text[last.clone()] == ")") || ["+", "-", "&", ">>", "<<"].contains(&old);
                is_whole.then(|| (piece.start..last.end, String::new()))?
            }
            93 => (piece, String::new()),
            94 | 95 => (span, String::new()),
            96 => (span, format!("{line}\n{line}")),
            97 => {
                let next = (place + 1 < self.lines.len()).then(|| self.span(place + 1))?;
                (span.start..next.end, [&self.text[next.clone()], &self.text[span.end..next.start], line].concat())
            }
            98 => (span, format!("\n#ifdef {}\n{line}\n#endif", ["__clang__", "__GNUC__"].choose(rng)?)),
            _ => is_name(old).then(|| (span, format!("\n#define {old} {other}\n{line}")))?,
        })
    }
}

fn other_number(text: &str, rng: &mut SmallRng) -> Option<String> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    let value = u64::from_str_radix(digits.trim_end_matches('u'), radix).ok()?;
    let flipped = value ^ 1 << rng.random_range(0..=(64 - value.leading_zeros()).min(63));
    let new =
        *[value.wrapping_add(1), value.saturating_sub(1), flipped, flipped, value.wrapping_add(8), 0].choose(rng)?;
    Some(if radix == 16 { format!("{new:#x}") } else { new.to_string() })
}
