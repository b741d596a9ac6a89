//! Each provider's server tools and provider-defined tools.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Map;
use toolroom_json::Ordered;

use super::{Dialect, built_in};

/// One tool that a provider offers.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GalleryTool {
    pub dialect: Dialect,
    /// Its type without the version.
    pub id: String,
    pub label: String,
    pub hint: String,
    /// The beta header that it needs.
    pub beta: Option<String>,
    pub definition: Ordered,
    /// A schema for the definition, from which the options form is made.
    #[serde(default = "any_object")]
    pub options: Ordered,
    /// Calls that the model can make to it, each with sample arguments. A server tool has none.
    #[serde(default)]
    pub calls: Map<String, serde_json::Value>,
}

fn any_object() -> Ordered {
    Ordered(serde_json::json!({"type": "object"}))
}

impl GalleryTool {
    /// The provider runs it, and the caller answers nothing.
    pub fn runs_on_server(&self) -> bool {
        self.calls.is_empty()
    }
}

pub fn gallery() -> &'static [GalleryTool] {
    static GALLERY: LazyLock<Vec<GalleryTool>> =
        LazyLock::new(|| built_in(include_str!("../../data/gallery.json")));
    &GALLERY
}

/// The offer for a type such as `web_search_20250305`, whatever its version.
pub fn offer_for(dialect: Dialect, type_name: &str) -> Option<&'static GalleryTool> {
    let is_version = |rest: &str| rest.is_empty() || rest.starts_with("_20") || rest.starts_with("_preview");
    gallery()
        .iter()
        .find(|offer| offer.dialect == dialect && type_name.strip_prefix(&offer.id).is_some_and(is_version))
}
