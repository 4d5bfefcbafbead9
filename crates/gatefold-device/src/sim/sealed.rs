//! A sealed worker as two models, `gf_root` and `gatefold_logic`, joined as in `gatefold_worker`.
//!
//! Each is clocked only while it has work, so that the long RSA unwrap does not also simulate the
//! logic.

use gatefold_tools::BuildDir;
use zeroize::Zeroizing;

use super::fabric::Fabric;
use super::options::SimOptions;
use super::pin::Pin;
use super::streams::Streams;
use super::wires::Wires;
use crate::{Design, Error, Logic, Model, Port, RsaNumbers, SourceFile};

const KEYS: [&str; 6] = ["loaded", "task_key", "input_key", "output_key", "seed", "partition_key"];
/// How many more cycles a model is clocked after its last activity, so that its registers settle.
const SETTLE_CYCLES: u32 = 16;

pub struct Sealed {
    root: Root,
    logic: Option<Configured>,
    /// What has left the configuration port since the last reset.
    configuration: Zeroizing<Vec<u8>>,
}

struct Root {
    model: Model,
    forward: Wires,
    backward: Wires,
    /// The shell's reset, wipe and load, and its inputs for being busy and for a rejected load.
    at_shell: [Pin; 5],
    /// The root's wipe input, and its outputs for being busy, rejecting, being loaded and
    /// configuring.
    pins: [Pin; 5],
    config_data: Port,
    awake: u32,
}

struct Configured {
    logic: Logic,
    model: Model,
    streams: Streams,
    keys: Wires,
    /// Its outputs for being busy and for a rejection, and its input for being loaded.
    pins: [Pin; 3],
    /// The logic's `rejected_o` one cycle ago and two cycles ago.
    was_rejected: [bool; 2],
    awake: u32,
}

impl Root {
    fn wire(shell: &Model, root: &Model) -> Result<(Wires, Wires, [Pin; 5]), Error> {
        let names =
            ["rst_i", "load_valid_i", "load_ready_o", "load_data_i", "load_last_i", "loaded_o"];
        let (forward, backward) = Wires::between(shell, root, names);
        let names = ["rst_i", "wipe_i", "load_valid_i", "busy_o", "load_rejected_o"];
        Ok((forward, backward, Pin::all(shell, "worker_", names)?))
    }
}

impl Sealed {
    /// Gives the root the identity through its port.
    pub fn new(
        shell: &Model,
        sources: &[SourceFile],
        identity: &RsaNumbers,
    ) -> Result<Sealed, Error> {
        let mut model = Model::new(&Design { sources, top: "gf_root", parameters: &[] }, None)?;
        let [valid, data, last] = Pin::all(&model, "identity_", ["valid_i", "data_i", "last_i"])?;
        let words = identity.key_store_words();
        valid.set(&mut model, true);
        for (index, &word) in words.iter().enumerate() {
            data.set(&mut model, word);
            last.set(&mut model, index + 1 == words.len());
            model.settle();
            model.tick()?;
        }
        valid.set(&mut model, false);
        model.set(model.port("config_ready_i")?, 1);

        let (forward, backward, at_shell) = Root::wire(shell, &model)?;
        let pins =
            Pin::all(&model, "", ["wipe_i", "busy_o", "rejected_o", "loaded_o", "config_valid_o"])?;
        let config_data = model.port("config_data_o")?;
        let root =
            Root { model, forward, backward, at_shell, pins, config_data, awake: SETTLE_CYCLES };
        Ok(Sealed { root, logic: None, configuration: Zeroizing::default() })
    }

    pub fn take_configuration(&mut self) -> Zeroizing<Vec<u8>> {
        std::mem::take(&mut self.configuration)
    }

    /// Joins the root and this logic to a new shell.
    pub fn configure(
        &mut self,
        shell: &Model,
        logic: Logic,
        build_dir: &BuildDir,
        options: &SimOptions,
    ) -> Result<(), Error> {
        let root = &mut self.root;
        (root.forward, root.backward, root.at_shell) = Root::wire(shell, &root.model)?;
        root.awake = SETTLE_CYCLES;
        // Each round of a job loads its design again, and a build takes seconds, so an unchanged
        // model is reused.
        let model = match self.logic.take() {
            Some(old) if old.logic == logic => old.model,
            _ => {
                let design =
                    Design { sources: &logic.sources, top: "gatefold_logic", parameters: &[] };
                Model::build(&design, None, build_dir)?
            }
        };
        let others = ["rst_i", "left_o", "waiting_o", "rejected_o", "cause_o"];
        let key = |name: &&str| {
            Ok((root.model.port(&format!("{name}_o"))?, model.port(&format!("{name}_i"))?))
        };
        self.logic = Some(Configured {
            streams: Streams::new(shell, &model, &others, options)?,
            keys: Wires(KEYS.iter().map(key).collect::<Result<_, Error>>()?),
            pins: Pin::all(&model, "", ["busy_o", "rejected_o", "loaded_i"])?,
            logic,
            model,
            was_rejected: [false; 2],
            awake: SETTLE_CYCLES,
        });
        Ok(())
    }
}

impl Fabric for Sealed {
    fn cycle(&mut self, shell: &mut Model) -> Result<(), Error> {
        let Root { model: root, forward, backward, at_shell, pins, config_data, awake } =
            &mut self.root;
        let [reset, shell_wipe, load, busy, load_rejected] = *at_shell;
        let [wipe, root_busy, root_rejected, loaded, config_valid] = *pins;
        let (resets, mut wipes) = (reset.is_high(shell), shell_wipe.is_high(shell));
        let mut logic_busy = false;

        if let Some(Configured {
            model,
            streams,
            keys,
            pins,
            was_rejected,
            awake: logic_awake,
            ..
        }) = &mut self.logic
        {
            let [is_busy, rejected, was_loaded] = *pins;
            logic_busy = is_busy.is_high(model);
            let changed = was_loaded.get(model) != loaded.get(root);
            if stays_awake(logic_awake, resets || changed || logic_busy || streams.has_input(shell))
            {
                if changed || *awake > 0 {
                    keys.propagate(root, model);
                }
                wipes |= *was_rejected == [true, false];
                *was_rejected = [rejected.is_high(model), was_rejected[0]];
                streams.cycle(shell, model, resets)?;
            }
        }

        busy.set(shell, logic_busy || root_busy.is_high(root));
        if stays_awake(awake, resets || wipes || load.is_high(shell) || root_busy.is_high(root)) {
            forward.propagate(shell, root);
            wipe.set(root, wipes);
            root.settle();
            backward.propagate(root, shell);
            load_rejected.set(shell, root_rejected.is_high(root));
            if resets {
                self.configuration = Zeroizing::default();
            } else if config_valid.is_high(root) {
                append(&mut self.configuration, root.bytes(*config_data));
            }
            root.tick()?;
        }
        Ok(())
    }
}

fn stays_awake(cycles: &mut u32, is_active: bool) -> bool {
    *cycles = if is_active { SETTLE_CYCLES } else { cycles.saturating_sub(1) };
    *cycles > 0
}

/// Appends to a secret. Unlike a vector's own growth, this wipes the old allocation.
fn append(secret: &mut Zeroizing<Vec<u8>>, bytes: &[u8]) {
    if secret.len() + bytes.len() > secret.capacity() {
        let mut larger = Zeroizing::new(Vec::with_capacity(2 * secret.len() + bytes.len()));
        larger.extend_from_slice(secret);
        *secret = larger;
    }
    secret.extend_from_slice(bytes);
}
