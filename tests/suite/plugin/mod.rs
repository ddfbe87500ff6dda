//! Tests of the plugin for an installed Clang. The behaviour suite tests its effect on programs.

mod build;
mod lists;
mod pass_tools;
mod try_clang;

use crate::support::*;

const SPEC: &str = "[[attribute]]\nspelling = 'traced'\ndoc = 'Traces.'\n\
                    args = [{ name = 'Level', type = 'unsigned', max = 9, default = 1 }]\n\
                    [[pass]]\nname = 'traced'\nsource = 'traced.cpp'\n";
const INPUT: &str = "int printf(const char *, ...);\n\
                     __attribute__((traced)) int twice(int value) { return printf(\"\") + value * 2; }\n\
                     int main(void) { printf(\"%d\\n\", twice(20)); }\n";

/// A directory with `SPEC`, a pass and `INPUT`, in which shell scripts run.
struct Project(Tree);

impl Project {
    /// The pass has the `declarations` at file scope, and runs `body` for each marked function `F`.
    fn new(declarations: &str, body: &str) -> Self {
        let project = Self(Tree::empty());
        project.0.write_file("llvm-attr.toml", SPEC);
        project.0.write_file("input.c", INPUT);
        project.write_pass(declarations, body);
        project
    }

    fn write_pass(&self, declarations: &str, body: &str) {
        let text = format!(
            "#include \"llvm/Transforms/Utils/TracedPass.h\"\nusing namespace llvm;\n{declarations}\n\
             PreservedAnalyses TracedPass::run(Module &M, ModuleAnalysisManager &) {{\n\
             for (Function &F : M) if (!F.isDeclaration() && traced_pass::getTraced(F)) {{ {body} }}\n\
             return PreservedAnalyses::all();\n}}\n"
        );
        self.0.write_file("traced.cpp", text);
    }

    /// The `PATH` has llvm-attr and the tools of the installed Clang. All tests share the cache.
    fn run_script(&self, script: &str) -> CommandOutput {
        let tool_directory = std::path::Path::new(env!("CARGO_BIN_EXE_llvm-attr")).with_file_name("");
        let (llvm_directory, system_path) = (get_llvm_tool_directory(), std::env::var("PATH").unwrap());
        let mut shell = self.0.build_command("sh");
        shell.env("PATH", format!("{}:{}:{system_path}", tool_directory.display(), llvm_directory.display()));
        CommandOutput::from_command(shell.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).args(["-ec", script]))
    }

    #[track_caller]
    fn assert_script_succeeds(&self, script: &str) -> CommandOutput {
        self.run_script(script).assert_success()
    }
}
