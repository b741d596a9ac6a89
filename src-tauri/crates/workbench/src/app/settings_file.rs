//! Keeps `settings.json` in step with the settings in memory. A change takes effect at once, and is then repeated
//! on the file as it is at that time, so that what another window or a command has changed stays.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;
use toolroom_json::{Error, bail};
use toolroom_runtime::home::Home;
use toolroom_runtime::settings::Preferences;
use toolroom_runtime::tasks::blocking;

use super::{App, UserSettings};

#[derive(Default)]
pub(crate) struct SettingsFile {
    unsaved: Arc<Unsaved>,
    /// Why the file could not be read or written last time. No further change is taken meanwhile.
    failure: Option<Error>,
}

#[derive(Default)]
struct Unsaved {
    /// The settings before and after each.
    changes: Mutex<Vec<[Arc<UserSettings>; 2]>>,
    writing: Mutex<()>,
}

/// What the file holds after the changes that led to `shown`.
pub(crate) struct Synced {
    shown: Arc<UserSettings>,
    stored: Result<Preferences, Error>,
}

impl SettingsFile {
    pub(crate) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }
}

impl Unsaved {
    fn write(&self, home: &Home) -> Result<Preferences, Error> {
        let _alone = self.writing.lock();
        let changes = self.changes.lock().clone();
        if changes.is_empty() {
            return home.preferences();
        }
        let stored = home.update(|stored| {
            changes
                .iter()
                .try_for_each(|[before, after]| stored.repeat_change(&before.preferences, &after.preferences))
        })?;
        self.changes.lock().drain(..changes.len());
        Ok(stored)
    }
}

impl App {
    pub(crate) fn change_preferences(
        &mut self,
        change: impl FnOnce(&mut Preferences) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if let Some(why) = &self.settings_file.failure {
            bail!("{why}");
        }
        let mut preferences = self.preferences().clone();
        change(&mut preferences)?;
        // A path that is not Unicode could never be written, and would hold up every later change.
        serde_json::to_value(&preferences).map_err(|why| Error::new(why.to_string()))?;
        let before = std::mem::replace(&mut self.settings, Arc::new(preferences.into()));
        self.settings_file.unsaved.changes.lock().push([before, self.settings.clone()]);
        let task = self.tasks.spawn(blocking(self.settings_sync()), |app, synced| {
            if let Ok(synced) = synced.flatten() {
                app.take_synced_settings(synced);
            }
        });
        task.detach();
        Ok(())
    }

    /// The work that writes what is unsaved and reads the file. It runs without the session.
    pub(crate) fn settings_sync(&self) -> impl FnOnce() -> Synced + Send + use<> {
        let (home, shown, unsaved) =
            (self.home.clone(), self.settings.clone(), self.settings_file.unsaved.clone());
        move || Synced { stored: unsaved.write(&home), shown }
    }

    pub(crate) fn take_synced_settings(&mut self, Synced { shown, stored }: Synced) {
        // A later change has a sync of its own.
        if !Arc::ptr_eq(&shown, &self.settings) {
            return;
        }
        let had_failed = self.settings_file.failure.take().is_some();
        match stored {
            Ok(stored) if json!(stored) == json!(shown.preferences) => {}
            Ok(stored) => self.settings = Arc::new(stored.into()),
            Err(why) => {
                if !had_failed {
                    self.notices
                        .push(format!("{why}. No change to the settings is saved until that is fixed."));
                }
                self.settings_file.failure = Some(why);
            }
        }
    }
}
