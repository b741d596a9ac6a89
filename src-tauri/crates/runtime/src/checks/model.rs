//! A model that is ready to be asked, with its prices.

use std::borrow::Cow;
use std::sync::Arc;

use toolroom_dialect::Caching;
use toolroom_eval::Candidate;
use toolroom_json::{Error, bail};
use toolroom_model::catalog::{Dialect, Model, Models};
use toolroom_model::conversation::{Reply, Usage};
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Provided, Tool};
use toolroom_project::Project;
use toolroom_project::check::Check;
use toolroom_sync::requested;

use crate::connection::Connection;

#[derive(Clone)]
pub struct ConnectedModel {
    pub(crate) connection: Connection,
    pub(crate) setup: Setup,
    prices: Option<Model>,
    /// The row of the model that the advisor tool consults.
    advisor: Option<Model>,
    /// Present if some check has its own request.
    own_requests: Option<OwnRequests>,
}

/// What it takes to send a check that has its own request.
#[derive(Clone)]
struct OwnRequests {
    /// The project's.
    tools: Arc<[Arc<Tool>]>,
    models: Arc<Models>,
    /// The user named no model.
    keep_model: bool,
    /// The user named no dialect either, and the server is known only by its address.
    keep_dialect: bool,
}

impl ConnectedModel {
    /// It is sent `project`'s tools, system prompt and settings, except by a check that has its own request.
    pub fn new(connection: Connection, model: Option<&str>, project: &Project, models: &Models) -> Self {
        let own_requests = project.checks.iter().any(|check| check.request.is_some()).then(|| OwnRequests {
            tools: project.tools.as_slice().into(),
            models: Arc::new(models.clone()),
            keep_model: model.is_none(),
            keep_dialect: false,
        });
        let mut setup = connection.setup(project, models, model);
        cache_tools(&mut setup);
        Self { own_requests, ..Self::sending(connection, setup, models) }
    }

    fn sending(connection: Connection, mut setup: Setup, models: &Models) -> Self {
        setup.stream = false;
        let advisor = server_tools(&setup).find(|(_, provided)| is_advisor(provided));
        let advisor = advisor.and_then(|(_, provided)| models.find(provided.definition["model"].as_str()?));
        let (prices, advisor) = (models.find(&setup.model).cloned(), advisor.cloned());
        Self { prices, advisor, connection, setup, own_requests: None }
    }

    /// The model of a stored run.
    pub(crate) fn again(
        connection: Connection,
        stored: &Candidate,
        project: &Project,
        models: &Models,
    ) -> Self {
        let mut model = Self::new(connection, Some(&stored.model), project, models);
        model.own_requests.iter_mut().for_each(|own| own.keep_model = stored.own_models);
        model
    }

    /// For a server whose dialect nobody has named: a check with its own request goes in that request's.
    pub fn in_any_dialect(mut self) -> Self {
        self.own_requests.iter_mut().for_each(|own| own.keep_dialect = own.keep_model);
        self
    }

    /// The same model, for another project.
    pub(crate) fn with_project(&self, project: &Project, models: &Models) -> Self {
        let mut model = Self::new(self.connection.clone(), Some(&self.setup.model), project, models);
        if let Some((new, old)) = model.own_requests.as_mut().zip(self.own_requests.as_ref()) {
            (new.keep_model, new.keep_dialect) = (old.keep_model, old.keep_dialect);
        }
        model
    }

    /// The model as `check` asks it.
    pub(crate) fn for_check(&self, check: &Check) -> Cow<'_, Self> {
        let Some((request, own)) = check.request.as_ref().zip(self.own_requests.as_ref()) else {
            return Cow::Borrowed(self);
        };
        let connection = match (own.keep_model, own.keep_dialect) {
            (_, true) => Connection { dialect: request.dialect, ..self.connection.clone() },
            (true, false) => self.connection.preferring(request.dialect),
            (false, false) => self.connection.clone(),
        };
        let model = (!own.keep_model).then(|| self.name());
        let setup = requested::setup(request, &own.tools, &own.models, Some(connection.provider()), model);
        Cow::Owned(Self::sending(connection, setup, &own.models))
    }

    /// Refuses a check whose own model the connection cannot have.
    pub(crate) fn can_ask(&self, checks: &[Arc<Check>]) -> Result<(), Error> {
        let Some(own) = self.own_requests.as_ref().filter(|own| own.keep_model) else { return Ok(()) };
        for (check, request) in checks.iter().filter_map(|check| Some((check, check.request.as_ref()?))) {
            if !self.connection.may_serve(&request.model, request.dialect, &own.models) {
                bail!(
                    "The check “{}” is for {}, which “{}” does not serve. Choose another connection, or name a model for all the checks",
                    check.label(),
                    request.model,
                    self.connection.name
                );
            }
        }
        Ok(())
    }

    pub fn name(&self) -> &str {
        &self.setup.model
    }

    pub(crate) fn candidate(&self) -> Candidate {
        let own_models = self.own_requests.as_ref().is_some_and(|own| own.keep_model);
        Candidate { own_models, ..super::runs::candidate(&self.connection, self.name()) }
    }

    pub(super) fn cost(&self, usage: &Usage) -> Option<f64> {
        let advice = match usage.advisor {
            Some(advice) => Usage::from(advice).cost(self.advisor.as_ref()?)?,
            None => 0.0,
        };
        Some(usage.cost(self.prices.as_ref()?)? + advice)
    }

    /// Every request has input, so a usage without any says nothing.
    pub(crate) fn cost_of(&self, reply: &Reply) -> Option<f64> {
        self.cost(&reply.usage.filter(|usage| usage.input > 0)?)
    }

    /// The most that a request with `setup` can cost: a reply as long as it allows, and twice the estimate of its
    /// input, which is more than the largest error measured. The error says why nothing bounds it.
    pub(crate) fn worst_case(&self, setup: &Setup, estimated_input: u32) -> Result<f64, Error> {
        let Some(output) = toolroom_dialect::longest_reply(setup) else {
            // An unknown model has neither, and its prices are what the user must give first.
            dearest(self.name(), self.prices.as_ref(), setup, 0, 0)?;
            bail!(
                "Nothing limits the length of {}'s replies, so a spending cap cannot hold. Set an output limit",
                self.name()
            )
        };
        let own = |input| dearest(self.name(), self.prices.as_ref(), setup, input, output);
        let mut input = estimated_input.saturating_mul(2);
        let mut cost = own(input)?;
        for (tool, provided) in server_tools(setup) {
            let number = |option: &str| u32::try_from(provided.definition[option].as_u64()?).ok();
            if !is_advisor(provided) {
                bail!(
                    "The provider runs `{}` and bills what it reads, so a spending cap cannot hold. Switch that tool off, or drop the cap",
                    tool.name
                );
            }
            let longest_advice = number("max_tokens").or_else(|| self.advisor.as_ref()?.output_limit);
            let (Some(uses @ ..=MOST_ADVICE), Some(advice)) = (number("max_uses"), longest_advice) else {
                bail!(
                    "A spending cap cannot hold unless `{}` has `max_tokens`, and `max_uses` of at most {MOST_ADVICE}",
                    tool.name
                )
            };
            let advisor = provided.definition["model"].as_str().unwrap_or(&tool.name);
            // The advisor reads all so far, and the model then reads that again with the advice.
            for _ in 0..uses {
                input = input.saturating_add(output);
                cost += dearest(
                    advisor,
                    self.advisor.as_ref(),
                    setup,
                    input.saturating_add(ADVISOR_PROMPT),
                    advice,
                )?;
                input = input.saturating_add(advice);
                cost += own(input)?;
            }
        }
        Ok(cost)
    }
}

/// Every trial sends the same tools, and Claude caches them only up to a breakpoint. The user's own are left alone.
fn cache_tools(setup: &mut Setup) {
    let needs_one = toolroom_dialect::capabilities(setup.provider.dialect).caching == Caching::Breakpoints
        && setup.row.0.as_ref().is_some_and(|row| Dialect::for_model(&row.id) == Dialect::Anthropic);
    let has_one = setup.settings.cache_system && !setup.system.is_empty()
        || setup.tools.iter().any(|tool| tool.options.cache);
    let last = setup.tools.iter_mut().rfind(|tool| !tool.options.defer && tool.provided.is_none());
    if let Some(last) = last.filter(|_| needs_one && !has_one) {
        Arc::make_mut(last).options.cache = true;
    }
}

const MOST_ADVICE: u32 = 1000;
/// Room for the provider's own instructions to an advisor. A recorded one read about 1,400 tokens more than its caller.
const ADVISOR_PROMPT: u32 = 4000;

/// Input that may be cached is priced as a write, if that is dearer.
fn dearest(name: &str, row: Option<&Model>, setup: &Setup, input: u32, output: u32) -> Result<f64, Error> {
    let plain = Usage { input, output, ..Usage::default() };
    let written_for_hour = if setup.settings.hour_cache.is_some() { input } else { 0 };
    let written = Usage { written: input, written_for_hour, ..plain };
    match row.and_then(|row| Some(plain.cost(row)?.max(written.cost(row)?))) {
        Some(cost) => Ok(cost),
        None => bail!("{name} has no prices, so a spending cap cannot hold. Give it prices, or drop the cap"),
    }
}

/// The tools that the provider runs within a request.
fn server_tools(setup: &Setup) -> impl Iterator<Item = (&Tool, &Provided)> {
    let provided = setup.tools.iter().filter_map(|tool| Some((&**tool, tool.provided.as_ref()?)));
    provided.filter(|(_, provided)| {
        provided.dialect == setup.provider.dialect
            && provided.offer().is_some_and(|offer| offer.runs_on_server())
    })
}

fn is_advisor(provided: &Provided) -> bool {
    provided.offer().is_some_and(|offer| offer.id == "advisor")
}
