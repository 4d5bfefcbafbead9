/// A pixel of an image. Grey and palette images are expanded, and alpha is dropped.
///
/// ```
/// # use gatefold_job::*;
/// pub fn map(pixel: Pixel, out: &mut Emit<u8, u64>) {
///     out.emit(pixel.red.max(pixel.green).max(pixel.blue), 1);
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pixel {
    /// Its red, from 0 to 255.
    pub red: u8,
    /// Its green, from 0 to 255.
    pub green: u8,
    /// Its blue, from 0 to 255.
    pub blue: u8,
}

/// Where a record comes from. `map` may take an `Origin` after its record. All its fields count
/// from 0.
///
/// ```
/// # use gatefold_job::*;
/// /// Counts the words of each file.
/// pub fn map(_: Word, origin: Origin, out: &mut Emit<u32, u64>) {
///     out.emit(origin.input, 1);
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    /// The file's number among the inputs.
    pub input: u32,
    /// The number in its file of a row, of a pixel, or of a k-mer's sequence. Otherwise 0.
    pub row: u64,
    /// Where a k-mer starts in its sequence, or a word or window in its file's text. Otherwise 0.
    pub offset: u64,
}

/// The `N` bytes at one offset of a file, or fewer at its end. Every offset gives a window.
///
/// ```
/// # use gatefold_job::Window;
/// let window = Window::<4>::new(b"ab");
/// assert_eq!((window.len(), window.bytes()), (2, *b"ab\0\0"));
/// assert!(window.starts_with("a") && window.byte(1) == b'b');
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

#[expect(clippy::len_without_is_empty, reason = "a window is never empty")]
impl<const N: usize> Window<N> {
    /// For tests: the window at the start of these bytes.
    pub fn new(rest_of_file: &[u8]) -> Self {
        let bytes = core::array::from_fn(|at| rest_of_file.get(at).copied().unwrap_or(0));
        Window { bytes, len: rest_of_file.len().min(N) }
    }

    /// How many bytes it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Its bytes, and zeros past the end of the file.
    pub fn bytes(&self) -> [u8; N] {
        self.bytes
    }

    /// The byte at `index`, or 0 past the end of the file.
    ///
    /// # Panics
    /// If `index` is `N` or more.
    #[track_caller]
    pub fn byte(&self, index: usize) -> u8 {
        self.bytes[index]
    }

    /// Whether it begins with `prefix`.
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.bytes[..self.len].starts_with(prefix.as_bytes())
    }
}
