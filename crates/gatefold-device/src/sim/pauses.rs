//! Random pauses on the simulated channels.

use super::options::SimOptions;

/// Decides when a channel pauses. It does so in one cycle of twenty, or with jitter in bursts of
/// varying density, so that queues both fill up and run empty.
pub struct RandomPauses {
    random: fastrand::Rng,
    jitter: bool,
    chance_in_1280: u16,
}

impl RandomPauses {
    pub fn new(options: &SimOptions, channel: u64) -> RandomPauses {
        let seed = options.jitter_seed.unwrap_or(0).wrapping_mul(1000).wrapping_add(channel);
        let jitter = options.jitter_seed.is_some();
        RandomPauses {
            random: fastrand::Rng::with_seed(seed),
            jitter,
            chance_in_1280: if jitter { 640 } else { 64 },
        }
    }

    pub fn now(&mut self) -> bool {
        if self.jitter && self.random.u8(..) == 0 {
            self.chance_in_1280 = [0, 0, 320, 640, 1200][self.random.usize(..5)];
        }
        self.random.u16(..1280) < self.chance_in_1280
    }
}
