//! The forms in which a tool is defined, and where each has its description and its parameters.

use toolroom_json::splice::Splices;

use super::Framework;
use crate::write_back::code::syntax::{Kind, Language};
use crate::write_back::code::{Found, Program};
use crate::write_back::edits::{Edit, Keyword};
use crate::write_back::idioms::docstring::Docstring;
use crate::write_back::idioms::pydantic::{self, Owner};
use crate::write_back::idioms::{Layer, Place, Refusal, Stated, Walk, go, openapi, zod};

pub(super) const DESCRIPTION_KEYS: [&str; 3] = ["description", "description_override", "modelDescription"];
/// Under these keys a tool has its parameters.
pub(super) const SCHEMA_KEYS: [&str; 10] = [
    "inputSchema",
    "input_schema",
    "parameters",
    "parametersJsonSchema",
    "parameters_json_schema",
    "params_json_schema",
    "schema",
    "args_schema",
    "rawInputSchema",
    "args",
];
const OUTPUT_KEYS: [&str; 2] = ["outputSchema", "output_schema"];

#[derive(Clone)]
pub(super) enum Form {
    /// A mapping, a class or a call with keywords. With it is the class's own mapping of settings, or Go's handler.
    Settings(Found, Option<Found>),
    /// `tool(name, description, …)`
    Call(Found),
    /// A Python function, and the decorator or the call that registers it.
    Function(Found, Option<Found>, Owner),
    /// With its path's item.
    Operation(Found, Found, openapi::Version),
}

impl Form {
    pub(super) fn node(&self) -> &Found {
        let (Self::Settings(node, _)
        | Self::Call(node)
        | Self::Function(node, ..)
        | Self::Operation(node, ..)) = self;
        node
    }

    pub(super) fn walk(&self, walk: &mut Walk) {
        match self {
            Self::Settings(holder, more) => {
                let has_schema = settings(walk, holder);
                match more {
                    Some(handler) if !has_schema && handler.function().is_some() => {
                        go::handler(walk, handler)
                    }
                    Some(more) if !has_schema => _ = schemas(walk, more),
                    _ => {}
                }
            }
            Self::Call(call) => in_order(walk, call),
            Self::Function(own, registration, owner) => function(walk, own, registration.as_ref(), *owner),
            Self::Operation(operation, item, version) => openapi::operation(walk, operation, item, *version),
        }
    }
}

/// Whether it is a tool's settings. A zod shape may have parameters with the same names.
pub(super) fn is_settings(program: &Program, holder: &Found) -> bool {
    let has_text =
        program.get_any(holder, &DESCRIPTION_KEYS).is_some_and(|text| !zod::is_zod(program, &text));
    let is_empty_of_parameters = || holder.own("title").is_some_and(|title| title.string().is_some());
    holder.is_mapping()
        && (has_text
            || program.get_any(holder, &SCHEMA_KEYS[..2]).is_some()
            || is_empty_of_parameters() && holder.own("annotations").is_some())
}

/// Says whether they have a schema.
fn settings(walk: &mut Walk, holder: &Found) -> bool {
    let keyword = (!matches!(holder.kind, Kind::Class(_))).then_some("description");
    walk.describe(Setting { holder: holder.clone(), keyword });
    schemas(walk, holder)
}

fn schemas(walk: &mut Walk, holder: &Found) -> bool {
    let (program, root) = (walk.program, walk.root());
    if let Some(output) = program.get_any(holder, &OUTPUT_KEYS) {
        let elsewhere = walk.elsewhere();
        walk.schema(&output, &elsewhere);
    }
    let Some(schema) = program.get_any(holder, &SCHEMA_KEYS) else { return false };
    // Bedrock has the schema one level further in.
    let inner =
        schema.own("json").filter(|inner| schema.entries().len() == 1 && !zod::is_zod(program, inner));
    walk.schema(&inner.unwrap_or(schema), &root);
    true
}

fn in_order(walk: &mut Walk, call: &Found) {
    let (program, root) = (walk.program, walk.root());
    let given = call.positional().split_off(1);
    let is = |one: &Found, test: &dyn Fn(&Found) -> bool| program.resolve(one).iter().any(test);
    let is_structure = |one: &Found| {
        one.is_mapping() || one.function().is_some() || one.member().is_some_and(|(_, name)| name == "shape")
    };
    let is_text =
        |one: &&Found| !is(one, &is_structure) && !zod::is_zod(program, one) && !go::is_option(program, one);
    let text = given.first().filter(is_text).filter(|text| given.len() > 1 || program.string(text).is_some());
    let own_settings = given.iter().filter_map(|one| program.only(one)).find(|one| is_settings(program, one));
    if text.is_some() || own_settings.is_none() {
        walk.describe(SecondArgument { call: call.clone(), text: text.cloned() });
    }
    let mut has_schema = own_settings.is_some_and(|holder| settings(walk, &holder)) || schemas(walk, call);
    if call.language == Language::Go {
        go::tool(walk, call);
    }
    for one in given.iter().skip(usize::from(text.is_some())).filter(|one| !go::is_option(program, one)) {
        let before = walk.spots.len();
        match program.only(one).filter(|one| one.function().is_some()) {
            _ if has_schema => {}
            Some(handler) if call.language == Language::Go => go::handler(walk, &handler),
            None if !is(one, &|one| is_settings(program, one)) => walk.schema(one, &root),
            _ => {}
        }
        has_schema |= walk.spots.len() > before;
    }
}

fn function(walk: &mut Walk, own: &Found, registration: Option<&Found>, owner: Owner) {
    let (program, framework) = (walk.program, owner.framework);
    if let Some(holder) = registration {
        walk.describe(Setting { holder: holder.clone(), keyword: framework.keyword() });
        // Claude's Agent SDK takes the name, the description and the schema in order.
        if holder.positional().get(1).is_some_and(|second| program.string(second).is_some())
            && program.string(&holder.positional()[0]).is_some()
        {
            return in_order(walk, holder);
        }
    }
    let is_off = |holder: &Found| program.data(&holder.own("use_docstring_info")?).map(|flag| flag == false);
    let docstring = (registration.and_then(is_off) != Some(true)).then(|| Docstring::of(own, framework));
    docstring.iter().for_each(|docstring| walk.describe(docstring.clone()));
    if !registration.is_some_and(|holder| schemas(walk, holder)) {
        pydantic::function(walk, own, docstring, owner);
    }
    // These two take the docstring of a model, if the function has none.
    if matches!(framework, Framework::LangChain { .. } | Framework::PydanticAi) {
        let of_model = walk.spots.get(&Some(String::new())).cloned().unwrap_or_default();
        walk.spots.entry(None).or_default().extend(of_model);
    }
    if let Some(result) = own
        .function()
        .and_then(|own| own.result.as_ref())
        .filter(|_| matches!(framework, Framework::FastMcp | Framework::McpSdk))
    {
        pydantic::result(walk, &own.at(result));
    }
}

/// The description among a tool's settings.
struct Setting {
    holder: Found,
    /// Under which it takes one that it does not have.
    keyword: Option<&'static str>,
}

impl Layer for Setting {
    fn place(&self) -> Place {
        Place::within(&self.holder, "description")
    }

    fn stated(&self, program: &Program, keyword: &Keyword) -> Option<Stated> {
        Stated::of(program, keyword, program.get_any(&self.holder, &DESCRIPTION_KEYS)?)
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let (holder, printer, new) = (&self.holder, program.printer(&self.holder), edit.texts().1);
        if let (Kind::Class(_), Some(text)) = (&holder.kind, program.get_any(holder, &DESCRIPTION_KEYS)) {
            return Ok(program.printer(&text).replace(&printer.string(new)));
        }
        let own = DESCRIPTION_KEYS.into_iter().find(|key| holder.position(key).is_some());
        // Unpacked arguments may hold the keyword already.
        let is_open = !(holder.has_spread() && holder.callee().is_some());
        let key = own.or(self.keyword.filter(|_| is_open)).ok_or(None)?;
        // A type or a class of the code's own may require the key.
        let may_need_key = match holder.language {
            Language::JavaScript => {
                holder.position("name").is_some() && program.code.files[holder.file].path.ends_with("ts")
            }
            _ => {
                holder.callee().is_some()
                    && holder.position("name").is_some()
                    && program.get_any(holder, &SCHEMA_KEYS).is_some()
                    && program.name_of(holder) != "Tool"
            }
        };
        Ok(match (&edit.new, holder.position("name").filter(|_| own.is_none() && !holder.has_spread())) {
            (Some(new), _) if holder.list().is_none() => {
                printer.wrap("", &format!("({key}={})", printer.value(new)))
            }
            (Some(new), Some(name)) => printer.insert_value(name + 1, Some(key), new),
            (None, _) if may_need_key || own.is_none() => printer.set(key, Some(&"".into())),
            (new, _) => printer.set(key, new.as_ref()),
        })
    }
}

/// The description of a call that takes it after the name.
struct SecondArgument {
    call: Found,
    text: Option<Found>,
}

impl Layer for SecondArgument {
    fn place(&self) -> Place {
        Place::within(&self.call, "description")
    }

    fn stated(&self, _: &Program, _: &Keyword) -> Option<Stated> {
        self.text.clone().map(Stated::Text)
    }

    fn write(&self, program: &Program, edit: &Edit) -> Result<Splices, Refusal> {
        let (printer, new) = (program.printer(&self.call), edit.texts().1);
        // Only the MCP SDK's `server.tool` is known to do without one.
        let is_optional = self.call.language == Language::JavaScript
            && self
                .call
                .callee()
                .and_then(|callee| callee.member())
                .is_some_and(|(_, method)| method == "tool");
        match &self.text {
            Some(_) if new.is_empty() && is_optional => Ok(printer.remove(1)),
            Some(text) => Ok(program.printer(text).replace(&printer.string(new))),
            None if is_optional => Ok(printer.insert(1, printer.string(new))),
            None => Err(None),
        }
    }
}
