//! Instructions as trees of the parts that [`shape`](crate::interp::shape) names.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;
use symbel_bytecode::{BlockId, Kind, Reg};

use crate::interp::code::Position;
use crate::interp::shape::Tag;

/// A node of a [`Forest`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(u32);

/// One part, with its children and its own operands.
#[derive(Clone, Debug)]
pub struct Node {
    pub tag: Tag,
    pub children: SmallVec<[NodeId; 4]>,
    pub words: SmallVec<[Word; 3]>,
    /// Its instruction, if it can stop or call.
    pub position: Option<Position>,
    pub role: Role,
}

/// What the translator must know of a node beyond its shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing.
    Plain,
    /// It reads a register, which the instruction at this index of the block has set.
    SetBy(u32),
    /// It is a constant of this class.
    Constant(Tag),
    /// It leaves this register in the accumulator of its class.
    Sets(Reg),
}

/// One operand word, some of which are known only at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Bits(u32),
    /// The offset in the frame of this word of a register.
    Slot(Reg, u8),
    /// The offset in the frame of this word of a call's arguments.
    Outgoing(u32),
    /// The address of a block, which takes two words.
    Target(BlockId),
}

impl Word {
    /// What a part that can stop has in place of operands.
    pub const PAD: Word = Word::Bits(0);

    /// An operand of 64 bits.
    pub fn wide(bits: u64) -> [Word; 2] {
        halves(bits).map(Word::Bits)
    }

    /// An operand that points into the program.
    pub fn address<T>(pointer: *const T) -> [Word; 2] {
        Word::wide(pointer.expose_provenance() as u64)
    }
}

/// The two words that are read as `bits`.
pub fn halves(bits: u64) -> [u32; 2] {
    bytemuck::cast(bits)
}

impl Node {
    /// The registers that its own operands name.
    pub fn registers(&self) -> impl Iterator<Item = Reg> {
        self.words
            .iter()
            .filter_map(|word| if let Word::Slot(reg, _) = word { Some(*reg) } else { None })
    }
}

/// The trees of one function.
#[derive(Default)]
pub struct Forest {
    nodes: Vec<Node>,
    /// The nodes that are only a tag, such as a class or a count, which trees share.
    markers: SmallVec<[(Tag, NodeId); 16]>,
}

impl Forest {
    pub fn add(&mut self, tag: Tag, children: &[NodeId], words: &[Word]) -> NodeId {
        let (children, words) = (SmallVec::from_slice(children), SmallVec::from_slice(words));
        self.insert(Node { tag, children, words, position: None, role: Role::Plain })
    }

    pub fn insert(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// The node that is only `tag`.
    pub fn marker(&mut self, tag: Tag) -> NodeId {
        if let Some(&(_, node)) = self.markers.iter().find(|marker| marker.0 == tag) {
            return node;
        }
        let node = self.add(tag, &[], &[]);
        self.markers.push((tag, node));
        node
    }

    /// A count, which is part of the handler if `fixed`.
    pub fn count(&mut self, count: usize, fixed: bool) -> NodeId {
        match [Tag::N0, Tag::N1, Tag::N2, Tag::N3, Tag::N4].get(count) {
            Some(&tag) if fixed => self.marker(tag),
            _ => self.add(Tag::Many, &[], &[Word::Bits(count as u32)]),
        }
    }

    /// The leaf that reads `reg`.
    pub fn slot(&mut self, reg: Reg) -> NodeId {
        self.add(Tag::Slot, &[], &[Word::Slot(reg, 0)])
    }

    /// The leaf with these words.
    pub fn constant(&mut self, class: Tag, words: &[Word]) -> NodeId {
        let node = self.add(Tag::Imm, &[], words);
        self[node].role = Role::Constant(class);
        node
    }

    /// The statement that sets `reg`, which is of `class`.
    pub fn set(&mut self, reg: Reg, class: Tag, value: NodeId) -> NodeId {
        let class = self.marker(class);
        let node = self.add(Tag::Set, &[class, value], &[Word::Slot(reg, 0)]);
        self[node].role = Role::Sets(reg);
        node
    }

    /// Shows `visit` each node of a tree. Trees are no larger than a handler, so this may recurse.
    pub fn walk(&self, root: NodeId, visit: &mut impl FnMut(&Node)) {
        self[root].children.iter().for_each(|&child| self.walk(child, visit));
        visit(&self[root]);
    }
}

impl Index<NodeId> for Forest {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl IndexMut<NodeId> for Forest {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}

/// The class of the values of `kind`.
pub fn class_of(kind: Kind) -> Tag {
    match kind {
        Kind::Int | Kind::Ref(_) | Kind::Nullable(_) => Tag::Int,
        Kind::Float => Tag::Float,
        Kind::Vec2 => Tag::Pair,
        Kind::Vec3 | Kind::Vec4 => Tag::Quad,
    }
}
