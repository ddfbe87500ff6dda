//! Runs programs in a working directory, and measures them.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::NamedTempFile;

pub const TOOL: &str = env!("CARGO_BIN_EXE_llvm-attr");
/// Runs continue until the count and the duration of one pair are both reached. A fast job
/// runs more often, because noise is large relative to its duration.
const STOP_CONDITIONS: [(usize, Duration); 2] = [(9, Duration::from_secs(5)), (3, Duration::from_secs(30))];

pub struct WorkingDirectory(pub PathBuf);

impl WorkingDirectory {
    fn create_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(arguments[0]);
        command.args(&arguments[1..]).current_dir(&self.0).stderr(Stdio::null());
        command.env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    pub fn run_command(&self, arguments: &[&str]) -> Vec<u8> {
        let output = self.create_command(arguments).output().unwrap_or_else(|error| panic!("{arguments:?}: {error}"));
        // Some LLVM releases do lack an entry, so `audit` exits with status 1 on them.
        assert!(
            output.status.success() || arguments.contains(&"audit") && !output.stdout.is_empty(),
            "{arguments:?} failed"
        );
        output.stdout
    }

    /// The median wall time of each job in milliseconds. The runs are interleaved, so that
    /// background load affects all `jobs` equally.
    pub fn measure_median_times<const N: usize>(&self, reset_commands: &[&[&str]], jobs: [&[&[&str]]; N]) -> [f64; N] {
        let mut times = [const { Vec::new() }; N];
        let benchmark_start = Instant::now();
        let is_complete = |run_count| {
            STOP_CONDITIONS.iter().any(|&(count, duration)| run_count >= count && benchmark_start.elapsed() >= duration)
        };
        while !is_complete(times[0].len()) {
            for (job, times) in jobs.iter().zip(&mut times) {
                reset_commands.iter().for_each(|arguments| drop(self.run_command(arguments)));
                let job_start = Instant::now();
                job.iter().for_each(|arguments| drop(self.run_command(arguments)));
                times.push(job_start.elapsed().as_secs_f64() * 1000.0);
            }
        }
        times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[times.len() / 2]
        })
    }

    pub fn report_time_and_memory(&self, name: &str, arguments: &[&str]) {
        let [time] = self.measure_median_times(&[], [&[arguments]]);
        let memory_report = NamedTempFile::new().unwrap();
        let output_flag = format!("--output={}", memory_report.path().display());
        self.run_command(&[&["time", "--quiet", "--format=%M", &output_flag], arguments].concat());
        let kilobytes: f64 = fs::read_to_string(memory_report).unwrap().trim().parse().unwrap();
        println!("{name:44} {time:7.1} ms {:6.1} MB", kilobytes / 1000.0);
    }

    pub fn write_file(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Copies the files that satisfy `is_included` to `destination`, and returns their count.
    pub fn copy_files(&self, destination: &Self, is_included: impl Fn(&str) -> bool) -> usize {
        let entries = walkdir::WalkDir::new(&self.0).into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != ".git");
        let mut file_count = 0;
        for file in entries.flatten().filter(|entry| entry.file_type().is_file()) {
            let path = file.path().strip_prefix(&self.0).unwrap().to_str().unwrap();
            if is_included(path) {
                destination.write_file(path, fs::read(file.path()).unwrap());
                file_count += 1;
            }
        }
        file_count
    }
}

pub fn print_comparison(name: &str, [tool_time, baseline_time]: [f64; 2], baseline_name: &str) {
    println!(
        "{name:44} {tool_time:7.1} ms, {baseline_name} {baseline_time:.1} ms, ratio {:.3}",
        tool_time / baseline_time
    );
}
