//! A running program with all that it starts. None of that outlives this value, or Toolroom.

use std::io;
use std::process::ExitStatus;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::Command;

use super::Pipes;

pub(crate) struct Group {
    child: Box<dyn ChildWrapper>,
    /// A shell that leads the process group, and ends it when its input closes. That happens when this is dropped,
    /// and when Toolroom ends in any way at all.
    #[cfg(unix)]
    watchdog: tokio::process::Child,
}

impl Group {
    #[cfg(unix)]
    pub(super) fn spawn(mut command: Command) -> io::Result<Self> {
        use std::process::Stdio;

        const WATCH: &str =
            "trap '' HUP INT TERM TTIN TTOU; read line; kill -s TERM 0; sleep 1; kill -s KILL 0";
        let mut shell = Command::new("/bin/sh");
        super::Environment::of_user().apply_to(&mut shell);
        shell.args(["-c", WATCH]).process_group(0);
        let watchdog = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(watchdog.id().unwrap_or_default().cast_signed());
        Ok(Self { child: CommandWrap::from(command).spawn()?, watchdog })
    }

    /// The program opens no console window of its own.
    #[cfg(windows)]
    pub(super) fn spawn(command: Command) -> io::Result<Self> {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        let mut command = CommandWrap::from(command);
        command.wrap(process_wrap::tokio::CreationFlags(CREATE_NO_WINDOW));
        Self::in_job(command)
    }

    #[cfg(windows)]
    pub(super) fn in_job(mut command: CommandWrap) -> io::Result<Self> {
        command.wrap(process_wrap::tokio::KillOnDrop).wrap(process_wrap::tokio::JobObject);
        Ok(Self { child: command.spawn()? })
    }

    /// The id of the process group.
    #[cfg(unix)]
    pub(super) fn id(&self) -> Option<u32> {
        self.watchdog.id()
    }

    pub(super) fn take_pipes(&mut self) -> Option<Pipes> {
        let child = &mut self.child;
        Some(Pipes {
            input: child.stdin().take()?,
            output: child.stdout().take()?,
            errors: child.stderr().take()?,
        })
    }

    /// How the program itself ended, if it has.
    pub(crate) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.inner_mut().try_wait().ok()?
    }

    /// Waits for the program itself. A job on Windows would wait for all that it started.
    pub(super) async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.inner_mut().wait().await
    }
}
