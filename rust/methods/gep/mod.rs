//! Gene expression programming (Ferreira, 2004): roulette selection, and then each operator.

mod operators;

pub use self::operators::MAX_FRAGMENT;
use crate::error::{Result, ensure};
use crate::network::Network;
use crate::network::space::{NetworkSpace, draw_value};
use crate::random::{Bernoulli, Draw, Rng};
use crate::search::{Generation, Member, Method, Space, State};

pub const MAX_POPULATION: usize = 1 << 20;
/// Summed over a population.
const MAX_SYMBOLS: usize = 1 << 27;

pub struct Settings {
    pub population: usize,
    /// A network that scores under half of this gets only the least share of the roulette wheel.
    pub best_possible: f64,
    pub mutation: f64,
    pub weight_mutation: f64,
    pub is_transposition: f64,
    pub ris_transposition: f64,
    pub weight_transposition: f64,
    pub gene_transposition: f64,
    pub gene_recombination: f64,
    pub intragenic_recombination: f64,
    pub one_point_recombination: f64,
    pub is_lengths: Vec<usize>,
    pub ris_lengths: Vec<usize>,
    pub weight_lengths: Vec<usize>,
}

pub struct Gep {
    space: NetworkSpace,
    settings: Settings,
    members: Vec<Member<Network>>,
    /// The generation before, whose memory the next one reuses.
    spare: Vec<Member<Network>>,
}

/// Refuses a population past the limits.
pub fn check_population(space: &NetworkSpace, population: usize) -> Result<()> {
    ensure!(population <= MAX_POPULATION, "a population has at most {MAX_POPULATION} networks");
    ensure!(
        population * space.layout.genes * space.layout.gene_length() <= MAX_SYMBOLS,
        "the population has over {MAX_SYMBOLS} symbols, the limit: use fewer or shorter genes"
    );
    Ok(())
}

impl Gep {
    pub fn new(space: NetworkSpace, settings: Settings) -> Result<Self> {
        let population = settings.population;
        ensure!(population >= 2, "population must be at least 2");
        check_population(&space, population)?;
        for lengths in [&settings.is_lengths, &settings.ris_lengths, &settings.weight_lengths] {
            let fit = lengths.iter().all(|length| (1..=MAX_FRAGMENT).contains(length));
            ensure!(fit && !lengths.is_empty(), "fragments have 1 to {MAX_FRAGMENT} symbols");
        }
        let members = vec![Member::vacant(space.blank()); population];
        Ok(Gep { space, settings, spare: members.clone(), members })
    }

    /// The last of the best takes the first place, so that an equal can replace the elite.
    /// Roulette fills the others.
    fn select(&mut self, rng: &mut Rng) {
        std::mem::swap(&mut self.members, &mut self.spare);
        let parents = &self.spare;
        let mut total = 0.0;
        let wheel = parents.iter().map(|parent| {
            let under_half = 2.0 * parent.score < self.settings.best_possible;
            total += std::hint::select_unpredictable(under_half, 1.0, parent.score);
            total
        });
        let wheel: Vec<f64> = wheel.collect();
        let best = parents
            .iter()
            .reduce(|best, other| if other.score >= best.score { other } else { best });
        self.members[0].inherit(best.unwrap_or(&parents[0]));
        for member in &mut self.members[1..] {
            let drawn = rng.unit() * total;
            member
                .inherit(&parents[wheel[..wheel.len() - 1].partition_point(|&upto| upto <= drawn)]);
            member.invalidate_if(true);
        }
    }

    fn mutate(&mut self, rng: &mut Rng) {
        let (symbols, values) =
            (Bernoulli::new(self.settings.mutation), Bernoulli::new(self.settings.weight_mutation));
        let (layout, members) = (self.space.layout, &mut self.members[1..]);
        let (gene, length) = (layout.gene_length(), layout.gene_length() * layout.genes);
        symbols.for_each_success(members.len() * length, rng, |at, rng| {
            members[at / length].candidate.symbols[at % length] =
                self.space.draw_symbol(at % gene, rng);
        });
        let count = layout.gene_values() * layout.genes;
        values.for_each_success(members.len() * count, rng, |at, rng| {
            members[at / count].candidate.values[at % count] = draw_value(rng);
        });
    }

    fn transpose_and_recombine(&mut self, rng: &mut Rng) {
        let (settings, members) = (&self.settings, &mut self.members);
        let mut order: Vec<usize> = (1..members.len()).collect();
        let mut transpose = |share, operator: &dyn Fn(&mut Network, &mut Rng)| {
            for &slot in pick(&mut order, share, rng) {
                operator(&mut members[slot].candidate, rng);
            }
        };
        transpose(settings.is_transposition, &|it, rng| it.transpose_is(&settings.is_lengths, rng));
        transpose(settings.ris_transposition, &|it, rng| {
            it.transpose_ris(&settings.ris_lengths, rng)
        });
        transpose(settings.weight_transposition, &|it, rng| {
            it.transpose_digits(&settings.weight_lengths, rng)
        });
        transpose(settings.gene_transposition, &Network::transpose_gene);
        let mut recombine = |share, operator: fn(&mut Network, &mut Network, &mut Rng)| {
            for &pair in pick(&mut order, share, rng).as_chunks::<2>().0 {
                let [first, second] = members.get_disjoint_mut(pair).expect("picks are distinct");
                operator(&mut first.candidate, &mut second.candidate, rng);
            }
        };
        recombine(settings.gene_recombination, Network::recombine_gene);
        recombine(settings.intragenic_recombination, Network::recombine_within_gene);
        recombine(settings.one_point_recombination, Network::recombine_at_one_point);
    }
}

/// A share of the population, rounded, from `order`, which holds every slot but the elite's.
fn pick<'a>(order: &'a mut [usize], share: f64, rng: &mut Rng) -> &'a [usize] {
    let count = order.len().min((share * (order.len() + 1) as f64 + 0.5) as usize);
    for place in 0..count {
        order.swap(place, rng.between(place, order.len() - 1));
    }
    &order[..count]
}

impl Method for Gep {
    type Candidate = Network;
    type State = Vec<Member<Network>>;

    fn space(&self) -> &dyn Space<Network> {
        &self.space
    }

    fn batch_size(&self, _generation: u64, _allowance: u64) -> u64 {
        self.members.len() as u64
    }

    fn ask(&mut self, generation: &Generation<Network>) {
        let rng = &mut generation.key.child(0).rng();
        if generation.number == 0 {
            for member in &mut self.members {
                self.space.randomize(&mut member.candidate, rng);
                member.invalidate_if(true);
            }
        } else {
            self.select(rng);
            self.mutate(rng);
            self.transpose_and_recombine(rng);
        }
        generation.workers.share(
            &mut self.members,
            generation.least_share(1)..=usize::MAX,
            |_, members| {
                generation.submit(members.iter_mut());
            },
        );
    }

    fn state(&mut self) -> &mut Self::State {
        &mut self.members
    }

    fn could_reach(&self, members: &Self::State) -> bool {
        members.len() == self.settings.population
    }
}

impl State<Network> for Vec<Member<Network>> {
    fn members(&mut self) -> impl Iterator<Item = &mut Member<Network>> {
        self.iter_mut()
    }
}
