//! Runs a program in Toolroom's place: it has Toolroom's terminal, gets its signals, and gives its exit code.

use std::io;
use std::process::ExitStatus;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use toolroom_json::Error;

use super::{Command, Group};

/// Ctrl+C and SIGTERM, which no longer end Toolroom once it listens for them.
pub struct StopSignals(UnboundedReceiver<Stop>);

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Interrupt,
    #[cfg(unix)]
    Terminate,
}

impl StopSignals {
    #[cfg(unix)]
    pub fn listen() -> io::Result<Self> {
        use signal_hook::consts::{SIGINT, SIGTERM};

        let (sender, receiver) = unbounded_channel();
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
        let stop = |signal| if signal == SIGINT { Stop::Interrupt } else { Stop::Terminate };
        std::thread::spawn(move || {
            signals.forever().try_for_each(|signal| sender.send(stop(signal))).is_ok()
        });
        Ok(Self(receiver))
    }

    #[cfg(windows)]
    pub fn listen() -> io::Result<Self> {
        let (sender, receiver) = unbounded_channel();
        ctrlc::set_handler(move || _ = sender.send(Stop::Interrupt)).map_err(io::Error::other)?;
        Ok(Self(receiver))
    }

    pub async fn wait(&mut self) {
        self.0.recv().await;
    }
}

impl Command {
    /// Gives its exit code as a shell would. A signal is the program's to act on, and it is waited for meanwhile.
    pub async fn run_attached(&self, signals: &mut StopSignals) -> Result<u8, Error> {
        let status = run(self.prepare().await?, signals).await;
        status.map(exit_code).map_err(|error| self.not_started(&error))
    }
}

/// A console sends Ctrl+C to every program that is attached to it.
#[cfg(windows)]
async fn run(command: tokio::process::Command, _: &mut StopSignals) -> io::Result<ExitStatus> {
    Group::in_job(command.into())?.wait().await
}

#[cfg(unix)]
async fn run(mut command: tokio::process::Command, signals: &mut StopSignals) -> io::Result<ExitStatus> {
    use nix::sys::signal::{Signal, kill, killpg};
    use nix::unistd::Pid;

    let pid = |id: u32| Pid::from_raw(id.cast_signed());
    if std::fs::File::open("/dev/tty").is_err() {
        let mut group = Group::spawn(command)?;
        loop {
            let stop = tokio::select! {
                status = group.wait() => return status,
                Some(stop) = signals.0.recv() => stop,
            };
            if let Some(id) = group.id() {
                _ = killpg(pid(id), if stop == Stop::Interrupt { Signal::SIGINT } else { Signal::SIGTERM });
            }
        }
    }
    // Only the shell's own job may read the terminal, so the program stays in it. The terminal sends it Ctrl+C, Ctrl+Z
    // and a hang-up, and SIGTERM is passed to each of its processes.
    let mut child = command.spawn()?;
    loop {
        let stop = tokio::select! {
            status = child.wait() => return status,
            Some(stop) = signals.0.recv() => stop,
        };
        if let (Stop::Terminate, Some(id)) = (stop, child.id()) {
            family(id).await.into_iter().for_each(|id| _ = kill(pid(id), Signal::SIGTERM));
        }
    }
}

/// A process and its descendants.
#[cfg(unix)]
async fn family(root: u32) -> Vec<u32> {
    let limits = super::Limits { time: std::time::Duration::from_secs(5), bytes: 16 << 20 };
    let listing = Command::new("ps", ["-A", "-o", "pid=", "-o", "ppid="]).output(b"", limits).await;
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let ids: Vec<u32> = String::from_utf8_lossy(&listing).split_whitespace().flat_map(str::parse).collect();
    let (mut family, mut next) = (vec![root], 0);
    while let Some(&parent) = family.get(next) {
        family.extend(ids.chunks_exact(2).filter(|pair| pair[1] == parent).map(|pair| pair[0]));
        next += 1;
    }
    family
}

/// A shell reports a program that a signal ended as 128 and the signal's number.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128u8.saturating_add(signal as u8);
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(1)
}
