//! What changes in an agent's environment. Many SDKs and agents choose by which variables exist, and some refuse two
//! that disagree, so a variable that can have such an effect is set only for a provider that the agent shows signs of.

use std::collections::BTreeSet;

use toolroom_model::catalog::{self, Dialect};
use toolroom_model::secret;

use super::routes::{AZURE_VARIABLE, BEDROCK_VARIABLE, OPENAI_VARIABLE, Route, TABLE, Variables, is_at_aws};

/// What a program that must reach nobody gets in place of every key.
const PLACEHOLDER_KEY: &str = "toolroom-offline";
const BEDROCK_KEY: &str = "AWS_BEARER_TOKEN_BEDROCK";
const FOUNDRY_VARIABLE: &str = "ANTHROPIC_FOUNDRY_BASE_URL";
const FOUNDRY_RESOURCE: &str = "ANTHROPIC_FOUNDRY_RESOURCE";
const LOOPBACK: &str = "127.0.0.1";

/// What is known of an agent before it starts.
#[derive(Default)]
pub struct Outset {
    pub variables: Variables,
    /// What each `.env` file holds that it may load.
    pub files: Vec<Variables>,
    /// The variables from which the user's connections read their keys.
    pub own_keys: Vec<String>,
    /// The user has files in which AWS's SDKs may find credentials.
    pub has_aws_files: bool,
    /// Offline, the ids of the hosts whose exchanges answer it.
    pub recorded: BTreeSet<String>,
    /// Offline, some conversation answers whatever the provider is.
    pub may_use_any: bool,
}

#[derive(Default)]
pub struct Changes {
    pub set: Vec<(String, String)>,
    pub unset: Vec<String>,
    /// Which requests cannot be recorded, and why.
    pub notes: Vec<String>,
}

impl Outset {
    /// The routes of an agent that is online. `named` is the user's upstream for one dialect's provider.
    pub fn routes(&self, named: Option<(Dialect, &str)>) -> Vec<Route> {
        Route::online(named, &self.variables).into_iter().map(|route| route.with_files(&self.files)).collect()
    }

    /// The changes that point the agent at the proxy at `address`.
    pub fn changes(&self, address: &str, routes: &[Route]) -> Changes {
        let mut changes = Changes::default();
        let uses =
            |host: &str| self.uses(host) || routes.iter().any(|one| one.host.id == host && one.is_named());
        for route in routes.iter().filter(|route| self.needs(route, uses)) {
            match self.obstacle(route) {
                Some(why) => changes.notes.push(format!(
                    "{} is left as it is, so its requests are not recorded: {why}.",
                    route.variable
                )),
                None => changes.set.push((route.variable.to_owned(), format!("{address}{}", route.path))),
            }
        }
        changes.set.extend(TABLE.settings.clone().into_iter().filter(|(name, _)| !self.has(name)));
        if routes.iter().all(Route::is_offline) {
            self.take_offline(&mut changes);
        }
        changes.set.extend(self.proxy_exemptions());
        changes
    }

    fn has(&self, name: &str) -> bool {
        self.variables.contains_key(name) || self.files.iter().any(|file| file.contains_key(name))
    }

    fn shows(&self, subject: &str) -> bool {
        TABLE.signs.get(subject).is_some_and(|names| names.iter().any(|name| self.has(name)))
    }

    fn uses(&self, host: &str) -> bool {
        self.shows(host) || self.recorded.contains(host)
    }

    fn needs(&self, route: &Route, uses: impl Fn(&str) -> bool) -> bool {
        match route.variable {
            name if self.has(name) => true,
            // npm's `AzureOpenAI` prefers it to its own endpoint.
            OPENAI_VARIABLE => route.is_offline() || uses("openai") || !uses("azure"),
            // LlamaIndex reads no other, and LangChain's `AzureChatOpenAI` refuses it.
            "OPENAI_API_BASE" => (route.is_offline() || uses("openai")) && !uses("azure"),
            // Python's `openai` module would turn to Azure, and `AnthropicFoundry` takes no resource beside it.
            AZURE_VARIABLE | FOUNDRY_VARIABLE | "ANTHROPIC_API_URL" => uses(&route.host.id),
            _ => true,
        }
    }

    /// Why the requests for the address that the route's variable holds would fail through a proxy.
    fn obstacle(&self, route: &Route) -> Option<&'static str> {
        let held = route.held().filter(|_| route.is_bedrock())?;
        match self.has(BEDROCK_KEY) {
            true => (route.variable == BEDROCK_VARIABLE && held.starts_with("https:"))
                .then_some("boto3 sends a Bedrock API key only over HTTPS"),
            false => is_at_aws(held).then_some("AWS's signature covers the address"),
        }
    }

    fn take_offline(&self, changes: &mut Changes) {
        let mut needed: Vec<_> =
            self.own_keys.iter().map(String::as_str).filter(|name| self.has(name)).collect();
        let in_files = self.files.iter().flatten().filter(|(name, value)| secret::holds_key(name, value));
        needed.extend(in_files.map(|(name, _)| name.as_str()));
        let homes = Dialect::ALL.iter().map(|dialect| dialect.home_host()).filter(|_| self.may_use_any);
        // Python's `openai` module refuses OpenAI's key beside Azure's variables.
        let homes = homes.filter(|host| host.id != "openai" || !self.uses("azure"));
        // An agent that has a cloud's address and no key signs in there in some other way.
        let recorded = self.recorded.iter().filter_map(|id| catalog::host(id));
        let recorded = recorded.filter(|host| !(host.takes_token && self.shows(&host.id)));
        needed.extend(homes.chain(recorded).filter_map(|host| host.key_variable.as_deref()));
        let mut variables = offline_variables(needed, &self.variables);
        // boto3 refuses to send that key to an address without TLS, and `AnthropicBedrock` refuses it beside IAM keys.
        if variables.remove(BEDROCK_KEY).is_some() {
            changes.unset.push(BEDROCK_KEY.to_owned());
            variables.extend(self.bedrock_keys().map(|name| (name.to_owned(), PLACEHOLDER_KEY.to_owned())));
        }
        changes.unset.push(FOUNDRY_RESOURCE.to_owned());
        changes.unset.retain(|name| self.variables.contains_key(name));
        changes.set.extend(variables);
    }

    /// What lets each of Bedrock's clients start. The agent's tools may need its own IAM credentials, so those stay.
    fn bedrock_keys(&self) -> impl Iterator<Item = &'static str> {
        let has_own = self.shows("aws-credentials") || self.has_aws_files && !self.has(BEDROCK_KEY);
        let iam = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].into_iter().filter(move |_| !has_own);
        // With this one, `AnthropicBedrockMantle` needs no boto3 to sign.
        iam.chain(["ANTHROPIC_AWS_API_KEY"])
    }

    /// Keeps the requests for Toolroom's proxy away from the user's own.
    fn proxy_exemptions(&self) -> Vec<(String, String)> {
        let names = ["no_proxy", "NO_PROXY"];
        let exempting = |name: &str| {
            let hosts = [name].into_iter().chain(names).find_map(|name| self.variables.get(name));
            match hosts.map(|hosts| hosts.trim()) {
                // Many clients know the wildcard only when it stands alone.
                Some("*") => None,
                Some(hosts) => Some((name.to_owned(), format!("{hosts},{LOOPBACK}"))),
                None => Some((name.to_owned(), LOOPBACK.to_owned())),
            }
        };
        names.into_iter().filter(|_| self.shows("proxy")).filter_map(exempting).collect()
    }
}

/// The variables with which a program bills and uploads nothing. Each key in `earlier` becomes a placeholder, and so
/// does each variable in `needed`, so that its SDK starts.
pub fn offline_variables<'a>(needed: impl IntoIterator<Item = &'a str>, earlier: &'a Variables) -> Variables {
    let held = earlier.iter().filter(|(name, value)| secret::holds_key(name, value)).map(|(name, _)| &**name);
    let keys = needed.into_iter().chain(held).map(|name| (name.to_owned(), PLACEHOLDER_KEY.to_owned()));
    keys.chain(TABLE.uploads_off.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const AZURE: (&str, &str) = (AZURE_VARIABLE, "https://r.openai.azure.com");
    const AT_AWS: &str = "https://bedrock-runtime.eu-west-2.amazonaws.com";

    fn having(pairs: &[(&str, &str)]) -> Outset {
        let variables = pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Outset { variables, ..Outset::default() }
    }

    fn online(outset: &Outset) -> Changes {
        outset.changes("http://proxy", &outset.routes(None))
    }

    fn offline(outset: Outset, recorded: &[&str]) -> Changes {
        let (may_use_any, recorded) =
            (recorded.is_empty(), recorded.iter().map(|&id| id.to_owned()).collect());
        Outset { recorded, may_use_any, ..outset }.changes("http://proxy", &Route::offline())
    }

    fn names(changes: &Changes) -> Vec<&str> {
        changes.set.iter().map(|(name, _)| &**name).collect()
    }

    fn placeholders(changes: &Changes) -> Vec<&str> {
        changes.set.iter().filter(|(_, value)| value == PLACEHOLDER_KEY).map(|(name, _)| &**name).collect()
    }

    #[test]
    fn online_an_agent_gets_the_usual_addresses_and_those_that_it_shows_signs_of() {
        let usual = [OPENAI_VARIABLE, "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "ENABLE_TOOL_SEARCH"];
        assert_eq!(names(&online(&having(&[]))), usual);
        assert!(names(&online(&having(&[("OPENAI_API_KEY", "k")]))).contains(&"OPENAI_API_BASE"));
        let of_openai = |changes: Changes| {
            names(&changes).into_iter().filter(|name| name.contains("OPENAI")).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(of_openai(online(&having(&[AZURE]))), AZURE_VARIABLE);
        assert_eq!(
            of_openai(online(&having(&[AZURE, ("OPENAI_API_KEY", "k")]))),
            "OPENAI_BASE_URL AZURE_OPENAI_ENDPOINT"
        );
        let in_file = Outset { files: vec![having(&[AZURE]).variables], ..Outset::default() };
        assert_eq!(of_openai(online(&in_file)), "");
    }

    #[test]
    fn online_an_address_at_aws_is_left_alone_unless_a_key_can_pass() {
        let key = (BEDROCK_KEY, "k");
        for (variables, obstacle) in [
            (&[(BEDROCK_VARIABLE, AT_AWS)][..], Some("signature")),
            (&[(BEDROCK_VARIABLE, AT_AWS), key], Some("only over HTTPS")),
            (&[(BEDROCK_VARIABLE, "http://localhost:4566")], None),
            (&[("ANTHROPIC_BEDROCK_BASE_URL", AT_AWS)], Some("signature")),
            (&[("ANTHROPIC_BEDROCK_BASE_URL", AT_AWS), key], None),
        ] {
            let changes = online(&having(variables));
            assert_eq!(names(&changes).contains(&variables[0].0), obstacle.is_none(), "{variables:?}");
            assert!(obstacle.is_none_or(|why| changes.notes[0].contains(why)), "{variables:?}");
        }
    }

    #[test]
    fn offline_only_the_agents_own_providers_get_a_key() {
        let anthropic = offline(having(&[]), &["anthropic"]);
        assert_eq!(placeholders(&anthropic), ["ANTHROPIC_API_KEY"]);
        assert!(names(&anthropic).iter().all(|name| ![AZURE_VARIABLE, FOUNDRY_VARIABLE].contains(name)));
        let azure = offline(having(&[]), &["azure"]);
        assert!(placeholders(&azure) == ["AZURE_OPENAI_API_KEY"] && names(&azure).contains(&AZURE_VARIABLE));
        assert!(placeholders(&offline(having(&[AZURE]), &["azure"])).is_empty());
        assert!(!placeholders(&offline(having(&[AZURE]), &[])).contains(&"OPENAI_API_KEY"));
        let in_file = Outset {
            files: vec![having(&[("GROQ_API_KEY", "k"), ("PORT", "1")]).variables],
            ..Outset::default()
        };
        assert_eq!(placeholders(&offline(in_file, &["google"])), ["GEMINI_API_KEY", "GROQ_API_KEY"]);
        let foundry = offline(having(&[(FOUNDRY_RESOURCE, "r")]), &[]);
        assert!(names(&foundry).contains(&FOUNDRY_VARIABLE) && foundry.unset == [FOUNDRY_RESOURCE]);
    }

    #[test]
    fn offline_iam_keys_stand_in_for_bedrocks_unless_the_agent_has_its_own() {
        let has_iam = |changes: &Changes| placeholders(changes).contains(&"AWS_ACCESS_KEY_ID");
        let with_key = offline(Outset { has_aws_files: true, ..having(&[(BEDROCK_KEY, "k")]) }, &["openai"]);
        assert!(
            has_iam(&with_key) && with_key.unset == [BEDROCK_KEY] && !names(&with_key).contains(&BEDROCK_KEY)
        );
        assert!(has_iam(&offline(having(&[]), &[])) && !has_iam(&offline(having(&[]), &["openai"])));
        assert!(!has_iam(&offline(having(&[("AWS_PROFILE", "dev")]), &[])));
        assert!(!has_iam(&offline(Outset { has_aws_files: true, ..Outset::default() }, &[])));
    }

    #[test]
    fn the_users_proxy_is_told_to_leave_ours_alone() {
        let exempt = |hosts| having(&[("HTTPS_PROXY", "http://p"), ("NO_PROXY", hosts)]).proxy_exemptions();
        assert_eq!(
            exempt(".corp"),
            ["no_proxy", "NO_PROXY"].map(|name| (name.to_owned(), ".corp,127.0.0.1".to_owned()))
        );
        assert!(exempt("*").is_empty() && having(&[]).proxy_exemptions().is_empty());
    }
}
