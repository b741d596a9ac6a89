//! Exact counts, from a provider's count endpoint. Answers are kept for the day, since an id can come to
//! mean another model.

use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use toolroom_dialect::Failure;
use toolroom_json::Error;
use toolroom_model::request::Request;
use toolroom_tokens::{Observation, Reported};

use crate::connection::Connection;
use crate::home::Home;
use crate::settings::Preferences;
use crate::{files, http};

/// Holds hashes and counts, and nothing of the requests themselves.
#[derive(Default, Serialize, Deserialize)]
struct Kept {
    day: u64,
    /// By address.
    servers: HashMap<String, Reported>,
}

/// Asks for whatever is not known yet about `request`, and gives all that this server has counted.
pub async fn count_exactly(
    home: &Home,
    connection: &Connection,
    request: Request<'_>,
) -> Result<Reported, Failure> {
    let day = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() / 86_400);
    let kept = files::read_json::<Kept>(&home.counts()).ok().filter(|kept| kept.day == day);
    let mut kept = kept.unwrap_or(Kept { day, servers: HashMap::new() });
    let reported = kept.servers.entry(connection.base_url.clone()).or_default();
    let probes = reported.probes(&request).map_err(|why| Failure::new(why.to_string(), ""))?;
    if !probes.is_empty() {
        let outcome = http::count(connection, &probes, |probe, tokens| reported.learn(probe, tokens)).await;
        // If this cannot be written, the counts are only asked for again.
        drop(home.counts().parent().map(std::fs::create_dir_all));
        drop(files::to_json(&kept).and_then(|text| files::replace(&home.counts(), &text)));
        outcome?;
    }
    Ok(kept.servers.remove(&connection.base_url).unwrap_or_default())
}

/// Keeps what a provider's count says about its model in the user's settings.
pub fn keep_calibration(home: &Home, observed: Observation) -> Result<(), Error> {
    let add = |preferences: &mut Preferences| {
        preferences.calibrations.add(observed);
        Ok(())
    };
    home.update(add).map(drop)
}
