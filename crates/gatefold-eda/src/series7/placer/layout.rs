//! Which piece is where. A layout is always sound.

use std::ops::Range;

use super::pieces::{Piece, Shape};
use super::sites::{Kind, Sites};
use crate::Error;
use crate::series7::geometry::Point;
use crate::series7::netlist::QUARTERS;

/// A slice has a slot for a table in each quarter, and then one for a register in each.
pub(super) const SLOTS: usize = 2 * QUARTERS.len();

/// A site's index, and a slot in it. A whole piece is in the first slot.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Spot {
    pub site: usize,
    pub slot: usize,
}

/// What the rules of a site need to know of a piece in it.
#[derive(Clone, Copy)]
struct Tenant {
    piece: u32,
    control: u32,
    inputs: u8,
    is_whole: bool,
}

pub(super) struct Layout<'a> {
    pub sites: &'a Sites,
    pub pieces: &'a [Piece<'a>],
    pub spots: Vec<Spot>,
    tenants: Vec<[Option<Tenant>; SLOTS]>,
}

impl Shape {
    pub fn slots(self) -> Range<usize> {
        match self {
            Shape::Table => 0..QUARTERS.len(),
            Shape::Register => QUARTERS.len()..SLOTS,
            Shape::Whole(_) => 0..1,
        }
    }
}

impl<'a> Layout<'a> {
    /// Puts each piece as near as there is room to the point that it is wanted at.
    pub fn near(
        sites: &'a Sites,
        pieces: &'a [Piece<'a>],
        wanted: &[Point],
    ) -> Result<Layout<'a>, Error> {
        let (spots, tenants) =
            (vec![Spot::default(); pieces.len()], vec![[None; SLOTS]; sites.all.len()]);
        let mut layout = Layout { sites, pieces, spots, tenants };
        let (mut chains, mut first) = (Vec::new(), 0);
        for chain in pieces.split_inclusive(|piece| !piece.leads_on) {
            chains.push(first..first + chain.len());
            first += chain.len();
        }
        // Those with the least choice go first.
        chains.sort_by_key(|chain| {
            let Piece { shape, control, .. } = pieces[chain.start];
            let is_whole = matches!(shape, Shape::Whole(_));
            (
                shape.kind() == Kind::Slice,
                !is_whole,
                usize::MAX - chain.len(),
                control == 0,
                control,
            )
        });
        for chain in chains {
            let spot = layout.free_spot(chain.clone(), wanted[chain.start + chain.len() / 2]);
            let Spot { site, slot } = spot.ok_or_else(|| {
                let advice =
                    "give fewer `--lanes`, `--banks` or AES units, or build it with Vivado";
                Error::Unsound(format!("the design does not fit the chip's slices: {advice}"))
            })?;
            for (piece, site) in chain.zip(site..) {
                let Piece { shape, control, inputs, .. } = pieces[piece];
                let is_whole = matches!(shape, Shape::Whole(_));
                let tenant = Tenant { piece: piece as u32, control, inputs, is_whole };
                layout.put(Spot { site, slot }, Some(tenant));
            }
        }
        Ok(layout)
    }

    /// The nearest spot for the first piece of a chain whose middle is wanted at a point.
    fn free_spot(&self, chain: Range<usize>, wanted: Point) -> Option<Spot> {
        let (Piece { shape, control, .. }, height) = (&self.pieces[chain.start], chain.len());
        self.sites.around(wanted).find_map(|middle| {
            let site = middle.checked_sub(height / 2)?;
            let mut spots = shape.slots().map(|slot| Spot { site, slot });
            match shape {
                _ if !self.sites.is_column(site, height, shape.kind()) => None,
                Shape::Whole(_) => {
                    spots.next().filter(|_| (site..site + height).all(|it| self.is_empty(it)))
                }
                _ => {
                    spots.find(|&spot| self.piece_at(spot).is_none() && self.admits(spot, *control))
                }
            }
        })
    }

    fn is_empty(&self, site: usize) -> bool {
        self.tenants[site].iter().all(Option::is_none)
    }

    fn put(&mut self, spot: Spot, tenant: Option<Tenant>) {
        self.tenants[spot.site][spot.slot] = tenant;
        tenant.inspect(|tenant| self.spots[tenant.piece as usize] = spot);
    }

    pub fn piece_at(&self, spot: Spot) -> Option<usize> {
        self.tenants[spot.site][spot.slot].map(|tenant| tenant.piece as usize)
    }

    pub fn pieces_in(&self, site: usize) -> impl Iterator<Item = usize> {
        self.tenants[site].iter().flatten().map(|tenant| tenant.piece as usize)
    }

    /// How many signals the tables and the registers of a site take in.
    pub fn inputs(&self, site: usize) -> u8 {
        self.tenants[site].iter().flatten().map(|tenant| tenant.inputs).sum()
    }

    /// Whether a table or a register with this control set could replace what a spot has.
    fn admits(&self, spot: Spot, control: u32) -> bool {
        self.tenants[spot.site].iter().enumerate().all(|(slot, tenant)| {
            tenant.is_none_or(|it| {
                !it.is_whole
                    && (slot == spot.slot
                        || control == 0
                        || it.control == 0
                        || it.control == control)
            })
        })
    }

    /// Whether the table or the register at one spot can change places with what another slice has.
    pub fn can_swap(&self, from: Spot, to: Spot) -> bool {
        let control = |spot: Spot| self.tenants[spot.site][spot.slot].map_or(0, |it| it.control);
        from.site != to.site && self.admits(to, control(from)) && self.admits(from, control(to))
    }

    pub fn swap(&mut self, a: Spot, b: Spot) {
        let [at_a, at_b] = [a, b].map(|spot| self.tenants[spot.site][spot.slot]);
        self.put(a, at_b);
        self.put(b, at_a);
    }

    /// The two columns around these sites that can change places without cutting a chain, as the first
    /// site of each and their height.
    pub fn swappable_columns(&self, a: usize, b: usize) -> Option<(usize, usize, usize)> {
        let first = |site: usize| self.piece_at(Spot { site, slot: 0 }).map(|at| &self.pieces[at]);
        let leads_on = |site: Option<usize>| site.and_then(first).is_some_and(|it| it.leads_on);
        let (mut a, mut b, mut height) = (a, b, 1);
        while leads_on(a.checked_sub(1)) || leads_on(b.checked_sub(1)) {
            (a, b, height) = (a.checked_sub(1)?, b.checked_sub(1)?, height + 1);
        }
        while leads_on(Some(a + height - 1)) || leads_on(Some(b + height - 1)) {
            height += 1;
            self.sites.all.get(a.max(b) + height - 1)?;
        }
        let takes = |to: usize, from: usize| {
            let (site, piece) = (&self.sites.all[to], first(from));
            piece.is_none_or(|it| site.kind.serves_as(it.shape.kind()))
        };
        let class = self.sites.all[a].kind;
        let class = if class == Kind::MemorySlice { Kind::Slice } else { class };
        let is_sound = a.abs_diff(b) >= height
            && [a, b].iter().all(|&first| self.sites.is_column(first, height, class))
            && (0..height).all(|up| takes(a + up, b + up) && takes(b + up, a + up));
        is_sound.then_some((a, b, height))
    }

    pub fn swap_columns(&mut self, (a, b, height): (usize, usize, usize)) {
        for up in 0..height {
            for slot in 0..SLOTS {
                self.swap(Spot { site: a + up, slot }, Spot { site: b + up, slot });
            }
        }
    }

    /// Every cell's name, and nextpnr's name for its place.
    pub fn places(&self) -> impl Iterator<Item = (String, String)> {
        self.pieces.iter().zip(&self.spots).flat_map(move |(piece, &Spot { site, slot })| {
            let quarter = slot % QUARTERS.len();
            let table = self.piece_at(Spot { site, slot: quarter });
            let prefix = match piece.shape {
                Shape::Whole(_) => String::new(),
                // The table's own flip-flop has the first of the quarter's two.
                Shape::Register if table.is_some_and(|at| self.pieces[at].control != 0) => {
                    format!("{}5", QUARTERS[quarter])
                }
                _ => QUARTERS[quarter].to_owned(),
            };
            let site = &self.sites.all[site].name;
            let place = move |(cell, element): &(&str, String)| {
                (cell.to_string(), format!("{site}.{prefix}{element}"))
            };
            piece.cells.iter().map(place)
        })
    }
}
