//! Draws a chart as SVG. The viewer supplies the font.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Marks, Plot, Series};

const SIZE: (u32, u32) = (960, 560);
const FONT: &str = "sans-serif";
const MAX_BARS: usize = 30;
const MAX_NAMES: usize = 20;
const LABEL_CHARS: usize = 22;
const LEGEND_WIDTH: u32 = 190;
const GRID: RGBColor = RGBColor(228, 228, 228);
const COLOURS: [RGBColor; 10] = [
    RGBColor(31, 119, 180),
    RGBColor(255, 127, 14),
    RGBColor(44, 160, 44),
    RGBColor(214, 39, 40),
    RGBColor(148, 103, 189),
    RGBColor(140, 86, 75),
    RGBColor(227, 119, 194),
    RGBColor(127, 127, 127),
    RGBColor(188, 189, 34),
    RGBColor(23, 190, 207),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

impl Plot {
    /// The chart as an SVG document.
    pub fn svg(&self) -> Result<String> {
        let mut document = String::new();
        {
            let page = SVGBackend::with_string(&mut document, SIZE).into_drawing_area();
            page.fill(&WHITE)?;
            let area =
                page.margin(14, 8, 10, 30).titled(&printable(&self.title, 70), (FONT, 24))?;
            let area = area.margin(12, 0, 0, 0);
            match &self.marks {
                Marks::Bars(bars) => self.bars(&area, &bars[..bars.len().min(MAX_BARS)])?,
                Marks::Lines(lines) => self.lines(&area, lines)?,
                Marks::Clusters { points, centres } => self.clusters(&area, points, centres)?,
            }
            page.present()?;
        }
        Ok(document)
    }

    /// Draws the axes and the grid. An axis without a range has labels that the caller draws.
    fn frame<'a, 'b>(
        &self,
        area: &'a Area<'b>,
        [x, y]: [Axis; 2],
        [x_label, y_label]: [&str; 2],
    ) -> Result<Chart<'a, 'b>> {
        let mut chart = ChartBuilder::on(area)
            .x_label_area_size(52)
            .y_label_area_size(44 + 8 * y.label_chars as u32)
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;
        chart
            .configure_mesh()
            .x_labels(x.ticks.min(90 / (x.label_chars + 2)))
            .y_labels(y.ticks)
            .x_label_formatter(&|&value| x.label(value))
            .y_label_formatter(&|&value| y.label(value))
            .x_desc(printable(x_label, 70))
            .y_desc(printable(y_label, 50))
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style((FONT, 15))
            .axis_desc_style((FONT, 17))
            .draw()?;
        Ok(chart)
    }

    /// Draws vertical bars if their labels fit side by side, and otherwise horizontal bars with the
    /// first on top.
    fn bars(&self, area: &Area, bars: &[(String, f64)]) -> Result<()> {
        let labels: Vec<String> = bars.iter().map(|bar| printable(&bar.0, LABEL_CHARS)).collect();
        let label_chars = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
        let vertical = (label_chars + 1) * bars.len() <= 100;
        let count = bars.len().max(1) as f64;
        let places = Axis { range: 0.0..count, ticks: 0, label_chars };
        let values = Axis::over(bars.iter().map(|bar| bar.1).chain([0.0]), [0.0, 0.04]);
        let mut chart = if vertical {
            self.frame(area, [places, values], [&self.x_label, &self.y_label])?
        } else {
            self.frame(area, [values, places], [&self.y_label, &self.x_label])?
        };
        let at = |place, value| if vertical { (place, value) } else { (value, count - place) };
        let (anchor, gap) = if vertical {
            (Pos::new(HPos::Center, VPos::Top), (0, 9))
        } else {
            (Pos::new(HPos::Right, VPos::Center), (-8, 0))
        };
        let (style, corner) = (TextStyle::from((FONT, 15)).pos(anchor), area.get_base_pixel());
        for ((place, label), (_, value)) in (0..).map(f64::from).zip(labels).zip(bars) {
            let corners = [at(place + 0.12, 0.0), at(place + 0.88, *value)];
            chart.draw_series([Rectangle::new(corners, COLOURS[0].filled())])?;
            let (x, y) = chart.backend_coord(&at(place + 0.5, 0.0));
            area.draw_text(&label, &style, (x + gap.0 - corner.0, y + gap.1 - corner.1))?;
        }
        Ok(())
    }

    fn lines(&self, area: &Area, lines: &[Series]) -> Result<()> {
        let points = || lines.iter().flat_map(|(_, points)| points).chain(&[(0.0, 0.0)]);
        let x = Axis::over(points().map(|point| point.0), [0.0, 0.0]);
        let y = Axis::over(points().map(|point| point.1), [0.01, 0.04]);
        let area = beside_legend(area, lines)?;
        let mut chart = self.frame(&area, [x, y], [&self.x_label, &self.y_label])?;
        for (number, (name, points)) in lines.iter().enumerate() {
            let width = if points.len() > 300 { 1 } else { 2 };
            let style = colour(number, name).filled().stroke_width(width);
            // A line through one point would not show.
            let dots = if points.len() < 20 { 3 } else { 0 };
            chart.draw_series(LineSeries::new(points.iter().copied(), style).point_size(dots))?;
        }
        Ok(())
    }

    fn clusters(&self, area: &Area, clusters: &[Series], centres: &[(f64, f64)]) -> Result<()> {
        let points = || clusters.iter().flat_map(|(_, points)| points).chain(centres);
        let x = Axis::over(points().map(|point| point.0), [0.04, 0.04]);
        let y = Axis::over(points().map(|point| point.1), [0.04, 0.04]);
        let radius = if points().count() > 1000 { 2 } else { 4 };
        let area = beside_legend(area, clusters)?;
        let mut chart = self.frame(&area, [x, y], [&self.x_label, &self.y_label])?;
        for (number, (name, points)) in clusters.iter().enumerate() {
            let style = colour(number, name).mix(0.65).filled();
            chart.draw_series(points.iter().map(|&point| Circle::new(point, radius, style)))?;
        }
        for style in [WHITE.stroke_width(6), BLACK.stroke_width(3)] {
            chart.draw_series(centres.iter().map(|&centre| Cross::new(centre, 6, style)))?;
        }
        Ok(())
    }
}

/// Draws the series' names at the right, where they hide nothing, and returns the rest of the area.
fn beside_legend<'a>(area: &Area<'a>, series: &[Series]) -> Result<Area<'a>> {
    let names: Vec<String> = series.iter().map(|(name, _)| printable(name, LABEL_CHARS)).collect();
    let longest = names.iter().map(|name| name.chars().count() as u32).max().unwrap_or(0);
    if longest == 0 || series.len() > MAX_NAMES {
        return Ok(area.clone());
    }
    let width = (40 + 8 * longest).min(LEGEND_WIDTH);
    let (rest, legend) = area.split_horizontally(area.dim_in_pixel().0 - width);
    let style = TextStyle::from((FONT, 15)).pos(Pos::new(HPos::Left, VPos::Center));
    for (number, name) in names.iter().enumerate() {
        let y = 10 + 22 * number as i32;
        legend.draw(&Circle::new((28, y), 5, colour(number, name).filled()))?;
        legend.draw_text(name, &style, (40, y))?;
    }
    Ok(rest)
}

/// Picks a series' colour. A series that is named after a colour gets that one. Past the tenth
/// series, the palette repeats in paler shades.
fn colour(number: usize, name: &str) -> RGBColor {
    let named = [("blue", 0), ("green", 2), ("red", 3)].into_iter().find(|entry| entry.0 == name);
    let number = named.map_or(number, |(_, number)| number);
    let RGBColor(red, green, blue) = COLOURS[number % COLOURS.len()];
    let pale = |channel: u8| channel + (255 - channel) / 5 * [0, 2, 1][number / COLOURS.len() % 3];
    RGBColor(pale(red), pale(green), pale(blue))
}

/// Truncates text, and replaces the characters that XML forbids. The SVG back end escapes the rest.
fn printable(text: &str, max_chars: usize) -> String {
    let forbidden = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let shown = |letter| if forbidden(letter) { char::REPLACEMENT_CHARACTER } else { letter };
    let mut short: String = text.chars().take(max_chars).map(shown).collect();
    if text.chars().nth(max_chars).is_some() {
        short.pop();
        short.push('…');
    }
    short
}

struct Axis {
    range: Range<f64>,
    /// The maximum number of labelled ticks.
    ticks: usize,
    label_chars: usize,
}

impl Axis {
    /// Makes an axis that covers the values. `spare` is the margin at each end, as a share of their
    /// span.
    fn over(values: impl Iterator<Item = f64>, spare: [f64; 2]) -> Axis {
        // The back end's search for round ticks needs a span that is neither infinite nor tiny.
        let values = values.filter(|value| !value.is_nan()).map(|value| value.clamp(-1e300, 1e300));
        let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        let span = if high > low { high - low } else { 1.0 };
        let span = span.max(low.abs() * 1e-9).max(1e-12);
        let range = low - span * spare[0]..low + span * (1.0 + spare[1]);
        let mut axis = Axis { range, ticks: 11, label_chars: 0 };
        let ticks = RangedCoordf64::from(axis.range.clone()).key_points(axis.ticks);
        axis.label_chars = ticks.into_iter().map(|tick| axis.label(tick).len()).max().unwrap_or(0);
        axis
    }

    /// Formats a tick's value with thousands separators, and only enough digits to tell it from the
    /// next tick.
    fn label(&self, value: f64) -> String {
        let span = self.range.end - self.range.start;
        if value.abs() < span * 1e-6 {
            return "0".to_owned();
        }
        if !(1e-5..1e12).contains(&span) {
            return format!("{value:.2e}");
        }
        let decimals = (2.0 - span.log10()).ceil().max(0.0) as usize;
        let digits = format!("{:.decimals$}", value.abs());
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        let mut label = String::from(if value < 0.0 { "-" } else { "" });
        for (at, digit) in whole.char_indices() {
            label.extend((at > 0 && (whole.len() - at).is_multiple_of(3)).then_some(','));
            label.push(digit);
        }
        match fraction.trim_end_matches('0') {
            "" => label,
            fraction => format!("{label}.{fraction}"),
        }
    }
}
