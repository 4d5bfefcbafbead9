//! One AXI3 slave port of the memory. It answers with random delays, and checks that the master
//! follows the protocol.

use std::collections::VecDeque;

use super::dram::DeviceMemory;
use super::options::SimOptions;
use super::pauses::RandomPauses;
use super::pin::{Pin, StabilityCheck, require_protocol};
use super::traffic::{Burst, OKAY, Request, Traffic, WORD_BYTES};
use crate::{Error, Model};

/// How many unanswered bursts a port accepts in each direction.
const OUTSTANDING: usize = 8;
/// For how many cycles a master may keep the port waiting for a word of a burst that it announced.
const MAX_GAP: u32 = 16;

/// An address channel, and the bursts that it has accepted.
struct Queue {
    request: [Pin; 4],
    valid: Pin,
    ready: Pin,
    stability: StabilityCheck<Request>,
    bursts: VecDeque<Burst>,
}

impl Queue {
    fn new(find: Find<'_>, channel: &'static str) -> Result<Queue, Error> {
        let pin = |name: &str| find(&(channel.to_lowercase() + name));
        Ok(Queue {
            request: [pin("addr")?, pin("len")?, pin("size")?, pin("burst")?],
            valid: pin("valid")?,
            ready: pin("ready")?,
            stability: StabilityCheck::new(channel),
            bursts: VecDeque::new(),
        })
    }

    fn request(
        &mut self,
        model: &mut Model,
        pauses: &mut RandomPauses,
    ) -> Result<Option<Request>, Error> {
        let offer = self.valid.is_high(model).then(|| self.request.map(|pin| pin.get(model)));
        let ready = offer.is_some() && self.bursts.len() < OUTSTANDING && !pauses.now();
        self.ready.set(model, ready);
        self.stability.observe(offer, ready)
    }
}

type Find<'a> = &'a dyn Fn(&str) -> Result<Pin, Error>;

pub struct MemoryPort {
    reads: Queue,
    writes: Queue,
    /// VALID, READY, DATA, LAST and RESP.
    r: [Pin; 5],
    /// VALID, READY, DATA, LAST and STRB.
    w: [Pin; 5],
    /// VALID, READY and RESP.
    b: [Pin; 3],
    write_stability: StabilityCheck<[u64; 3]>,
    gap: u32,
    /// Whether the previous cycle was idle, and so left every input low.
    quiet: bool,
    read_pauses: RandomPauses,
    write_pauses: RandomPauses,
}

impl MemoryPort {
    pub fn new(find: Find<'_>, index: usize, options: &SimOptions) -> Result<MemoryPort, Error> {
        Ok(MemoryPort {
            reads: Queue::new(find, "AR")?,
            writes: Queue::new(find, "AW")?,
            r: [find("rvalid")?, find("rready")?, find("rdata")?, find("rlast")?, find("rresp")?],
            w: [find("wvalid")?, find("wready")?, find("wdata")?, find("wlast")?, find("wstrb")?],
            b: [find("bvalid")?, find("bready")?, find("bresp")?],
            write_stability: StabilityCheck::new("W"),
            gap: 0,
            quiet: false,
            read_pauses: RandomPauses::new(options, 2 * index as u64),
            write_pauses: RandomPauses::new(options, 2 * index as u64 + 1),
        })
    }

    /// Reads the master's outputs, which must be registers, and sets its inputs for this cycle.
    pub fn cycle(
        &mut self,
        model: &mut Model,
        dram: &mut impl DeviceMemory,
        traffic: &mut Traffic,
    ) -> Result<(), Error> {
        let was_quiet = self.quiet;
        self.quiet = self.reads.bursts.is_empty()
            && self.writes.bursts.is_empty()
            && ![self.reads.valid, self.writes.valid, self.w[0]]
                .iter()
                .any(|pin| pin.is_high(model));
        if self.quiet && was_quiet {
            return Ok(());
        }
        self.take_word(model, traffic)?;
        self.answer_write(model, dram, traffic)?;
        self.answer_read(model, dram, traffic)?;
        if let Some(request) = self.reads.request(model, &mut self.read_pauses)? {
            self.reads.bursts.push_back(traffic.accept(request, false, dram)?);
        }
        if let Some(request) = self.writes.request(model, &mut self.write_pauses)? {
            self.writes.bursts.push_back(traffic.accept(request, true, dram)?);
        }
        Ok(())
    }

    fn answer_read(
        &mut self,
        model: &mut Model,
        dram: &mut impl DeviceMemory,
        traffic: &mut Traffic,
    ) -> Result<(), Error> {
        let [valid, ready, data, last, response] = self.r;
        let due = self.reads.bursts.front_mut().filter(|burst| burst.due <= traffic.cycle);
        let due = due.filter(|_| !self.read_pauses.now() && traffic.take_word());
        valid.set(model, due.is_some());
        let Some(burst) = due else { return Ok(()) };
        require_protocol(ready.is_high(model), "RREADY is low, which blocks the bus")?;
        let address = burst.address.wrapping_add((burst.moved * WORD_BYTES) as u32);
        let word = dram.device_view(address, WORD_BYTES).filter(|_| burst.response == OKAY);
        // A failed read returns letters, so a worker that used them would miscount.
        let word = word.and_then(|word| word.first_chunk().copied()).unwrap_or(*b" bad bad");
        burst.moved += 1;
        data.set(model, u64::from_le_bytes(word));
        response.set(model, burst.response);
        last.set(model, burst.moved == burst.words);
        self.reads.bursts.pop_front_if(|burst| burst.moved == burst.words);
        Ok(())
    }

    fn take_word(&mut self, model: &mut Model, traffic: &mut Traffic) -> Result<(), Error> {
        let [valid, ready, data, last, strobes] = self.w;
        let offer = valid.is_high(model).then(|| [data, last, strobes].map(|pin| pin.get(model)));
        let open = self.writes.bursts.iter_mut().find(|burst| burst.moved < burst.words);
        self.gap = if open.is_some() && offer.is_none() { self.gap + 1 } else { 0 };
        require_protocol(
            self.gap <= MAX_GAP,
            "a write was announced without its data, which blocks the bus",
        )?;
        let takes =
            offer.is_some() && open.is_some() && !self.write_pauses.now() && traffic.take_word();
        ready.set(model, takes);
        if let (Some([data, last, strobes]), Some(burst)) =
            (self.write_stability.observe(offer, takes)?, open)
        {
            burst.data[burst.moved] = data.to_le_bytes();
            burst.moved += 1;
            require_protocol(strobes == 0xff, "a word is written in part")?;
            require_protocol(
                (last != 0) == (burst.moved == burst.words),
                "WLAST is not where AWLEN says",
            )?;
            if last != 0 {
                burst.due = traffic.cycle + burst.latency;
            }
        }
        Ok(())
    }

    fn answer_write(
        &mut self,
        model: &mut Model,
        dram: &mut impl DeviceMemory,
        traffic: &Traffic,
    ) -> Result<(), Error> {
        let [valid, ready, response] = self.b;
        let due = self.writes.bursts.pop_front_if(|burst| burst.due <= traffic.cycle);
        valid.set(model, due.is_some());
        let Some(burst) = due else { return Ok(()) };
        response.set(model, burst.response);
        let data = burst.data[..burst.words].as_flattened();
        if let Some(place) =
            dram.device_view(burst.address, data.len()).filter(|_| burst.response == OKAY)
        {
            place.copy_from_slice(data);
        }
        require_protocol(ready.is_high(model), "BREADY is low, which blocks the bus")
    }
}
