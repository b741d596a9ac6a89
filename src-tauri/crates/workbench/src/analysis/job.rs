//! What the writer's job that is being planned would take.

use serde::Serialize;
use toolroom_json::Error;
use toolroom_runtime::checks::Estimate;
use toolroom_runtime::improve::{self, Forecast};

use super::snapshot::Snapshot;
use crate::app::Caches;
use crate::session::writer::{PreparedJob, WriterJob, prepare};

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum JobForecast {
    Ready {
        /// The model that the checks run on, if any run.
        model: Option<String>,
        writer: String,
        estimate: Estimate,
        /// The spending cap that the job is held to, in US dollars.
        most_cost: Option<f64>,
        notes: Vec<String>,
    },
    Refused {
        why: String,
    },
}

pub(super) fn build(snapshot: &Snapshot, caches: &mut Caches) -> Option<JobForecast> {
    let forecast = forecast(snapshot.options.check.job?, snapshot, caches);
    Some(forecast.unwrap_or_else(|why| JobForecast::Refused { why: format!("{why}.") }))
}

fn forecast(
    job: WriterJob,
    snapshot: &Snapshot,
    Caches { counter, .. }: &mut Caches,
) -> Result<JobForecast, Error> {
    let checking = &snapshot.settings.preferences.checking;
    Ok(match prepare(job, &snapshot.document.project, &snapshot.settings)? {
        PreparedJob::Draft(plan, writer) => JobForecast::Ready {
            model: None,
            writer: writer.name().to_owned(),
            estimate: improve::drafting_estimate(&plan, &snapshot.document.project, &writer, counter),
            most_cost: checking.cap,
            notes: Vec::new(),
        },
        PreparedJob::Improve(prepared) => {
            let (improvement, improver) = *prepared;
            let Forecast { estimate, most_cost } = improver.forecast(&improvement, checking, counter)?;
            JobForecast::Ready {
                model: Some(improver.model.name().to_owned()),
                writer: improver.writer.name().to_owned(),
                estimate,
                most_cost,
                notes: improvement.plan.notes(),
            }
        }
    })
}
