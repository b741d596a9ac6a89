//! The providers' keys: the variables that hold them, and how each provider's are recognised. The facts are dated data.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::catalog::{self, Host, built_in};

#[derive(Deserialize)]
struct Table {
    shapes: Vec<Shape>,
    /// Besides each host's own.
    variables: Vec<String>,
}

/// A form that only one provider's keys have. Many providers' keys begin with `sk-`, so that alone is none.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Shape {
    host: String,
    pattern: String,
    /// The provider's other services, such as maps, take keys of the same form.
    #[serde(default)]
    has_other_uses: bool,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| built_in(include_str!("../../data/keys.json")));

/// It has a group for each shape, in their order.
static ANY_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<_> = TABLE.shapes.iter().map(|shape| format!("({})", shape.pattern)).collect();
    RegexBuilder::new(&groups.join("|")).unicode(false).build().expect("the patterns are valid")
});

/// The variables from which some SDK reads a provider's key.
pub fn key_variables() -> impl Iterator<Item = &'static str> {
    let of_hosts = catalog::hosts().iter().filter_map(|host| host.key_variable.as_deref());
    of_hosts.chain(TABLE.variables.iter().map(String::as_str))
}

/// Whether a variable holds a provider's key, by its name or by the form of its value.
pub fn holds_key(name: &str, value: &str) -> bool {
    key_variables().any(|known| known.eq_ignore_ascii_case(name))
        || shape_of(value.trim()).is_some_and(|shape| !shape.has_other_uses)
}

/// The provider whose key this recognisably is.
pub fn issuer(key: &str) -> Option<&'static Host> {
    catalog::host(&shape_of(key)?.host)
}

fn shape_of(key: &str) -> Option<&'static Shape> {
    let groups = ANY_KEY.captures(key).filter(|groups| groups[0].len() == key.len())?;
    TABLE.shapes.get(groups.iter().skip(1).position(|group| group.is_some())?)
}

/// The places of the recognisable keys in a text, which may be JSON.
pub(super) fn find_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    // Base64, as in an image or a signature, holds every short prefix somewhere.
    let starts_a_word = |found: &Range<usize>| match text.as_bytes()[..found.start] {
        [] | [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., before] => !before.is_ascii_alphanumeric() && !b"+/_-".contains(&before),
    };
    ANY_KEY.find_iter(text).map(|found| found.range()).filter(starts_a_word)
}
