//! What an image costs, by the formulas that the providers publish for their default level of detail.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use toolroom_model::catalog::built_in;
use toolroom_model::tool::Image;

use crate::family::Prefixes;

/// One row of `images.json`. The first that fits a model is used.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    models: Prefixes,
    formula: Formula,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub(crate) enum Formula {
    /// The image is shrunk until it fits both limits, and cut into squares of `size` pixels.
    Patches {
        size: f64,
        longest_side: f64,
        most: f64,
        each: f64,
        base: f64,
    },
    /// The image is shrunk to 2,048 pixels on its longer side and 768 on its shorter, and cut into squares of 512.
    Tiles {
        each: f64,
        base: f64,
    },
    /// An image with a side over 384 pixels is cut into squares of two thirds of its shorter side.
    Crops {
        each: f64,
    },
    Flat(f64),
}

impl Formula {
    /// `id` is a model's plain id. Most models on compatible servers have no known formula.
    pub(crate) fn for_model(id: &str) -> Option<Self> {
        static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| built_in(include_str!("../data/images.json")));
        ROWS.iter().find(|row| row.models.fit(id)).map(|row| row.formula)
    }

    /// There is no count for an image whose size cannot be read.
    pub(crate) fn tokens(self, image: &Image) -> Option<i64> {
        let size = imagesize::blob_size(&BASE64_STANDARD.decode(&*image.data).ok()?).ok()?;
        Some(self.of_size(size.width.max(size.height), size.width.min(size.height)))
    }

    fn of_size(self, long: usize, short: usize) -> i64 {
        let (long, short) = (long.max(1) as f64, short.max(1) as f64);
        let squares = |longer_side: f64, size: f64| {
            (longer_side / size).ceil() * ((short * longer_side / long).round().max(1.0) / size).ceil()
        };
        let tokens = match self {
            Self::Patches { size, longest_side, most, each, base } => {
                let sides = (1..=long.min(longest_side) as u32).rev();
                base + each
                    * sides
                        .map(|side| squares(side.into(), size))
                        .find(|&count| count <= most)
                        .unwrap_or(most)
            }
            Self::Tiles { each, base } => {
                base + each * squares(long.min(2048.0).min(long * 768.0 / short), 512.0)
            }
            Self::Crops { each } if long <= 384.0 => each,
            Self::Crops { each } => each * squares(long, (short / 1.5).floor().clamp(256.0, 768.0)),
            Self::Flat(tokens) => tokens,
        };
        tokens.ceil() as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(model: &str, long: usize, short: usize) -> i64 {
        Formula::for_model(model).unwrap().of_size(long, short)
    }

    #[test]
    fn small_images_cost_what_was_billed_for_them_in_recordings() {
        for (model, long, short, billed) in [
            ("claude-haiku-4-5", 1, 1, 4),
            ("claude-haiku-4-5", 60, 30, 9),
            ("claude-sonnet-4-5", 282, 166, 69),
            ("gpt-4o", 128, 128, 255),
            ("gpt-4o-mini", 1, 1, 8500),
            ("gpt-5", 50, 50, 210),
            ("gemini-2.5-pro", 50, 50, 258),
        ] {
            assert_eq!(tokens(model, long, short), billed, "{model}");
        }
    }

    #[test]
    fn large_images_are_shrunk_as_in_the_published_examples() {
        assert_eq!(tokens("gpt-4o", 1024, 1024), 765);
        assert_eq!(tokens("gpt-4o", 4096, 2048), 1105);
        assert_eq!(tokens("gpt-4.1-mini", 1024, 1024), 1659);
        assert_eq!(tokens("gemini-2.5-flash", 960, 540), 6 * 258);
        assert_eq!(
            [tokens("claude-haiku-4-5", 4000, 4000), tokens("claude-opus-5", 4000, 4000)],
            [39 * 39 + 3, 69 * 69 + 3]
        );
    }
}
