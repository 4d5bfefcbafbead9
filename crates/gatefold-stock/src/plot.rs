//! The pictures that `--plot` draws.

mod svg;

/// A chart.
#[derive(Clone, Debug)]
pub struct Plot {
    /// Its heading.
    pub title: String,
    /// What the horizontal axis shows.
    pub x_label: String,
    /// What the vertical axis shows.
    pub y_label: String,
    /// Its data.
    pub marks: Marks,
}

impl Plot {
    /// A chart with this heading and these axes.
    pub fn new(title: &str, x_label: &str, y_label: &str, marks: Marks) -> Plot {
        Plot { title: title.into(), x_label: x_label.into(), y_label: y_label.into(), marks }
    }
}

/// A name, and the points that it labels.
pub type Series = (String, Vec<(f64, f64)>);

/// What a chart shows.
#[derive(Clone, Debug)]
pub enum Marks {
    /// A labelled bar for each value.
    Bars(Vec<(String, f64)>),
    /// A line for each series.
    Lines(Vec<Series>),
    /// Dots in a colour for each cluster, and a cross at each centre.
    Clusters {
        /// A sample of each cluster's points.
        points: Vec<Series>,
        /// The centres.
        centres: Vec<(f64, f64)>,
    },
}
