//! Chooses for each block the method that has lately been the fastest.
//!
//! Which that is depends on the text as much as on the patterns: a SIMD filter that is five times
//! faster than an automaton on prose is fifteen times slower on DNA. So the methods are timed. They
//! all find the same matches, so the choice never changes a result.

/// A slower method is tried again after it would have lost this share of the time since its last turn.
const TRIAL_SHARE: f32 = 1.0 / 128.0;

/// What is known of one method, in seconds for each byte.
#[derive(Clone, Copy, Default)]
struct Standing {
    /// Its latest time.
    measured: Option<f32>,
    /// The same, less what it has been forgiven while it waited.
    handicap: f32,
}

pub(super) struct Race(Vec<Standing>);

impl Race {
    pub(super) fn new(methods: usize) -> Race {
        Race(vec![Standing::default(); methods])
    }

    /// The number of the method whose turn it is.
    pub(super) fn next(&self) -> usize {
        let by_handicap =
            |a: &usize, b: &usize| self.0[*a].handicap.total_cmp(&self.0[*b].handicap);
        (0..self.0.len()).min_by(by_handicap).unwrap_or(0)
    }

    /// Records the time that a method took for each byte.
    pub(super) fn record(&mut self, method: usize, time: f32) {
        // The thread may have been interrupted, so one slow turn counts for little.
        let time = self.0[method].measured.map_or(time, |last| time.min(2.0 * last));
        self.0.iter_mut().for_each(|standing| standing.handicap -= TRIAL_SHARE * time);
        // A time of zero, from a coarse clock, could never double.
        self.0[method] = Standing { measured: Some(time).filter(|&it| it > 0.0), handicap: time };
    }
}

#[test]
fn the_race_follows_the_fastest_method_as_the_text_changes() {
    let mut race = Race::new(3);
    for times in [[1.0, 4.0, 13.0], [70.0, 4.0, 13.0], [1.0, 4.0, 13.0], [9.0, 9.0, 2.0]] {
        let mut total = 0.0;
        for turn in 0..20_000 {
            let method = race.next();
            let interruption = if turn % 1000 == 999 { 5000.0 } else { 0.0 };
            race.record(method, times[method] + interruption);
            total += times[method];
        }
        let least = 20_000.0 * times.into_iter().fold(f32::MAX, f32::min);
        assert!(total < 1.2 * least, "{times:?}: {total}");
    }
}
