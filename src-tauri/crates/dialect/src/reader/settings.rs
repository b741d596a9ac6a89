//! Reads a request's settings, and keeps those that Toolroom has no setting for as extra fields.

use toolroom_json::{Json, Ordered};
use toolroom_model::secret::remove_secrets;
use toolroom_model::setup::{HourCache, ToolChoice};
use toolroom_model::tool::Tool;

use super::RequestReader;

/// Fields that tell of one request's user or session. A later request that had them would pass for that user's.
pub(crate) const ABOUT_THE_CALLER: [&str; 9] = [
    "user",
    "user_profile_id",
    "safety_identifier",
    "prompt_cache_key",
    "session_id",
    "metadata",
    "client_metadata",
    "requestMetadata",
    "labels",
];

impl RequestReader<'_> {
    /// A tool choice in the shape of any dialect. One that has no setting is not taken, so it stays an extra field.
    pub(crate) fn tool_choice(&mut self, choice: &Json) {
        let account = &self.account;
        let list = choice.get("allowed_tools").unwrap_or(choice);
        let name = |tool: &Json| {
            tool.as_str().or(tool["name"].as_str()).or(tool["function"]["name"].as_str()).map(str::to_owned)
        };
        let listed = list.any(&["allowedFunctionNames", "allowed_function_names", "tools"]).items();
        // OpenAI names one of its own tools by its type.
        let allowed = |tool| name(account.take(tool)).or(name(&tool["type"]));
        let mut allowed: Vec<_> = listed.iter().filter_map(allowed).collect();
        let mode = [choice, &list["mode"], &choice["type"]].into_iter().find(|mode| mode.as_str().is_some());
        let mode = mode.unwrap_or(&Json::Null);
        let chosen = match (name(choice).filter(|_| choice.is_object()), &*mode.text().to_lowercase(), listed)
        {
            (Some(name), ..) => ToolChoice::Tool(name),
            (_, "any" | "required", [Json::String(_)]) => ToolChoice::Tool(allowed.remove(0)),
            (_, "any" | "required", _) => ToolChoice::Any,
            (_, "none", _) => ToolChoice::None,
            (_, "auto", _) | (_, _, [_, ..]) => ToolChoice::Auto,
            _ => return,
        };
        for read in [mode, &choice["type"], &choice["name"], &choice["function"]["name"]] {
            account.text(read);
        }
        (self.parsed.settings.tool_choice, self.parsed.settings.allowed_tools) = (chosen, allowed);
    }

    /// Reads `temperature` and `top_p` from the object that holds them.
    pub(crate) fn sampling(&mut self, object: &Json) {
        let number = |value: &Json| {
            let Json::Number(digits) = value else { return None };
            digits
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .inspect(|_| _ = self.account.take(value))
        };
        let read = (number(&object["temperature"]), number(object.any(&["top_p", "topP"])));
        (self.parsed.settings.temperature, self.parsed.settings.top_p) = read;
    }

    pub(crate) fn output_limit(&mut self, limit: &Json) {
        self.parsed.settings.output_limit = self.account.count(limit);
    }

    pub(crate) fn parallel_calls(&mut self, are_allowed: &Json) {
        self.parsed.settings.one_call = self.account.flag(are_allowed) == Some(false);
    }

    pub(crate) fn effort(&mut self, effort: &Json) {
        self.parsed.settings.effort = self.account.string(effort).map(str::to_lowercase);
    }

    /// Takes the breakpoints before the history and those in it, each as the object that may hold its `ttl`.
    pub(crate) fn cache_lifetimes<'a>(
        &mut self,
        prefix: impl Iterator<Item = &'a Json>,
        history: impl Iterator<Item = &'a Json>,
    ) {
        let lasts_an_hour = |breakpoint: &&Json| self.account.take(breakpoint)["ttl"].text() == "1h";
        let for_an_hour = (prefix.filter(lasts_an_hour).count(), history.filter(lasts_an_hour).count());
        self.parsed.settings.hour_cache = match for_an_hour {
            (0, 0) => None,
            (_, 0) => Some(HourCache::Prefix),
            _ => Some(HourCache::All),
        };
    }

    /// Structured output. `format` may have a name, a description and `strict`. `implied` are the fields that any
    /// request with a schema has.
    pub(crate) fn output(&mut self, format: &Json, schema: &Json, implied: &[&Json]) {
        let account = &self.account;
        if schema.is_object() {
            let mut output = Tool::blank(account.string(&format["name"]).unwrap_or("answer").to_owned());
            output.description = account.text(&format["description"]).to_owned();
            output.options.strict = account.flag(&format["strict"]) == Some(true);
            output.schema = Ordered(account.take(schema).to_value());
            implied.iter().for_each(|field| _ = account.take(field));
            self.parsed.output = Some(output);
        }
    }

    /// Keeps the members of `object` of which nothing has been read as extra fields. `path` leads to it from the body.
    pub(crate) fn keep_rest(&mut self, path: &[&str], object: &Json) {
        if !object.is_object() {
            return;
        }
        let (mut rest, mut about_caller) = (Vec::new(), Vec::new());
        for (key, value) in self.account.open(object).members() {
            if value.is_null() || self.account.has_read(value) {
                continue;
            }
            self.account.take(value);
            let is_among = |fields: &[&str]| path.is_empty() && fields.contains(&key.as_str());
            if is_among(crate::protocol(self.dialect).stored_state) {
                let what = format!("`{key}`, which refers to what the provider has stored");
                // This one has the provider store the reply, and adds nothing to the prompt.
                if key == "background" {
                    self.left_out_settings.push(what)
                } else {
                    self.leave_out(value, what)
                }
            } else if is_among(&ABOUT_THE_CALLER) {
                about_caller.push(format!("`{key}`"));
            } else {
                rest.push((key.clone(), value.clone()));
            }
        }
        if !about_caller.is_empty() {
            let fields = about_caller.join(", ");
            self.note(format!("What tells of the request's user or session is left out: {fields}."));
        }
        if !rest.is_empty()
            && let Json::Object(kept) = path.iter().fold(&mut self.extra_fields, |outer, key| {
                let inner = outer.entry(key);
                if inner.is_null() {
                    *inner = Json::EMPTY;
                }
                inner
            })
        {
            kept.extend(rest);
        }
    }

    pub(super) fn keep_extra_fields(&mut self) {
        let mut fields = std::mem::take(&mut self.extra_fields);
        for key in remove_secrets(&mut fields) {
            self.left_out_settings.push(format!("`{key}`, since a project holds no secrets"));
        }
        if !fields.members().is_empty() {
            self.parsed.settings.extra_fields.insert(self.dialect, fields.spaced());
        }
    }
}
