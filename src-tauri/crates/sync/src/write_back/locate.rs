//! Decides where one rewording belongs, or why it cannot be written.

use std::collections::{HashMap, HashSet};

use super::edits::Rewording;
use super::index::Index;
use super::literal::Splice;
use super::places::{self, Place, Precedence, Slot};
use super::{SourceFile, compiled};

/// A file's number, and a byte in it.
pub(super) type Location = (usize, usize);

/// Why a rewording is left to the user.
pub(super) struct Obstacle {
    pub(super) why: String,
    pub(super) location: Option<Location>,
}

pub(super) struct Locator<'a> {
    files: &'a [SourceFile],
    /// Each tool's definitions, by its name.
    tools: HashMap<String, Vec<(Location, Vec<Place>)>>,
    /// For each place, the names of each tool that takes a description from it.
    users: HashMap<Location, Vec<Vec<String>>>,
}

fn obstacle<T>(why: impl Into<String>, location: Option<Location>) -> Result<T, Obstacle> {
    Err(Obstacle { why: why.into(), location })
}

impl<'a> Locator<'a> {
    pub(super) fn of(files: &'a [SourceFile], known: &HashSet<&str>) -> Self {
        let index = Index::of(files, known);
        let (mut tools, mut users) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (names, tool) in &index.tools {
            let places = places::of_tool(&index, tool);
            places
                .iter()
                .for_each(|place| users.entry((place.file, place.at)).or_default().push(names.clone()));
            for name in names.iter().filter(|name| known.contains(name.as_str())).collect::<HashSet<_>>() {
                tools.entry(name.clone()).or_default().push(((tool.file, tool.item.at), places.clone()));
            }
        }
        Self { files, tools, users }
    }

    /// Where the tool is defined. A definition that describes something comes before a mere mention.
    pub(super) fn definition(&self, tool: &str) -> Option<Location> {
        self.tools
            .get(tool)?
            .iter()
            .min_by_key(|(_, places)| places.is_empty())
            .map(|(location, _)| *location)
    }

    /// Whether the place that wins has the new text.
    pub(super) fn has(&self, rewording: &Rewording) -> bool {
        let mut winners = self
            .tools
            .get(&rewording.tool)
            .into_iter()
            .flatten()
            .flat_map(|(_, places)| winners(places, rewording));
        winners.any(|place| place.slot.says(&rewording.new))
    }

    /// The place, and the splices that write the rewording there. There are none if it is already so.
    pub(super) fn locate(&self, rewording: &Rewording) -> Result<(Location, Vec<Splice>), Obstacle> {
        let Rewording { tool, old, new, .. } = rewording;
        let definitions = self.tools.get(tool).map_or(&[][..], Vec::as_slice);
        let winners: Vec<_> = definitions.iter().flat_map(|(_, places)| winners(places, rewording)).collect();
        let saying = |text: &str| {
            let mut found: Vec<_> = winners.iter().copied().filter(|place| place.slot.says(text)).collect();
            found.sort_by_key(|place| (place.file, place.at));
            found.dedup_by_key(|place| (place.file, place.at));
            found
        };
        let location = |place: &Place| Some((place.file, place.at));
        let unreadable =
            winners.iter().find(|place| matches!(place.slot, Slot::Computed | Slot::SharedConstant(_)));
        match (&saying(old)[..], &saying(new)[..], unreadable) {
            ([], [place], None) => Ok(((place.file, place.at), Vec::new())),
            ([place], _, None) => self.write(place, definitions, rewording),
            ([first, second, ..], ..) => obstacle(
                format!(
                    "The same text also stands in {}, so which one counts is unclear",
                    self.files[second.file].path
                ),
                location(first),
            ),
            (.., Some(place @ Place { slot: Slot::SharedConstant(name), .. })) => obstacle(
                format!("The text is the constant `{name}`, which is used elsewhere too"),
                location(place),
            ),
            (.., Some(place)) => obstacle(
                "The text is built when the code runs, as by an f-string or a template",
                location(place),
            ),
            _ => match (winners.first(), self.definition(tool)) {
                (Some(place), _) => obstacle(
                    "The code does not have the imported text there. If it has changed, refresh first",
                    location(place),
                ),
                (None, Some(location)) if old.is_empty() => {
                    obstacle("The code has no description there to replace", Some(location))
                }
                (None, location) => self.in_compiled_code(rewording, location),
            },
        }
    }

    fn write(
        &self,
        place: &Place,
        definitions: &[(Location, Vec<Place>)],
        rewording: &Rewording,
    ) -> Result<(Location, Vec<Splice>), Obstacle> {
        let location = (place.file, place.at);
        if let Some(other) = self.users[&location].iter().find(|names| !names.contains(&rewording.tool)) {
            return obstacle(format!("`{}` takes its text from the same place", other[0]), Some(location));
        }
        let mut uses = definitions
            .iter()
            .flat_map(|(_, places)| places)
            .filter(|other| (other.file, other.at) == location);
        if rewording.path().0.is_none() && uses.any(|other| other.fields != place.fields) {
            return obstacle("Another parameter takes its text from the same place", Some(location));
        }
        match place.slot.rewrite(&self.files[place.file].text, &rewording.old, &rewording.new) {
            Some(splices) => Ok((location, splices)),
            None => obstacle(place.slot.limitation(), Some(location)),
        }
    }

    fn in_compiled_code(
        &self,
        Rewording { old, new, .. }: &Rewording,
        definition: Option<Location>,
    ) -> Result<(Location, Vec<Splice>), Obstacle> {
        let in_file = |(number, file): (usize, &SourceFile)| {
            let found = (file.is_compiled() && !old.is_empty())
                .then(|| compiled::literals(&file.text, file.path.ends_with(".rs"), old, new));
            found.into_iter().flatten().map(move |(at, splice)| ((number, at), splice))
        };
        match &self.files.iter().enumerate().flat_map(in_file).collect::<Vec<_>>()[..] {
            [(location, Some(splice))] => Ok((*location, vec![splice.clone()])),
            [(location, None)] => {
                obstacle("The text is part of a struct tag, a raw string or a format string", Some(*location))
            }
            [(location, _), others @ ..] => obstacle(
                format!("The text occurs {} times, so which one counts is unclear", others.len() + 1),
                Some(*location),
            ),
            [] if definition.is_some() => {
                obstacle("The tool's definition has no literal with this text", definition)
            }
            [] => obstacle("Neither the tool nor this text was found in the source", None),
        }
    }
}

/// Of one definition's places, those from which the framework takes the description that is reworded.
fn winners<'a>(places: &'a [Place], rewording: &Rewording) -> Vec<&'a Place> {
    let (definition, fields) = rewording.path();
    let those = |fits: &dyn Fn(&Place) -> bool| places.iter().filter(|place| fits(place)).collect::<Vec<_>>();
    let is_in = |place: &Place| {
        place.definition.as_ref().is_some_and(|name| name.rsplit('/').next() == definition.as_deref())
    };
    let mut found = those(&|place| match (&rewording.pointer, &definition) {
        (None, _) => {
            place.fields.is_empty() && (!place.is_in_schema || place.precedence == Precedence::Class)
        }
        (_, None) => place.is_in_schema && place.fields == fields,
        _ => {
            is_in(place)
                && place.fields.ends_with(&fields)
                && (place.slot.says(&rewording.old) || place.slot.says(&rewording.new) || !fields.is_empty())
        }
    });
    if found.is_empty() && !fields.is_empty() {
        // Some frameworks unwrap a lone model parameter, and importing may wrap an OpenAPI body.
        let is_near = |place: &Place| {
            place.fields.get(1..) == Some(&fields) || place.fields == fields[1..] && fields[0] == "body"
        };
        found = those(&|place| {
            place.is_in_schema
                && is_near(place)
                && (place.slot.says(&rewording.old) || place.slot.says(&rewording.new))
        });
    }
    let best = found.iter().map(|place| place.precedence).max();
    found.retain(|place| Some(place.precedence) == best);
    found
}
