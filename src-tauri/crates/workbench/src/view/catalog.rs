//! What the window needs to know that never changes.

use serde::Serialize;
use toolroom_dialect::Capabilities;
use toolroom_improve::DEFAULT_PER_TOOL;
use toolroom_model::catalog;
use toolroom_model::catalog::{Dialect, Host};
use toolroom_model::target::{Target, TargetKind};
use toolroom_runtime::examples::{EXAMPLES, Example};
use toolroom_schema::{KEYWORDS, Keyword};

/// Dialects, targets, hosts, keywords, the gallery and the examples.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Catalog {
    dialects: Vec<DialectEntry>,
    targets: Vec<TargetEntry>,
    hosts: &'static [Host],
    keywords: &'static [Keyword],
    gallery: Vec<GalleryEntry>,
    examples: &'static [Example],
    /// How many checks are drafted for each tool, unless the user chooses otherwise.
    checks_per_tool: usize,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct DialectEntry {
    id: Dialect,
    label: &'static str,
    /// Who defined it.
    provider: &'static str,
    can: &'static Capabilities,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
struct TargetEntry {
    id: Target,
    label: &'static str,
    kind: TargetKind,
    /// It is a client whose rewriting of tools is known.
    rewrites: bool,
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct GalleryEntry {
    dialect: Dialect,
    id: &'static str,
    label: &'static str,
    hint: &'static str,
    beta: Option<&'static str>,
    /// The provider runs it. Otherwise the user writes its results.
    server: bool,
}

impl From<&'static catalog::GalleryTool> for GalleryEntry {
    fn from(offer: &'static catalog::GalleryTool) -> Self {
        let beta = offer.beta.as_deref();
        Self {
            dialect: offer.dialect,
            id: &offer.id,
            label: &offer.label,
            hint: &offer.hint,
            beta,
            server: offer.runs_on_server(),
        }
    }
}

impl Default for Catalog {
    fn default() -> Self {
        Self {
            dialects: Dialect::ALL
                .map(|id| DialectEntry {
                    id,
                    label: id.label(),
                    provider: &id.home_host().label,
                    can: toolroom_dialect::capabilities(id),
                })
                .into(),
            targets: Target::all()
                .map(|id| TargetEntry {
                    id,
                    label: id.label(),
                    kind: id.kind(),
                    rewrites: id.rewriting_source().is_some(),
                })
                .collect(),
            hosts: catalog::hosts(),
            keywords: KEYWORDS,
            gallery: catalog::gallery().iter().map(GalleryEntry::from).collect(),
            examples: &EXAMPLES,
            checks_per_tool: DEFAULT_PER_TOOL,
        }
    }
}
