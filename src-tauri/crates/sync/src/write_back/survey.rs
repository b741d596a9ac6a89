//! The code as it stands: which definition is each tool's, what it says at each subschema, and who shares a place.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use regex::Regex;
use serde_json::Value;
use toolroom_json::same_value;
use toolroom_model::tool::Tool;
use toolroom_schema::walk;

use super::code::syntax::{Language, NodeId};
use super::code::{Found, Program};
use super::edits::{self, Keyword};
use super::idioms::text::Text;
use super::idioms::unparsed::Occurrence;
use super::idioms::{Layers, Place, Spots, Stated};
use super::tools::{self, Definition};

/// One definition, walked as one tool or as none of the project's.
pub(super) struct Site {
    pub(super) tool: Option<usize>,
    pub(super) name: String,
    pub(super) node: Option<NodeId>,
    pub(super) spots: Spots,
}

/// A site's position, and a pointer into its schema.
pub(super) type Spot = (usize, Option<String>);

pub(super) struct Survey<'s> {
    pub(super) program: &'s Program<'s>,
    pub(super) tools: &'s [Tool],
    pub(super) sites: Vec<Site>,
    /// For each tool, the sites that fit it best. There are several if nothing tells them apart.
    pub(super) chosen: Vec<Vec<usize>>,
    /// For each tool, the other sites that take its description from the same literal, as when it is both registered and
    /// listed. Any of them may be what counts, so all get its edits.
    pub(super) twins: Vec<Vec<usize>>,
    pub(super) users: HashMap<Place, Vec<Spot>>,
}

/// What one subschema's layers say of one keyword.
pub(super) struct Reading {
    /// Up to the one that states it, or else all.
    pub(super) layers: Layers,
    pub(super) stated: Option<Stated>,
    /// For a description that an expression with literals gives.
    pub(super) text: Option<Text>,
    is_of_member: bool,
}

impl Reading {
    pub(super) fn says(&self, value: Option<&Value>) -> bool {
        let text = value.and_then(Value::as_str).unwrap_or_default();
        match &self.stated {
            None => value.is_none(),
            Some(_) if self.is_of_member => value.is_some(),
            Some(Stated::Text(_)) => self.text.as_ref().is_some_and(|own| own.says(text)),
            Some(Stated::Prose(says)) => value.is_some() && says(text),
            Some(Stated::Value(own)) => value.is_some_and(|value| same_value(own, value)),
            Some(Stated::Unreadable) => false,
        }
    }

    /// That which gives a description.
    pub(super) fn expression(&self) -> Option<&Found> {
        if let Some(Stated::Text(found)) = &self.stated { Some(found) } else { None }
    }

    /// Those where a write would change it.
    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        self.layers
            .iter()
            .map(|layer| layer.place())
            .chain(self.expression().map(|own| Place::of(own)))
            .chain(self.text.iter().flat_map(Text::places))
    }

    /// Where it is said, or would be.
    pub(super) fn node(&self) -> Option<NodeId> {
        match &self.stated {
            Some(Stated::Text(found)) => Some(self.text.as_ref().map_or(found, Text::last).id()),
            Some(_) => self.layers.last().map(|layer| layer.place().node),
            None => self.layers.iter().min_by_key(|layer| layer.role()).map(|layer| layer.place().node),
        }
    }
}

/// The files that are read in search of definitions. A tool's name is no reason to read data while code defines it.
pub(super) struct Searched {
    code: Vec<usize>,
    data: Vec<usize>,
}

impl Searched {
    pub(super) fn of(program: &Program, tools: &[Tool]) -> Self {
        let names: Vec<_> = tools.iter().map(|tool| regex::escape(&tool.name)).collect();
        let mention = |others: &str| Regex::new(&format!("{others}|{}", names.join("|"))).ok();
        let (in_code, in_data, entries) =
            (mention("[Tt]ool"), mention(r#"(openapi|swagger)"?\s*:"#), program.entries());
        let (mut code, mut data) = (Vec::new(), Vec::new());
        for file in 0..program.code.files.len() {
            let is_data = matches!(program.language(file), Some(Language::Json | Language::Yaml))
                && !entries.contains(&file);
            let (mention, list) = if is_data { (&in_data, &mut data) } else { (&in_code, &mut code) };
            let is_mentioned = mention.as_ref().is_none_or(|mention| mention.is_match(program.text(file)));
            list.extend((entries.contains(&file) || is_mentioned && !program.is_aside(file)).then_some(file));
        }
        Self { code, data }
    }
}

impl<'s> Survey<'s> {
    pub(super) fn of(program: &'s Program<'s>, tools: &'s [Tool], searched: &Searched) -> Self {
        let chosen = vec![Vec::new(); tools.len()];
        let mut survey =
            Self { program, tools, sites: Vec::new(), twins: chosen.clone(), chosen, users: HashMap::new() };
        survey.search(&searched.code);
        if survey.chosen.iter().any(Vec::is_empty) {
            survey.search(&searched.data);
        }
        survey.search_unparsed();
        let mut users = HashMap::<_, Vec<_>>::new();
        for (site, pointer) in survey.spots() {
            let spot = (site, pointer.clone());
            let layers = survey.sites[site].spots[pointer].iter().map(|layer| layer.place());
            let all: HashSet<_> =
                layers.chain(survey.read(&spot, &Keyword::of("description")).places()).collect();
            all.into_iter().for_each(|place| users.entry(place).or_default().push(spot.clone()));
        }
        users.values_mut().for_each(|spots| spots.sort());
        Self { users, ..survey }
    }

    fn spots(&self) -> impl Iterator<Item = (usize, &Option<String>)> {
        self.sites
            .iter()
            .enumerate()
            .flat_map(|(site, own)| own.spots.keys().map(move |pointer| (site, pointer)))
    }

    pub(super) fn read(&self, (site, pointer): &Spot, keyword: &Keyword) -> Reading {
        self.read_site(&self.sites[*site], pointer, keyword)
    }

    fn read_site(&self, site: &Site, pointer: &Option<String>, keyword: &Keyword) -> Reading {
        let (mut layers, mut stated) = (Vec::new(), None);
        for layer in site.spots.get(pointer).into_iter().flatten() {
            layers.push(layer.clone());
            stated = layer.stated(self.program, keyword);
            if stated.is_some() {
                break;
            }
        }
        let expected = site.tool.map_or("", |tool| edits::description(&self.tools[tool], pointer));
        let text = if let Some(Stated::Text(found)) = &stated {
            Text::read(self.program, found, expected)
        } else {
            None
        };
        Reading { layers, stated, text, is_of_member: keyword.member.is_some() }
    }

    /// Whether the site is known to have the description that its tool has there.
    pub(super) fn has_description(&self, site: &Site, pointer: &Option<String>) -> bool {
        let text = site.tool.map_or("", |tool| edits::description(&self.tools[tool], pointer));
        !text.is_empty()
            && self.read_site(site, pointer, &Keyword::of("description")).says(Some(&text.into()))
    }

    /// The files in which several tools have more than their definitions say. One that has just that may be a chance.
    pub(super) fn reworked_files(&self) -> HashSet<usize> {
        let longer = |(tool, sites): (&Tool, &Vec<usize>)| {
            let text = self.read(&(*sites.first()?, None), &Keyword::of("description")).text?;
            let own = self.program.string(text.last()).filter(|own| !own.trim().is_empty())?;
            (tool.description.contains(own.trim()) && !text.says(&tool.description))
                .then_some(text.last().file)
        };
        let mut seen = HashSet::new();
        self.tools.iter().zip(&self.chosen).filter_map(longer).filter(|&file| !seen.insert(file)).collect()
    }

    fn search(&mut self, files: &[usize]) {
        let tools = self.tools;
        let all =
            tools::definitions(self.program, files, &tools.iter().map(|tool| tool.name.as_str()).collect());
        let mut by_name = HashMap::<_, BTreeSet<_>>::new();
        for (index, definition) in all.iter().enumerate() {
            definition
                .names
                .iter()
                .for_each(|name| _ = by_name.entry(name.as_str()).or_default().insert(index));
        }
        let mut taken = HashSet::new();
        for (tool, own) in tools.iter().enumerate() {
            let named =
                by_name.get(&*own.name).into_iter().flatten().map(|&index| (index, all[index].needs_proof));
            taken.extend(self.choose(tool, &all, named.collect()));
        }
        // Where a name is built or gains a prefix in a way that is not followed, the description must tell.
        let others: Vec<_> = (0..all.len()).filter(|index| !taken.contains(index)).collect();
        for (tool, own) in tools.iter().enumerate() {
            let is_ending = |name: &String| {
                own.name.strip_suffix(name).is_some_and(|prefix| prefix.ends_with(['_', '-', '.']))
            };
            let may_be =
                |&&index: &&usize| all[index].names.is_empty() || all[index].names.iter().any(is_ending);
            if self.chosen[tool].is_empty() {
                taken.extend(self.choose(
                    tool,
                    &all,
                    others.iter().filter(may_be).map(|&index| (index, true)).collect(),
                ));
            }
        }
        for other in others
            .iter()
            .filter(|index| !taken.contains(index))
            .map(|&index| &all[index])
            .filter(|other| !other.needs_proof)
        {
            let name = other.names.first().cloned().unwrap_or_default();
            self.sites.push(Site {
                tool: None,
                name,
                node: Some(other.node()),
                spots: other.walk(self.program, None),
            });
        }
    }

    /// Each candidate has whether it needs proof. This gives those that may be the tool's.
    fn choose(&mut self, tool: usize, all: &[Definition], candidates: Vec<(usize, bool)>) -> Vec<usize> {
        let (program, own) = (self.program, &self.tools[tool]);
        let mut found = Vec::new();
        for (index, needs_proof) in candidates {
            let spots = all[index].walk(program, Some(own));
            let site =
                Site { tool: Some(tool), name: own.name.clone(), node: Some(all[index].node()), spots };
            if !needs_proof || self.has_description(&site, &None) {
                self.sites.push(site);
                found.push((index, self.sites.len() - 1));
            }
        }
        // The code that runs wins even if it has changed, since a copy may still have the imported text.
        let rank = |&(index, site): &(usize, usize)| {
            let (fit, (file, ..)) = (self.fit(&self.sites[site]), all[index].node());
            let is_reached = found.len() > 1 && program.is_reached(file);
            (fit > 0, !program.is_generated(file), is_reached, !all[index].needs_proof && fit > 2, fit)
        };
        let ranks: Vec<_> = found.iter().map(rank).collect();
        let best = found.iter().zip(&ranks).filter(|(_, rank)| Some(*rank) == ranks.iter().max() && rank.0);
        let best: Vec<_> = best.map(|((_, site), _)| *site).collect();
        if let (Some(&first), true) = (best.first(), self.chosen[tool].is_empty()) {
            let text =
                |site: usize| Some(self.read(&(site, None), &Keyword::of("description")).text?.last().id());
            let is_twin =
                |&site: &usize| site != first && text(first).is_some_and(|own| text(site) == Some(own));
            let twins: Vec<_> = found.iter().map(|(_, site)| *site).filter(is_twin).collect();
            self.chosen[tool] = best.into_iter().filter(|site| !twins.contains(site)).collect();
            self.twins[tool] = twins;
        }
        found.into_iter().map(|(index, _)| index).collect()
    }

    /// How much of its tool a site has. A mere mention has nothing.
    fn fit(&self, site: &Site) -> usize {
        let is_described = self.read_site(site, &None, &Keyword::of("description")).stated.is_some();
        let is_bare = site.tool.is_some_and(|tool| self.tools[tool].description.is_empty());
        let parameters = site.spots.keys().flatten().filter(|pointer| pointer.starts_with('/')).count();
        let described = site.spots.keys().filter(|pointer| self.has_description(site, pointer));
        usize::from(is_described || is_bare)
            + parameters
            + described.map(|pointer| if pointer.is_none() { 4 } else { 2 }).sum::<usize>()
    }

    fn search_unparsed(&mut self) {
        let program = self.program;
        let is_compiled = |file: usize| matches!(program.language(file), None | Some(Language::Go));
        let files: Vec<_> = (0..program.code.files.len())
            .filter(|&file| is_compiled(file) && !program.is_aside(file))
            .collect();
        for (tool, own) in self.tools.iter().enumerate().filter(|_| !files.is_empty()) {
            if self.chosen[tool].is_empty() {
                self.chosen[tool].push(self.sites.len());
                self.sites.push(Site {
                    tool: Some(tool),
                    name: own.name.clone(),
                    node: None,
                    spots: Spots::new(),
                });
            }
            let site = self.chosen[tool][0];
            let pointers =
                [None].into_iter().chain(walk::all(&own.schema).into_iter().map(|(at, _)| Some(at)));
            for pointer in pointers.filter(|pointer| !edits::description(own, pointer).is_empty()) {
                if self.sites[site].node.is_none_or(|(file, ..)| is_compiled(file))
                    && self
                        .read_site(&self.sites[site], &pointer, &Keyword::of("description"))
                        .stated
                        .is_none()
                    && let Some(found) = Occurrence::of(program, &files, edits::description(own, &pointer))
                {
                    self.sites[site].spots.insert(pointer, vec![Rc::new(found)]);
                }
            }
        }
    }
}
