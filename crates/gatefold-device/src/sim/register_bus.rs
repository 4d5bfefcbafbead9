//! The CPU's AXI4-Lite master. It varies the order of its channels, and checks the slave.

use super::options::SimOptions;
use super::pin::{Pin, StabilityCheck, require_protocol};
use crate::{Error, Model};

/// The longest that an access may take. On a Zynq, an access that is never answered hangs the CPU.
const MAX_CYCLES: u32 = 200;

/// A channel from the master.
struct Request {
    valid: Pin,
    ready: Pin,
    payload: Pin,
    pending: Option<u32>,
    offered: bool,
}

impl Request {
    fn cycle(&mut self, model: &mut Model, may_begin: bool) {
        self.offered = self.pending.is_some() && (self.offered || may_begin);
        self.valid.set(model, self.offered);
        self.payload.set(model, self.pending.filter(|_| self.offered).unwrap_or(u32::MAX));
        if self.offered && self.ready.is_high(model) {
            (self.pending, self.offered) = (None, false);
        }
    }
}

/// A channel to the master.
struct Response {
    valid: Pin,
    ready: Pin,
    code: Pin,
    data: Option<Pin>,
    stability: StabilityCheck<[u64; 2]>,
    awaited: bool,
}

impl Response {
    fn cycle(
        &mut self,
        model: &mut Model,
        is_due: bool,
        ready: bool,
    ) -> Result<Option<u32>, Error> {
        let contents = || [self.code.get(model), self.data.map_or(0, |pin| pin.get(model))];
        let offer = self.valid.is_high(model).then(contents);
        require_protocol(
            offer.is_none() || self.awaited && is_due,
            "a register answered before it was asked",
        )?;
        self.ready.set(model, ready);
        let Some([code, data]) = self.stability.observe(offer, ready)? else { return Ok(None) };
        self.awaited = false;
        require_protocol(code == 0, "a register answered with an error").map(|()| Some(data as u32))
    }
}

pub struct RegisterBus {
    write_address: Request,
    write_data: Request,
    read_address: Request,
    written: Response,
    read: Response,
    strobes: Pin,
    answer: Option<u32>,
    cycles: u32,
    random: fastrand::Rng,
}

impl RegisterBus {
    pub fn new(model: &Model, options: &SimOptions) -> Result<RegisterBus, Error> {
        let pin = |channel: &str, name: &str| Pin::find(model, &format!("s_axi_{channel}{name}"));
        let request = |channel, payload| -> Result<_, Error> {
            let (valid, ready) = (pin(channel, "valid")?, pin(channel, "ready")?);
            Ok(Request {
                valid,
                ready,
                payload: pin(channel, payload)?,
                pending: None,
                offered: false,
            })
        };
        let response = |channel, name| -> Result<_, Error> {
            Ok(Response {
                valid: pin(channel, "valid")?,
                ready: pin(channel, "ready")?,
                code: pin(channel, "resp")?,
                data: pin(channel, "data").ok(),
                stability: StabilityCheck::new(name),
                awaited: false,
            })
        };
        Ok(RegisterBus {
            write_address: request("aw", "addr")?,
            write_data: request("w", "data")?,
            read_address: request("ar", "addr")?,
            written: response("b", "AXI4-Lite's B")?,
            read: response("r", "AXI4-Lite's R")?,
            strobes: pin("w", "strb")?,
            answer: None,
            cycles: 0,
            random: fastrand::Rng::with_seed(options.jitter_seed.unwrap_or(0)),
        })
    }

    /// Starts a write of `value`, or a read if that is `None`.
    pub fn begin(&mut self, offset: u32, value: Option<u32>) {
        self.write_data.pending = value;
        self.write_address.pending = value.map(|_| offset);
        self.read_address.pending = value.is_none().then_some(offset);
        (self.written.awaited, self.read.awaited, self.cycles) =
            (value.is_some(), value.is_none(), 0);
    }

    /// What was read, or 0 for a write, once the access has ended.
    pub fn answer(&mut self) -> Option<u32> {
        self.answer.take()
    }

    /// Reads the slave's outputs, which must be registers, and sets its inputs for this cycle.
    pub fn cycle(&mut self, model: &mut Model) -> Result<(), Error> {
        if !self.written.awaited && !self.read.awaited {
            let answers = self.written.valid.is_high(model) || self.read.valid.is_high(model);
            return require_protocol(!answers, "a register answered before it was asked");
        }
        self.cycles += 1;
        require_protocol(self.cycles <= MAX_CYCLES, "a register did not answer")?;
        let mut mostly = || self.random.u8(..4) != 0;
        let is_sent = self.write_address.pending.or(self.write_data.pending).is_none();
        let written = self.written.cycle(model, is_sent, mostly())?;
        self.answer =
            written.or(self.read.cycle(model, self.read_address.pending.is_none(), mostly())?);
        self.strobes.set(model, 0xf_u8);
        for request in [&mut self.write_address, &mut self.write_data, &mut self.read_address] {
            request.cycle(model, mostly());
        }
        Ok(())
    }
}
