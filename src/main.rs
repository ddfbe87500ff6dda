use clap::Parser;
use llvm_attr::{cli::Cli, commands, output::print_stdout, print_stderr};
use std::process::ExitCode;

/// With the system allocator, a short run spends much of its time allocating new pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let exit_code = match Cli::try_parse().map(commands::run_command) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) => {
            print_stderr!("{error}");
            1
        }
        Err(usage) => {
            let _ = usage.print();
            usage.exit_code() as u8
        }
    };
    let mut own_arguments = std::env::args_os().take_while(|argument| argument != "--");
    if exit_code != 0 && own_arguments.any(|argument| argument == "--flags") {
        let _ = print_stdout(format!("{}\n", commands::FAILURE_FLAG));
    }
    exit_code.into()
}
