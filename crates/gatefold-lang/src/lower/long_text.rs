//! The methods of `Str` and `Line`. Each asks for a probe: see [`crate::probes`].

use gatefold_ir::text::{KEY_BYTES, PatternError, Probe, Test};
use gatefold_ir::{BinaryOp, Value};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Frame, Leaves};
use crate::diagnostic::{Diagnostic, Result, Span, error};
use crate::hir::LongTextOp;
use crate::ty::Ty;

impl Frame<'_, '_> {
    pub(super) fn long_text_method(
        &mut self,
        op: LongTextOp,
        values: &[Leaves],
        result: &Ty,
        span: Span,
    ) -> Result<Leaves> {
        let text = values[0][0];
        let mut test = |test| Ok(vec![self.test_long_text(text, test, values[1][0], span)?]);
        match op {
            LongTextOp::StartsWith => test(Test::StartsWith as fn(String) -> Test),
            LongTextOp::EndsWith => test(Test::EndsWith),
            LongTextOp::Contains => test(|part| Test::contains(&part)),
            LongTextOp::Matches => test(Test::Matches),
            LongTextOp::New => self.literal_text(text, span),
            LongTextOp::Len => {
                let length = self.probe(text, Probe::Length)[0];
                Ok(vec![self.build.cast(length, result.leaves()[0])])
            }
            LongTextOp::IsEmpty => {
                let length = self.probe(text, Probe::Length)[0];
                Ok(vec![self.build.with_number(BinaryOp::Eq, length, 0)])
            }
            LongTextOp::Prefix => match result.visible_bytes() {
                Some(bytes @ 1..) => Ok(self.probe(text, Probe::Prefix(bytes))),
                _ => Err(error(span, "the size of this text is not known")
                    .help("give it, as in `::<8>`")),
            },
        }
    }

    fn probe(&mut self, text: Value, probe: Probe) -> Leaves {
        self.program.requests.probe(self.build, text, probe)
    }

    /// `Str::new`. Its value is the string's own number.
    fn literal_text(&mut self, string: Value, span: Span) -> Result<Leaves> {
        let size = self.input_like_string(string, span)?.len();
        if size > KEY_BYTES {
            let message =
                format!("`Str::new` takes at most {KEY_BYTES} bytes, and this has {size}");
            return Err(error(span, message).help("to compare with it, write `text == \"..\"`"));
        }
        self.program.requests.literals.extend(self.build.known(string));
        Ok(vec![string])
    }

    /// Whether a text passes the test that is made of a constant string.
    pub(super) fn test_long_text(
        &mut self,
        text: Value,
        make_test: fn(String) -> Test,
        string: Value,
        span: Span,
    ) -> Result<Value> {
        let test = make_test(self.input_like_string(string, span)?);
        self.program.requests.check(&test).map_err(|cause| refusal(&test, cause, span))?;
        Ok(self.probe(text, Probe::Test(test))[0])
    }

    /// The string with this number, after checking that an input's text could hold it.
    fn input_like_string(&self, number: Value, span: Span) -> Result<String> {
        let choose =
            "to choose among strings, make one call for each, and choose among the results";
        self.known_string(number, span).map_err(|refusal| refusal.help(choose))?;
        let string = self.string(number, &Ty::LongText, usize::MAX, span)?;
        if !is_nfc(&string) {
            let composed = String::from_iter(string.nfc());
            return Err(error(span, "this string is not in Unicode's NFC, as all input text is")
                .help(format!("write \"{}\"", composed.escape_default())));
        }
        Ok(string)
    }

    /// Whether two values of a type are equal. Their `Str`s are compared by their keys.
    pub(super) fn equal_values(&mut self, a: &[Value], b: &[Value], ty: &Ty) -> Value {
        let (mut others, mut equal) = (b.to_vec(), Vec::new());
        for leaf in ty.long_texts() {
            let [left, right] = [a, b].map(|side| self.probe(side[leaf], Probe::Key));
            equal.push(self.equal(&left, &right));
            // Equal texts may have different numbers, so those must not be compared.
            others[leaf] = a[leaf];
        }
        equal.push(self.equal_as(a, &others, ty));
        self.build.all(&equal)
    }
}

fn refusal(test: &Test, cause: PatternError, at: Span) -> Diagnostic {
    let PatternError::Syntax { cause, span } = cause else {
        return error(at, cause.to_string())
            .help("lower the counts in `{..}`, or use fewer patterns");
    };
    let (pattern, help) = (
        test.string(),
        "the syntax is that of the `regex` crate; \
        `\\` before a sign makes it plain, and `contains` takes plain text",
    );
    let place = match pattern.get(span.start..).unwrap_or_default() {
        "" => "at its end".to_owned(),
        rest => format!("at `{}`", String::from_iter(rest.chars().take(20)).replace('\n', " ")),
    };
    error(at, format!("this pattern is not valid: {cause}")).note(place).help(help)
}
