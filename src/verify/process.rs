//! Runs child processes, shows their progress, and terminates them on an interrupt.

use crate::diagnostic::{Context, Result};
use crate::print_stderr;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rustix::process::{Pid, Signal, kill_process_group};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Each child leads a process group, so that its own children stop too.
static CHILD_PIDS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

pub struct ProcessOutput {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub fn stop_children_on_interrupt() -> Result<()> {
    let is_under_nohup = ignore_sighup();
    ctrlc::set_handler(|| {
        // The lock is held until exit, so that no new child starts.
        let child_pids = CHILD_PIDS.lock().unwrap();
        for &pid in child_pids.iter() {
            let _ = kill_process_group(pid, Signal::TERM);
        }
        print_stderr!("\nInterrupted.");
        std::process::exit(130);
    })
    .with_context("install the Ctrl-C handler")?;
    // `ctrlc` also handles SIGHUP, which overrides the disposition that `nohup` set.
    if is_under_nohup {
        ignore_sighup();
    }
    Ok(())
}

/// Returns whether SIGHUP was already ignored.
fn ignore_sighup() -> bool {
    // SAFETY: no handler is installed, so no code runs on the signal.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}

/// The bar is hidden if stderr is not a terminal.
pub fn create_progress_bar(length: Option<usize>) -> ProgressBar {
    let template =
        if length.is_some() { "    {spinner} {pos}/{len} {wide_msg}" } else { "    {spinner} {elapsed} {wide_msg}" };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let progress_bar =
        ProgressBar::new(length.unwrap_or(0) as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    progress_bar.enable_steady_tick(Duration::from_millis(120));
    progress_bar
}

/// If `activity` is set, shows the child's latest stdout line while it runs.
pub fn run_command(command: &mut Command, activity: Option<&str>) -> Result<ProcessOutput> {
    let action = format!("run {}", command.get_program().display());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child_pids = CHILD_PIDS.lock().unwrap();
    let mut child = command.spawn().with_context(&action)?;
    let pid = Pid::from_child(&child);
    child_pids.push(pid);
    drop(child_pids);

    let (stdout, mut stderr) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
    let mut stderr_bytes = Vec::new();
    let stdout_text = std::thread::scope(|scope| {
        scope.spawn(|| stderr.read_to_end(&mut stderr_bytes));
        read_with_progress(stdout, activity)
    });
    let status = child.wait();
    CHILD_PIDS.lock().unwrap().retain(|&other_pid| other_pid != pid);
    Ok(ProcessOutput {
        succeeded: status.with_context(&action)?.success(),
        stdout: stdout_text,
        stderr: String::from_utf8_lossy(&stderr_bytes).into(),
    })
}

fn read_with_progress(output: impl Read, activity: Option<&str>) -> String {
    let progress = activity.map(|activity| (activity, create_progress_bar(None)));
    let (mut text, mut last_report_time) = (String::new(), Instant::now());
    for line in BufReader::new(output).split(b'\n').map_while(std::io::Result::ok) {
        let line = String::from_utf8_lossy(&line);
        match &progress {
            Some((activity, progress_bar))
                if progress_bar.is_hidden() && last_report_time.elapsed().as_secs() >= 10 =>
            {
                print_stderr!("      {activity}: {line}");
                last_report_time = Instant::now();
            }
            Some((_, progress_bar)) => progress_bar.set_message(line.to_string()),
            None => {}
        }
        text.extend([&line, "\n"]);
    }
    text
}
