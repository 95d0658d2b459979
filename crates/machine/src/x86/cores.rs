//! The cores that the search schedules for.

/// Execution ports, one bit each. The lowest free one is taken, so the least sought after come first.
pub type Ports = u16;

/// The four arithmetic ports.
pub const ALUS: Ports = 0b1111;

/// The ports that can run an operation, and its latency.
pub type Unit = (Ports, u32);

/// How the high word of a product comes out, a cycle after the low word.
#[derive(Clone, Copy, Debug)]
pub enum HighWord {
    /// As an operation of its own.
    Port(Ports),
    /// On the result bus of `port`, which must be free for the product to start. It also wastes quarters of other turns.
    Bus { port: Ports, waste: u32 },
}

/// How an operation gets its port as it enters. The choice is blind to when its operands will be ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// It takes the first port that is free when it is ready.
    None,
    /// That whose queue was shortest a cycle ago.
    ShortestQueue,
    /// That which has lately been given the fewest.
    EvenShares,
}

#[derive(Clone, Debug)]
pub struct Core {
    /// How many operations enter the core in a cycle.
    pub width: u32,
    /// How many can wait for an arithmetic port.
    pub window: u32,
    /// How many instructions can be under way.
    pub depth: usize,
    /// The least time from entering to starting.
    pub delay: u32,
    /// The operations that a call takes beside its pushes and pops, those of the caller's loop included.
    pub call: u32,
    pub simple: Unit,
    /// Additions with carry.
    pub carry: Unit,
    /// `adcx` and `adox`.
    pub through: Unit,
    /// Conditional moves, and copies of a flag.
    pub conditional: Unit,
    pub shift: Unit,
    pub multiply: Unit,
    pub high_word: HighWord,
    pub binding: Binding,
    pub load: Unit,
    pub store: Ports,
    /// The time from a store to a memory operand, to a plain load from the frame, and to one through a pointer.
    pub forwarding: [u32; 3],
}

/// The bits are ports 5, 1, 0 and 6, then two for loads and two for stores.
pub const ICE_LAKE: Core = Core {
    width: 5,
    window: 80,
    depth: 300,
    delay: 5,
    call: 9,
    simple: (ALUS, 1),
    carry: (0b1100, 1),
    through: (0b1100, 1),
    conditional: (0b1100, 1),
    shift: (0b1100, 1),
    multiply: (0b0010, 3),
    high_word: HighWord::Port(0b0001),
    binding: Binding::ShortestQueue,
    load: (0b11_0000, 5),
    store: 0b1100_0000,
    forwarding: [5, 2, 2],
};

/// The bits are the four ALUs, then three ports for loads, two of which can store.
///
/// The sizes are those that fit measured times best, and not the documented ones.
pub const ZEN_3: Core = Core {
    width: 6,
    window: 24,
    depth: 160,
    delay: 2,
    call: 24,
    simple: (ALUS, 1),
    carry: (0b1110, 1),
    through: (0b0110, 1),
    conditional: (0b0011, 1),
    shift: (0b1100, 1),
    multiply: (0b1000, 3),
    high_word: HighWord::Bus { port: 0b0001, waste: 6 },
    binding: Binding::EvenShares,
    load: (0b111_0000, 4),
    store: 0b110_0000,
    forwarding: [10, 3, 1],
};

/// Another reading of the same core. Binding is chaotic, and a search against it alone finds gains that are not there.
pub const ZEN_3_UNBOUND: Core = Core {
    width: 5,
    window: 32,
    through: (0b0111, 1),
    high_word: HighWord::Bus { port: 0, waste: 12 },
    binding: Binding::None,
    ..ZEN_3
};
