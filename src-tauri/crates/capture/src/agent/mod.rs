//! An outside agent's traffic: reading its requests, editing them on their way, and answering them.

mod descriptions;
mod environment;
mod routes;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use toolroom_dialect::{Delivery, Outgoing, Response, SentRequest, StandIns, Written};
use toolroom_formats::import::Imported;
use toolroom_json::{Error, Json, bail, mend_surrogates};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Reply, Step};
use toolroom_model::secret::{Blanked, Secrets};
use toolroom_model::setup::{Alteration, Setup};
use toolroom_model::tool::Answer;
use toolroom_project::Project;

use crate::matching::{AgentRequest, comparable};

pub use environment::{Changes, Outset, offline_variables};
pub use routes::{Route, Variables};

/// A request from an agent. What can be seen of it has its secrets blanked, and what is sent on has not.
#[derive(Clone)]
pub struct Received {
    pub request: AgentRequest,
    /// Its tools, model, system prompt and settings.
    pub project: Project,
    /// The provider adds its reply to a conversation of its own, and so would never see an edit of that reply.
    pub is_reply_kept: bool,
    delivery: Delivery,
    /// As the agent wrote it.
    body: Arc<str>,
    secrets: Secrets,
    /// What was blanked in the provider's reply, once that has been read.
    pub blanked_in_reply: Arc<OnceLock<Blanked>>,
    /// Without its query, which may hold a key.
    path: String,
}

impl Received {
    /// The dialect of a request to this address, if that is one that a model answers.
    pub fn dialect_at(url: &str) -> Option<Dialect> {
        toolroom_dialect::dialect_of_url(url).0
    }

    pub fn read(url: &str, original: &str, secrets: Secrets, models: &Models) -> Result<Self, Error> {
        let original = &*mend_surrogates(original);
        let sent = SentRequest::to(url, Json::parse(&secrets.blank(original))?)?;
        let imported = Imported::tools_of(&sent)?.with_request(&sent);
        imported.check_limits()?;
        let project = imported.project;
        let delivery = sent.delivery();
        let setup = Setup { stream: delivery != Delivery::Whole, ..project.setup(models, None, None) };
        Ok(Self {
            request: AgentRequest {
                setup: Arc::new(setup),
                history: imported.steps,
                follows: sent.follows(),
            },
            project,
            is_reply_kept: sent.conversation().is_some(),
            delivery,
            body: original.into(),
            secrets,
            blanked_in_reply: Arc::default(),
            path: url.split('?').next().unwrap_or_default().to_owned(),
        })
    }

    pub fn dialect(&self) -> Dialect {
        self.request.setup.provider.dialect
    }

    /// What is blanked in the copy of this exchange.
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// `body`, or else the agent's own, as a recording has it.
    pub fn blanked(&self, body: Option<&str>) -> Vec<u8> {
        self.secrets.blank(body.unwrap_or(&self.body)).into_owned().into()
    }

    /// The body to send in place of the agent's, if anything differs, and the setup that it has.
    ///
    /// `stored` is the history as Toolroom has it, and `is_edited` picks the results that the user wrote there.
    /// The descriptions of `edits` replace the agent's own.
    pub fn altered(
        &self,
        stored: &[Arc<Step>],
        is_edited: impl Fn(&Arc<Step>) -> bool,
        edits: Option<&Project>,
        models: &Models,
    ) -> Result<(Option<String>, Arc<Setup>), Error> {
        let answers = edited_answers(&self.request.history, stored, is_edited);
        let has_edited_result = answers.iter().any(Option::is_some);
        if !has_edited_result && edits.is_none() {
            return Ok((None, self.request.setup.clone()));
        }
        let (dialect, mut body, mut alterations) = (self.dialect(), Json::parse(&self.body)?, Vec::new());
        if has_edited_result {
            let edited: Vec<_> = answers.iter().map(|answer| answer.cloned()).collect();
            let answers = self.secrets.blanked_in(&self.body).restore(edited)?;
            let answers: Vec<_> = answers.iter().map(Option::as_ref).collect();
            if answers.iter().flatten().any(|answer| !answer.images.is_empty()) {
                bail!("An edited result can hold only text. Remove its image");
            }
            if !toolroom_dialect::set_results(dialect, &mut body, &answers) {
                bail!("This request has results of a kind that Toolroom cannot edit");
            }
            alterations.push(Alteration::EditedResult);
        }
        if let Some(edits) = edits
            && descriptions::replace(dialect, &mut body, edits, &self.secrets)?
        {
            alterations.push(Alteration::ProjectDescriptions);
        }
        if alterations.is_empty() {
            return Ok((None, self.request.setup.clone()));
        }
        let body = body.compact();
        let sent =
            Arc::unwrap_or_clone(Self::read(&self.path, &body, self.secrets.clone(), models)?.request.setup);
        Ok((Some(body), Arc::new(Setup { stream: self.request.setup.stream, alterations, ..sent })))
    }

    /// Notes that this request, with the `altered` body if it has one, was given a `response` that Toolroom wrote.
    pub fn note_stand_in(&self, altered: Option<&str>, response: &[u8], stand_ins: &mut StandIns) {
        if let Ok(body) = Json::parse(altered.unwrap_or(&self.body)) {
            stand_ins.add(SentRequest::new(self.dialect(), body), response);
        }
    }

    /// The body for the provider, unless it is the agent's own. It refers to no reply that Toolroom wrote.
    pub fn for_provider(&self, altered: Option<String>, stand_ins: &StandIns) -> Option<String> {
        if stand_ins.is_empty() {
            return altered;
        }
        let Ok(body) = Json::parse(altered.as_deref().unwrap_or(&self.body)) else { return altered };
        let mut request = SentRequest::new(self.dialect(), body);
        if stand_ins.fill_in(&mut request) { Some(request.body.compact()) } else { altered }
    }

    /// `reply` as this request wants it, with the provider's id for it. `id` is letters and digits that
    /// no other reply has, and `created` is in seconds since 1970.
    pub fn answer(&self, reply: &Reply, id: &str, created: u64) -> Result<(Written, Option<String>), Error> {
        let (dialect, model) = (self.dialect(), &self.request.setup.model);
        let reply = &self.blanked_in_reply.get().unwrap_or(&Blanked::default()).restore(reply.clone())?;
        let outgoing = Outgoing { dialect, reply, request: &Json::parse(&self.body)?, model, id, created };
        let written = outgoing.write(self.delivery)?;
        let read = Response::read(dialect, 200, &written.body, |text| text).outcome;
        let said = |reply: &Reply| comparable(&Step::Reply(reply.clone()), None);
        if read.map_err(|failure| Error::new(failure.message)).map(|read| said(&read))? != said(reply) {
            bail!(
                "This request's reply carries arguments as a JSON object, so it cannot hold malformed ones"
            );
        }
        Ok((written, outgoing.provider_id()))
    }
}

/// For each result in the agent's `history`, the answer that `stored` has in its place, if that differs.
fn edited_answers<'a>(
    history: &[Step],
    stored: &'a [Arc<Step>],
    is_edited: impl Fn(&Arc<Step>) -> bool,
) -> Vec<Option<&'a Answer>> {
    let mut answers = Vec::new();
    // A request that follows an earlier reply holds only the end of the history.
    let stored = &stored[stored.len().saturating_sub(history.len())..];
    for (index, (own, kept)) in history.iter().zip(stored).enumerate() {
        let (Step::Results { results }, Step::Results { results: kept }) = (own, &**kept) else { continue };
        // The two copies of the reply may name the same call differently.
        let replies =
            index.checked_sub(1).and_then(|before| history[before].reply().zip(stored[before].reply()));
        for result in results {
            let same = replies
                .and_then(|(own, kept)| own.calls().zip(kept.calls()).find(|(own, _)| own.id == result.call));
            let id = same.map_or(&result.call, |(_, kept)| &kept.id);
            answers.push(
                kept.iter()
                    .find(|kept| kept.call == *id)
                    .map(|kept| &kept.answer)
                    .filter(|&kept| is_edited(&stored[index]) && *kept != result.answer),
            );
        }
    }
    answers
}
