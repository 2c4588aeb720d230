//! The description length: how many nats it takes to write down a machine, and the labels with
//! its help.
//!
//! Each state has a *slot* for its class, or one for its answer to each input. A slot's labels are
//! coded with frequencies that are learned as they come, so noise of any rate has a fair price.

/// Counts up to this are looked up.
const TABULATED: usize = 1 << 13;

pub struct DescriptionLength {
    labels: usize,
    inputs: usize,
    /// The cost of the first n labels in a slot, and what each label that comes n times saves.
    table: Vec<(f64, f64)>,
    /// What a state costs, as a multiple of the logarithm of its number.
    state_price: f64,
}

impl DescriptionLength {
    /// A state's links cost one logarithm each, and the link that first leads to it one more. That
    /// is about the most that a state can gain by fitting noise.
    pub fn new(labels: usize, inputs: usize, states_cost: bool) -> Self {
        let state_price = if states_cost { inputs as f64 + 1.0 } else { 0.0 };
        let mut code = DescriptionLength { labels, inputs, table: Vec::new(), state_price };
        code.table = (0..TABULATED as u32).map(|count| code.terms(count)).collect();
        code
    }

    /// Of a Dirichlet prior that has the weight of one label in all.
    #[inline]
    fn terms(&self, count: u32) -> (f64, f64) {
        self.table.get(count as usize).copied().unwrap_or_else(|| {
            let (count, prior) = (f64::from(count), 1.0 / self.labels as f64);
            (libm::lgamma(count + 1.0), libm::lgamma(count + prior) - libm::lgamma(prior))
        })
    }

    /// `slot` counts each label.
    #[inline]
    pub fn labels_cost(&self, slot: &[u32]) -> f64 {
        self.terms(slot.iter().sum()).0 - slot.iter().map(|&count| self.terms(count).1).sum::<f64>()
    }

    pub fn states_cost(&self, states: usize) -> f64 {
        self.state_price * libm::lgamma(states as f64 + 1.0)
    }

    /// A machine that gets every label right has no noise to fit, and a plain code for it will do:
    /// the shape of a spanning tree, the other links, and one label for each slot in use.
    pub fn exact_cost(&self, states: usize, slots: usize) -> f64 {
        let (states, other_links) = (states as f64, (states * (self.inputs - 1) + 1) as f64);
        let shape = states * (1.0 + libm::log(self.inputs as f64));
        shape + other_links * libm::log(states) + slots as f64 * libm::log(self.labels as f64)
    }

    /// The logarithm of the chance of a label that came `count` times in `total`. It is held back
    /// from certainty, as the slot's labels would adapt to a change.
    #[inline]
    pub fn weight(&self, count: u32, total: u32) -> f32 {
        const DOUBT: f32 = 4.0;
        libm::logf((count as f32 + DOUBT / self.labels as f32) / (total as f32 + DOUBT))
    }
}
