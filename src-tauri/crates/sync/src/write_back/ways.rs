//! Chooses where an edit is written. What is shared is changed only if all who share it want the same, and is otherwise
//! overridden nearer to the place of use.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use toolroom_json::pointer;
use toolroom_json::splice::Splices;
use toolroom_schema::{refs, walk};

use super::code::Found;
use super::code::syntax::{Kind, NodeId};
use super::edits::{Edit, Keyword};
use super::idioms::text::{BUILT, Text};
use super::idioms::{Layer, Place, Refusal, Role, Stated, is_definition};
use super::survey::{Reading, Spot, Survey};

/// Why an edit is left to the user.
#[derive(Clone)]
pub(super) struct Obstacle {
    pub(super) why: String,
    pub(super) node: Option<NodeId>,
}

/// The next thing to write for an edit.
pub(super) struct Step {
    pub(super) node: NodeId,
    pub(super) splices: Splices,
    pub(super) is_detour: bool,
}

struct Way {
    /// Two edits never write at one node in the same round.
    node: NodeId,
    /// Whose users it changes.
    place: Place,
    splices: Result<Splices, Refusal>,
    is_detour: bool,
    /// How many of the text's hops lead to it.
    hops: usize,
}

/// The edits that may yet be written, by their tool, pointer and keyword.
pub(super) type Wishes<'e> = HashMap<(usize, &'e Option<String>, &'e Keyword), &'e Edit>;

impl Survey<'_> {
    /// What the tool's definition says now or, once that is as wanted, a twin that is not yet.
    pub(super) fn reading(&self, edit: &Edit) -> Result<Reading, Obstacle> {
        let site = self.chosen[edit.tool].first().map(|&site| (site, &self.sites[site]));
        match site.filter(|(_, own)| own.node.is_some() || own.spots.contains_key(&edit.pointer)) {
            Some((site, _)) => {
                let read = |site: usize| self.read(&(site, edit.pointer.clone()), &edit.keyword);
                let is_behind = |twin: &Reading| {
                    !twin.layers.is_empty() && twin.says(edit.old.as_ref()) && !twin.says(edit.new.as_ref())
                };
                let own = read(site);
                let mut twins = self.twins[edit.tool]
                    .iter()
                    .filter(|_| own.says(edit.new.as_ref()))
                    .map(|&twin| read(twin));
                Ok(twins.find(is_behind).unwrap_or(own))
            }
            None => Err(Obstacle {
                why: "The tool's definition was not found in the source".to_owned(),
                node: None,
            }),
        }
    }

    /// An obstacle at what the reading says, or else at the nearest thing around it.
    pub(super) fn obstacle(&self, edit: &Edit, why: &str) -> Obstacle {
        let site = self.chosen[edit.tool].first().copied();
        let at = |pointer: Option<String>| self.read(&(site?, pointer), &edit.keyword).node();
        let own = edit.reported_pointer().filter(|_| edit.keyword.member.is_some());
        let around =
            std::iter::successors(own.or(edit.pointer.clone()), |at| Some(pointer::split(at)?.0.to_owned()));
        let node = match &edit.pointer {
            None if edit.keyword.is_description() => at(None),
            _ => around.map(Some).find_map(at),
        };
        Obstacle { why: why.to_owned(), node: node.or_else(|| self.sites[site?].node) }
    }

    /// Why the reading is not what was imported.
    pub(super) fn mismatch(&self, edit: &Edit, reading: &Reading) -> Obstacle {
        let why = match &reading.stated {
            Some(Stated::Text(_)) if reading.text.is_none() => BUILT,
            Some(Stated::Unreadable) => "The value is built when the code runs",
            None => unwritable(edit, reading),
            _ => "The code does not have what was imported there. If it has changed, refresh first",
        };
        self.obstacle(edit, why)
    }

    /// After a detour, the place that it made comes first, so that it is not made in vain.
    pub(super) fn step(
        &self,
        edit: &Edit,
        reading: &Reading,
        wishes: &Wishes,
        has_detoured: bool,
    ) -> Result<Step, Obstacle> {
        let (mut shared, mut refused) = (None, None);
        let mut ways = self.ways(edit, reading);
        if let Some(outermost) =
            reading.layers.iter().find(|layer| has_detoured && layer.role() != Role::Detour)
        {
            ways.sort_by_key(|way| way.node != outermost.place().node);
        }
        for way in ways {
            let Ok(splices) = way.splices.clone().map_err(|why| refused = refused.or(why)) else { continue };
            if way.is_detour && shared.is_none() {
                continue;
            }
            match self.objection(edit, reading, &way, wishes) {
                None => return Ok(Step { node: way.node, splices, is_detour: way.is_detour }),
                objection => shared = shared.or(objection),
            }
            // To override what a reference in the schema leads to would take it from those that refer to it.
            if self.is_referred_to(edit) {
                break;
            }
        }
        Err(self.obstacle(edit, shared.as_deref().or(refused).unwrap_or_else(|| unwritable(edit, reading))))
    }

    /// The best comes first.
    fn ways(&self, edit: &Edit, reading: &Reading) -> Vec<Way> {
        let (program, (old, new)) = (self.program, edit.texts());
        let (mut ways, mut layers) = (Vec::new(), reading.layers.clone());
        if let Some(text) = reading.text.as_ref().filter(|_| edit.new.is_some()) {
            for (index, hop) in text.hops.iter().enumerate().rev() {
                let splices = match index + 1 == text.hops.len() {
                    true => text.rewrite(program, old, new),
                    false if index >= text.first_plain.max(1) => {
                        Ok(program.printer(hop).replace(&program.printer(hop).string(new)))
                    }
                    false => continue,
                };
                ways.push(Way {
                    node: hop.id(),
                    place: Place::of(hop),
                    splices,
                    is_detour: false,
                    hops: index + 1,
                });
            }
        }
        layers.reverse();
        match &reading.stated {
            Some(_) if edit.new.is_none() => layers.truncate(1),
            Some(Stated::Text(_)) if !reading.text.as_ref().is_some_and(Text::is_plain) => layers.clear(),
            Some(_) => {}
            None => {
                let (detours, mut own): (Vec<_>, Vec<_>) =
                    layers.into_iter().partition(|layer| layer.role() == Role::Detour);
                own.reverse();
                own.sort_by_key(|layer| layer.role());
                layers = [own, detours].concat();
            }
        }
        let of_layer = |layer: &Rc<dyn Layer>| {
            let (own, splices) = (layer.place(), layer.write(program, edit));
            // Others may reach a layer's text without passing through the layer, as by a spread or YAML's alias.
            let is_replaced = |text: &&Found| {
                let overlaps = |(bytes, _): &(Range<usize>, String)| {
                    bytes.start < text.range.end && text.range.start < bytes.end
                };
                text.file == own.node.0 && splices.iter().any(|splices| splices.0.iter().any(overlaps))
            };
            let place = reading.expression().filter(is_replaced).map_or(own.clone(), |text| Place::of(text));
            Way { node: own.node, place, splices, is_detour: layer.role() == Role::Detour, hops: 0 }
        };
        ways.extend(layers.iter().map(of_layer));
        ways
    }

    /// Why writing there would change something that was not asked for, or miss something that was.
    fn objection(&self, edit: &Edit, reading: &Reading, way: &Way, wishes: &Wishes) -> Option<String> {
        if self.program.is_generated(way.place.node.0) {
            return Some("The file is generated, so the change belongs in what it is made from".to_owned());
        }
        let last_token =
            |pointer: &Option<String>| pointer.as_deref().and_then(pointer::split).map(|(_, token)| token);
        // A detour changes no schema, and helps unless the same parameter of another tool takes it too.
        let all = self.users.get(&way.place).into_iter().flatten();
        let all =
            all.filter(|(_, pointer)| !way.is_detour || last_token(pointer) == last_token(&edit.pointer));
        let (mut users, mut hops) = (Vec::<&Spot>::new(), HashSet::new());
        for spot @ (site, pointer) in all {
            let own = self.read(spot, &edit.keyword);
            if !own.places().any(|place| place == way.place) {
                continue;
            }
            let site = &self.sites[*site];
            let wish = site.tool.and_then(|tool| wishes.get(&(tool, pointer, &edit.keyword)));
            if wish.is_none_or(|wish| wish.new != edit.new) {
                return Some(match &*site.name {
                    _ if pointer.as_ref().is_some_and(|pointer| pointer.starts_with('?')) => {
                        "Another schema, such as that of a result, is made from the same place".to_owned()
                    }
                    _ if site.tool == Some(edit.tool) => {
                        "Another parameter takes it from the same place".to_owned()
                    }
                    "" => "Another tool takes it from the same place".to_owned(),
                    name => format!("`{name}` takes it from the same place"),
                });
            }
            users.push(spot);
            hops.extend(own.text.iter().flat_map(|text| &text.hops).map(|hop| hop.id()));
        }
        if let Some(&rival) = self.chosen[edit.tool]
            .iter()
            .skip(1)
            .find(|&&site| !users.contains(&&(site, edit.pointer.clone())))
        {
            let path = self.sites[rival].node.map_or("", |(file, ..)| &self.program.code.files[file].path);
            return Some(format!(
                "The tool is also defined in {path}, so which definition counts is unclear"
            ));
        }
        let followed = reading.text.iter().flat_map(|text| text.hops[..way.hops].windows(2));
        let mut named = followed.filter(|pair| matches!(pair[0].kind, Kind::Name(_) | Kind::Member(..)));
        let is_used_elsewhere = |pair: &&[_]| {
            self.program.references_like(&pair[0], &pair[1]).iter().any(|other| !hops.contains(&other.id()))
        };
        let constant = named.find(is_used_elsewhere)?;
        Some(format!(
            "The text is the constant `{}`, which is used elsewhere too",
            self.program.name_of(&constant[0])
        ))
    }

    /// Whether another parameter of the tool is a reference to this one, or to a schema around it.
    fn is_referred_to(&self, edit: &Edit) -> bool {
        let all = walk::all(&self.tools[edit.tool].schema);
        let mut targets = all.iter().filter_map(|(_, schema)| refs::to_pointer(schema["$ref"].as_str()?));
        targets.any(|target| {
            !target.is_empty()
                && !is_definition(&target)
                && edit.pointer.as_ref().is_some_and(|own| pointer::below(own, &target).is_some())
        })
    }
}

fn unwritable(edit: &Edit, reading: &Reading) -> &'static str {
    match &*edit.keyword.name {
        "required" | "properties" | "default" | "type"
            if !reading.layers.iter().any(|layer| layer.place().part == "{}") =>
        {
            "It would change what the tool's handler receives"
        }
        _ if reading.layers.is_empty() => {
            "The schema is built in a way that cannot be followed without a run"
        }
        _ if edit.old.is_some() && reading.stated.is_none() => "The place that it comes from was not found",
        _ => "This form of code has no place for it",
    }
}
