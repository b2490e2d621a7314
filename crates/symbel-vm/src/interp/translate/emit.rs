//! Picks the fewest handlers that do the statements of a function, and writes the threaded code.

use std::ops::Range;

use symbel_bytecode::{Function, Reg};

use super::order::Lines;
use super::registers::Registers;
use super::search::{Goal, Searcher, Step};
use super::tree::{Forest, Node, Role, Word, halves};
use crate::interp::code::{Body, Point};
use crate::interp::dispatch::{Handler, handler};
use crate::interp::driver::words;
use crate::interp::machine::Address;
use crate::interp::shape::{Leave, Tag};

/// The registers that the integer, float and vector accumulators hold.
type AtHand = [Option<Reg>; 3];

/// What running a handler costs, where reading an accumulator saves 1.
const HANDLER_COST: u64 = 8;

pub fn body(forest: &Forest, registers: &Registers, function: &Function, lines: &Lines) -> Body {
    let mut writer = Writer { registers, words: Vec::new(), points: Vec::new(), jumps: Vec::new() };
    let result_words = words(&function.results);
    writer.words.extend((0..result_words).rev().map(|word| 8 * word));
    let exit = writer.handler(handler::<Leave>());
    let entry = writer.words.len() as u32;

    let (choices, steps) = choose(forest, registers, lines);
    let mut placed = vec![0; choices.len()];
    let mut index = 0;
    while let Some(Some(choice)) = choices.get(index) {
        placed[index] = writer.handler(choice.handler);
        for step in &steps[choice.steps.clone()] {
            if let Step::Node(node) = step {
                writer.node(&forest[*node]);
            }
        }
        index += choice.count;
    }
    let mut code: Box<[u32]> = writer.words.into();
    for jump in writer.jumps {
        let target = placed[lines.starts[code[jump] as usize] as usize];
        let address = Address::of(code.as_ptr()).plus(4 * u64::from(target));
        code[jump..jump + 2].copy_from_slice(&halves(address.word() as u64));
    }
    Body {
        words: code,
        exit,
        entry,
        // Native code that takes a call over writes its results to the frame.
        frame_bytes: registers.outgoing_offset(registers.outgoing_words).max(8 * result_words),
        param_words: words(function.param_kinds()),
        slots: (0..function.registers.len()).map(|reg| registers.offset(Reg::new(reg))).collect(),
        points: writer.points.into(),
        roots: Default::default(),
    }
}

/// The best handler to start at some statement.
#[derive(Clone)]
struct Choice {
    handler: Handler,
    /// How many statements it does.
    count: usize,
    steps: Range<usize>,
    /// Of it and of all that follow.
    cost: u64,
}

/// The choice for each statement, and the steps that they refer to.
fn choose(
    forest: &Forest,
    registers: &Registers,
    lines: &Lines,
) -> (Vec<Option<Choice>>, Vec<Step>) {
    let statements = &lines.statements[..];
    let (at_hand, is_target) = follow_accumulators(forest, registers, lines);
    let (mut choices, mut steps) = (vec![None; statements.len()], Vec::new());
    let (mut searcher, mut end) = (Searcher::default(), statements.len());
    for index in (0..statements.len()).rev() {
        let (later, first_step) = (&choices[index + 1..], steps.len());
        let mut goal = Choosing {
            at_hand: &at_hand[index..],
            later,
            steps: &mut steps,
            first_step,
            best: None,
        };
        searcher.search(forest, &statements[index..end], &mut goal);
        assert!(
            goal.best.is_some(),
            "the catalogue has no row for {:?}",
            forest[statements[index]]
        );
        choices[index] = goal.best;
        if is_target[index] {
            end = index;
        }
    }
    (choices, steps)
}

struct Choosing<'a> {
    at_hand: &'a [AtHand],
    later: &'a [Option<Choice>],
    steps: &'a mut Vec<Step>,
    first_step: usize,
    best: Option<Choice>,
}

impl Goal for Choosing<'_> {
    fn at_hand(&self, index: usize, reg: Reg) -> bool {
        self.at_hand[index].contains(&Some(reg))
    }

    fn found(&mut self, count: usize, handler: Handler, steps: &[Step]) {
        let rest = self.later.get(count - 1).and_then(Option::as_ref).map_or(0, |next| next.cost);
        let saved = steps.iter().filter(|step| matches!(step, Step::Acc)).count() as u64;
        let cost = rest + HANDLER_COST - saved.min(HANDLER_COST / 2);
        if self.best.as_ref().is_none_or(|best| cost < best.cost) {
            self.steps.truncate(self.first_step);
            self.steps.extend(steps);
            self.best =
                Some(Choice { handler, count, steps: self.first_step..self.steps.len(), cost });
        }
    }
}

/// What the accumulators hold before each statement, and whether a jump leads there.
fn follow_accumulators(
    forest: &Forest,
    registers: &Registers,
    lines: &Lines,
) -> (Vec<AtHand>, Vec<bool>) {
    let targets = |node: &Node| {
        let targets = node.words.iter().filter_map(|word| match word {
            Word::Target(block) => Some(lines.starts[block.index()] as usize),
            _ => None,
        });
        targets.collect::<smallvec::SmallVec<[usize; 2]>>()
    };
    // What all jumps to each statement agree on. Nothing is assumed of a jump from further down.
    let mut arriving: Vec<Option<AtHand>> = vec![None; lines.statements.len()];
    for (index, &statement) in lines.statements.iter().enumerate() {
        for target in targets(&forest[statement]).into_iter().filter(|&target| target <= index) {
            arriving[target] = Some([None; 3]);
        }
    }
    let meet = |a: Option<AtHand>, b: AtHand| {
        a.map_or(b, |a| std::array::from_fn(|class| a[class].filter(|_| a[class] == b[class])))
    };

    let mut falling = Some([None; 3]);
    let mut before = Vec::with_capacity(arriving.len());
    for (index, &statement) in lines.statements.iter().enumerate() {
        let mut held =
            falling.map(|held| meet(arriving[index], held)).or(arriving[index]).unwrap_or_default();
        before.push(held);
        let node = &forest[statement];
        match node.tag {
            Tag::Call
            | Tag::Import
            | Tag::WarmCall
            | Tag::WarmLoop
            | Tag::Observe
            | Tag::Watch
            | Tag::Unpack => held = [None; 3],
            _ => {}
        }
        if let Role::Sets(reg) = node.role {
            let class = match registers.class(reg) {
                Tag::Int => 0,
                Tag::Float => 1,
                _ => 2,
            };
            held[class] = Some(reg);
        }
        for target in targets(node) {
            arriving[target] = Some(meet(arriving[target], held));
        }
        let ends = matches!(
            node.tag,
            Tag::Jump | Tag::Switch | Tag::Return | Tag::ReturnAll | Tag::Unreachable
        );
        falling = (!ends).then_some(held);
    }
    (before, arriving.iter().map(Option::is_some).collect())
}

struct Writer<'a> {
    registers: &'a Registers,
    words: Vec<u32>,
    points: Vec<Point>,
    /// The words that still hold the id of a block.
    jumps: Vec<usize>,
}

impl Writer<'_> {
    /// Gives the word at which it lies.
    fn handler(&mut self, handler: Handler) -> u32 {
        let start = self.words.len() as u32;
        Word::address(handler as *const ()).into_iter().for_each(|word| self.word(word));
        start
    }

    fn node(&mut self, node: &Node) {
        node.words.iter().for_each(|&word| self.word(word));
        self.points
            .extend(node.position.map(|position| Point { end: self.words.len() as u32, position }));
    }

    fn word(&mut self, word: Word) {
        let bits = match word {
            Word::Bits(bits) => bits,
            Word::Slot(reg, word) => self.registers.offset(reg) + 8 * u32::from(word),
            Word::Outgoing(word) => self.registers.outgoing_offset(word),
            Word::Target(block) => {
                self.jumps.push(self.words.len());
                self.words.push(block.0);
                0
            }
        };
        self.words.push(bits);
    }
}
